package skill

import (
	"slices"
	"strings"
	"time"
)

// Limits on proposals.
const (
	MaxNoteBytes = 8 << 10
	MaxComments  = 200
	// MaxApprovals is the most proposals that one transaction approves.
	MaxApprovals = 1000
)

// ProposalKind says what approval would do.
type ProposalKind string

// A proposal is for a skill or its examples, or for the command of a tool or the schema that a reviewed skill delivers.
const (
	NewSkill     ProposalKind = "CREATE"
	ChangeSkill  ProposalKind = "CHANGE"
	RetireSkill  ProposalKind = "RETIRE"
	TeachSkill   ProposalKind = "TEACH"
	LiftRecall   ProposalKind = "LIFT"
	ChangeTool   ProposalKind = "TOOL"
	ChangeSchema ProposalKind = "SCHEMA"
)

// ProposalState is Open, or else the action that last settled something:
// ChangesRequested, Approved, Rejected or Withdrawn.
type ProposalState = Action

// Open is the state of a proposal that waits for a reviewer.
const Open ProposalState = "OPEN"

// PendingStates are those in which a proposal can be updated and approved.
var PendingStates = []ProposalState{Open, ChangesRequested}

// Proposal is a change to a collection that takes effect when a reviewer approves it.
type Proposal struct {
	ID         string
	Collection CollectionID
	Kind       ProposalKind
	// Subject identifies what it would change. An author has one open proposal for each.
	Subject string
	Name    string
	// SkillID is empty for a skill that does not exist yet. Base is the revision that the proposal was made against.
	SkillID string
	Base    int
	// ContentID and Rules are the proposed content. They are gone once it is withdrawn or purged.
	ContentID ContentID
	Rules     []Rule
	// Upstream is what an import read, if the proposed content is that with the registry's own changes merged in.
	// It is gone once the proposal is decided.
	Upstream ContentID
	// Action is that of the revision that approval makes.
	Action Action
	ProposalDetails

	// Batch is shared by the proposals of one import, or of one change of a rule, tool or schema.
	Batch  string
	Author string
	Note   string
	State  ProposalState
	// Version rises whenever what is proposed changes.
	Version              int
	DecidedBy            string
	CreatedAt, UpdatedAt time.Time
	// Bytes is what it takes of its author's quota.
	Bytes int64
}

// ProposalDetails is what only some proposals have.
type ProposalDetails struct {
	// From and ImportedInto are what an import records of its source.
	From         *Sourced     `json:"from,omitempty"`
	ImportedInto CollectionID `json:"importedInto,omitempty"`
	// Commit is set if the content was read from one. Undoes then names any edit in the registry that it takes back.
	Commit *Commit `json:"commit,omitempty"`
	Undoes string  `json:"undoes,omitempty"`
	// Private is the author's own skill that the proposal shares.
	Private PrivateCopy `json:"private,omitzero"`
	// Rule is the id of the rule whose change made the proposal.
	Rule string `json:"rule,omitempty"`
	// Lifts are the contents whose recall is to end.
	Lifts []RecalledContent `json:"lifts,omitempty"`
	// Lesson changes the skill's examples.
	Lesson Lesson `json:"lesson,omitzero"`
	// Before and After are the tool or the schema.
	Before Definition `json:"before,omitzero"`
	After  Definition `json:"after,omitzero"`
}

// PrivateCopy is a private skill, with the content that it had when it was proposed.
type PrivateCopy struct {
	ID      string    `json:"id"`
	Content ContentID `json:"content"`
}

// Definition is a tool or a schema. The zero value is one that does not exist.
type Definition struct {
	Tool   Tool         `json:"tool,omitzero"`
	Schema EntitySchema `json:"schema,omitzero"`
}

// ProposalEvent is something that happened to a proposal.
type ProposalEvent struct {
	// Mark is its entry in the change log.
	Mark
	Action Action
	Actor  string
	At     time.Time
	// Proposal is as it is now, which may be later.
	Proposal *Proposal
}

// Comment is what someone said of a proposal.
type Comment struct {
	Author string
	// Action is Commented, or what they did as they said it.
	Action    Action
	Text      string
	CreatedAt time.Time
}

// IsProposalID reports whether a reference is to a proposal. No skill's id or slug has this form.
func IsProposalID(ref string) bool { return isID("pr_", ref) }

// IsBatchID reports whether a reference is to a batch of proposals.
func IsBatchID(ref string) bool { return isID("pb_", ref) }

func isID(prefix, ref string) bool {
	random, ok := strings.CutPrefix(ref, prefix)
	return ok && len(random) == 16 && strings.Trim(random, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// BatchID names a batch by its author and by a key of their choice, so that nobody can add to another's.
func BatchID(author, key string) string { return "pb_" + HashOf(author, key).String()[:16] }

// Pending reports whether the proposal can still be updated and approved.
func (p *Proposal) Pending() bool { return slices.Contains(PendingStates, p.State) }

// Asks reports whether two proposals for one subject would have the same result.
func (p *Proposal) Asks(other *Proposal) bool {
	return p.Kind == other.Kind && p.ContentID == other.ContentID && slices.Equal(p.Rules, other.Rules) &&
		p.After == other.After && p.Lesson.Equal(other.Lesson) &&
		slices.EqualFunc(p.Lifts, other.Lifts, func(a, b RecalledContent) bool { return a.ID == b.ID })
}

// Refreshable reports whether the proposal can be brought up to date when its skill has changed.
func (p *Proposal) Refreshable() bool {
	return p.Kind == RetireSkill || p.Kind == ChangeSkill && p.Rule == ""
}

// OfDefinition reports whether the proposal is for a tool or a schema.
func (p *Proposal) OfDefinition() bool { return p.Kind == ChangeTool || p.Kind == ChangeSchema }

// Location is that of the proposal's collection.
func (p *Proposal) Location() Location { return Location{Collection: p.Collection} }

// Title says in a few words what is proposed.
func (p *Proposal) Title() string {
	switch name := p.Location().Qualify(p.Name); {
	case p.Rule != "":
		return "take the changed rule " + p.Rule + " into " + name
	case p.Kind == NewSkill:
		return "add " + name
	case p.Kind == RetireSkill:
		return "retire " + name
	case p.Kind == LiftRecall:
		return "lift the recall of " + name
	case p.Kind == TeachSkill:
		return "change the examples of " + name
	case p.OfDefinition():
		return "change the " + strings.ToLower(string(p.Kind)) + " " + p.Name + " for " + p.Collection.Name()
	default:
		return "change " + name
	}
}

// ValidateNote checks a proposal's note, or a comment.
func ValidateNote(what, text string) error {
	if len(text) > MaxNoteBytes {
		return Errorf(TooLarge, "the %s is longer than 8 KiB", what)
	}
	return validateText(what, text)
}
