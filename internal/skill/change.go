package skill

import (
	"fmt"
	"time"
)

// Kind is the sort of thing that a change touched.
type Kind string

// The kinds in the change log.
const (
	KindSkill      Kind = "SKILL"
	KindTool       Kind = "TOOL"
	KindRule       Kind = "RULE"
	KindSchema     Kind = "SCHEMA"
	KindToken      Kind = "TOKEN"
	KindCollection Kind = "COLLECTION"
	KindProposal   Kind = "PROPOSAL"
	KindUser       Kind = "USER"
	KindWebhook    Kind = "WEBHOOK"
	KindReport     Kind = "REPORT"
)

// Action is what a change did.
type Action string

// The actions in the change log and in a skill's history.
const (
	Created    Action = "CREATED"
	Updated    Action = "UPDATED"
	Imported   Action = "IMPORTED"
	Archived   Action = "ARCHIVED"
	Unarchived Action = "UNARCHIVED"
	Deleted    Action = "DELETED"
	Restored   Action = "RESTORED"
	Reset      Action = "RESET"
	Promoted   Action = "PROMOTED"
	Seeded     Action = "SEEDED"
	Revoked    Action = "REVOKED"
	// RuleChanged makes a revision of a skill because a rule that it uses was written or deleted.
	RuleChanged Action = "RULE_CHANGED"
	Moved       Action = "MOVED"
	// Pruned archives a skill because it left its source. An import brings such a one back.
	Pruned Action = "PRUNED"
	// Lifted ends a recall. It makes a revision only if that brings the skill back.
	Lifted Action = "LIFTED"
	// These are only in the change log: they make no revision.
	TakenBack Action = "RECALLED"
	Purged    Action = "PURGED"
	Taught    Action = "TAUGHT"
	// Mandated makes a collection required, or ends that.
	Mandated Action = "REQUIRED"
	// These happen only to proposals.
	Commented        Action = "COMMENTED"
	ChangesRequested Action = "CHANGES_REQUESTED"
	Approved         Action = "APPROVED"
	Rejected         Action = "REJECTED"
	Withdrawn        Action = "WITHDRAWN"
)

// Change is one entry of the change log.
type Change struct {
	Position int64
	Kind     Kind
	Action   Action
	// Key identifies the thing: a skill's or token's id, otherwise its name.
	Key   string
	Name  string
	Actor string
	At    time.Time
	// Location is that of a skill or a proposal. A skill that moves has an entry in each.
	Location
	Was Listing
}

// Listing is how a skill stands in lists. The zero value is that of one that is not live.
type Listing struct {
	Name     string
	UserOnly bool
}

// RegistryHeader carries the identity of the registry that answered.
const RegistryHeader = "Skillgraph-Registry"

// Mark identifies a state of the change log.
// A position alone does not: after a backup is restored, other entries take the same places.
type Mark struct {
	Position int64
	Nonce    int64
}

func (m Mark) String() string { return fmt.Sprintf("%x-%x", m.Position, m.Nonce) }

// ParseMark reads what String wrote.
func ParseMark(text string) (m Mark, err error) {
	if _, err := fmt.Sscanf(text, "%x-%x", &m.Position, &m.Nonce); err != nil || m.String() != text {
		return m, Errorf(Invalid, "%s is not a mark; pass the mark of a list", Quote(text))
	}
	return m, nil
}

// Definitions is everything but skills that a skill can refer to by name.
type Definitions struct {
	Tools   []Tool
	Rules   []Rule
	Schemas []EntitySchema
}

// Delta brings a snapshot up to a mark in the change log.
type Delta struct {
	Mark
	// Whole says that the delta describes everything, and what came before is to be forgotten.
	Whole bool
	// Registry is the database's identity. Only a whole delta has it.
	Registry string
	// Purged says that content was erased, so no copy of an earlier revision may be kept.
	Purged bool
	// TokensChanged says that the log has news of tokens too, and ProposalsChanged of proposals or reports.
	TokensChanged, ProposalsChanged bool
	// Skills holds the present state of each skill that changed, deleted ones included.
	Skills []Skill
	// Analyses holds those of the skills' contents that are known. A skill that has one here needs no body.
	Analyses map[ContentID]Analysis
	// Recalls holds all those of each of the skills, by its id.
	Recalls map[string][]Recall
	// FormerNames holds the names that skills gave up, oldest first.
	FormerNames []FormerName
	// Collections holds those that were written, deleted ones included.
	Collections []Collection
	// Definitions holds those that were written.
	Definitions
	DeletedRules, DeletedSchemas []string
}

// FormerName is one that a skill had at a location, until it was renamed or moved.
type FormerName struct {
	Location
	Name, SkillID string
}

// Analysis is what a snapshot needs of a content and is slow to work out.
// It is stored, so that only the writer pays for it.
type Analysis struct {
	// Body is the compressed body, and Terms what the search index holds.
	Body, Terms []byte
	Outline
}

// Outline is what lets a snapshot take a content without unpacking its body.
type Outline struct {
	// References is the content's SkillReferences, without rules.
	References []Reference `json:",omitempty"`
	// RuleMarkers is the body's RuleIDs.
	RuleMarkers []string `json:",omitempty"`
	BodyBytes   int
}

// TokenDelta brings a set of tokens up to a mark in the change log.
type TokenDelta struct {
	Mark
	// Whole is as in Delta.
	Whole bool
	// Tokens holds those that were made, changed or revoked.
	Tokens []Token
}

// Seeds is a set of built-ins. Generation rises whenever any of them changes.
type Seeds struct {
	Definitions
	Generation int
	Skills     []Content
}
