package publish

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Draft is a change to a skill that is to become a proposal.
type Draft struct {
	// Current is the skill with its content. For a new skill it has no id.
	Current *skill.Skill
	// Content is nil for a retirement.
	Content *skill.Content
	// Upstream is what an import read, if Content is that merged with the registry's own changes.
	Upstream *skill.Content
	Blobs    map[string][]byte
	Action   skill.Action
	Details  skill.ProposalDetails
	// An empty Note keeps that of the proposal that is updated.
	Note, Batch string
	// Automatic says that a program makes the draft again and again, so a rejection stands.
	Automatic bool
	// Replaces is the proposal to update; nil for the author's pending one for the same skill, if there is one.
	Replaces *skill.Proposal
}

// unsettled are the states of the proposals that bear on a new one for the same subject.
var unsettled = append([]skill.ProposalState{skill.Rejected}, skill.PendingStates...)

// Propose stores a draft as the actor's proposal. It returns an earlier one that asks the same, if that
// is pending, or was rejected and the draft is automatic. A refusal writes nothing.
func (p Tx) Propose(d Draft) (*skill.Proposal, error) {
	next, err := p.proposalOf(d)
	if err != nil {
		return nil, err
	}
	earlier, err := p.earlierProposals(d.Current, next.Name)
	if err != nil {
		return nil, err
	}
	pending := cmp.Or(d.Replaces, firstPending(earlier))
	if rejected := wasRejected(earlier, next); rejected != nil && d.Automatic {
		return rejected, nil
	}
	if pending != nil {
		next.Note, next.Batch = cmp.Or(next.Note, pending.Note), cmp.Or(next.Batch, pending.Batch)
		if isSameVersion(pending, next) && (d.Automatic || pending.Note == next.Note && pending.State == skill.Open) {
			return pending, nil
		}
	}
	if err := p.charge(d, pending, next); err != nil {
		return nil, err
	}
	if err := p.putDraft(d, next); err != nil {
		return nil, err
	}
	return next, p.saveOver(pending, next)
}

// putDraft stores the contents of a draft's proposal.
func (p Tx) putDraft(d Draft, proposal *skill.Proposal) error {
	if d.Upstream != nil {
		if err := p.PutContent(proposal.Upstream, d.Upstream, d.Blobs); err != nil {
			return err
		}
	}
	if d.Content == nil {
		return nil
	}
	return p.PutContent(proposal.ContentID, d.Content, d.Blobs)
}

// Refresh offers a pending proposal against its skill's newest revision, as the same author's.
// merged is its content with what the skill has changed since; nil for a retirement.
func (p Tx) Refresh(
	pending *skill.Proposal, onto *skill.Skill, merged *skill.Content, blobs map[string][]byte,
) (*skill.Proposal, error) {
	d := Draft{
		Current: onto, Content: merged, Blobs: blobs, Action: pending.Action, Details: pending.ProposalDetails,
		Note: pending.Note, Batch: pending.Batch,
	}
	next, err := p.proposalOf(d)
	if err != nil {
		return nil, err
	}
	next.Author, next.Bytes = pending.Author, pending.Bytes
	if pending.Action == skill.Imported {
		next.Upstream = cmp.Or(pending.Upstream, pending.ContentID)
	}
	if err := p.putDraft(d, next); err != nil {
		return nil, err
	}
	if err := p.saveOver(pending, next); err != nil {
		return nil, err
	}
	said := fmt.Sprintf("Brought up to date with revision %d.", onto.Number)
	return next, p.Proposals.AddComment(next.ID, skill.Updated, said, 0)
}

// isSameVersion reports whether an approval of one proposal may stand for the other.
// The commit does not count, since the same content is in both.
func isSameVersion(a, b *skill.Proposal) bool {
	sameSource := a.From == nil && b.From == nil ||
		a.From != nil && b.From != nil && a.From.Source == b.From.Source && a.From.Path == b.From.Path
	return a.Asks(b) && a.Base == b.Base && a.Upstream == b.Upstream && sameSource
}

// proposalOf checks a draft as its approval would.
func (p Tx) proposalOf(d Draft) (*skill.Proposal, error) {
	if err := skill.ValidateNote("note", d.Note); err != nil {
		return nil, err
	}
	sk := d.Current
	next := &skill.Proposal{
		Collection: sk.Collection, Kind: skill.RetireSkill, Subject: sk.ID, Name: sk.Name, SkillID: sk.ID,
		Base:   sk.Number,
		Action: d.Action, ProposalDetails: d.Details, Author: p.Actor(), Note: strings.TrimSpace(d.Note),
		Batch: d.Batch,
	}
	if d.Content == nil {
		if !sk.Live() {
			return nil, skill.Errorf(skill.Invalid, "%q is not live, so there is nothing to retire", sk.Name)
		}
		return next, nil
	}
	d.Content.Normalize()
	changed := sk.With(*d.Content)
	changed.State = skill.StateLive
	if err := p.check(sk, &changed); err != nil {
		return nil, err
	}
	if sk.Live() && changed.ContentID == sk.ContentID {
		return nil, skill.Errorf(skill.Invalid, "%q already has this content, so there is nothing to propose",
			sk.QualifiedName())
	}
	next.Kind, next.Name, next.ContentID = skill.ChangeSkill, changed.Name, changed.ContentID
	if d.Upstream != nil {
		next.Upstream = d.Upstream.Identify()
	}
	if sk.ID == "" {
		next.Kind, next.Subject = skill.NewSkill, newSubject(changed.Name)
	}
	var err error
	next.Rules, err = p.proposedRules(sk, changed.Body)
	return next, err
}

func newSubject(name string) string { return "new/" + skill.Slug(name) }

// proposedRules keeps the approved text of each rule that a reviewed skill uses already:
// a changed rule has its own proposal.
func (p Tx) proposedRules(current *skill.Skill, body string) (rules []skill.Rule, err error) {
	var approved []string
	if reviewed, err := p.IsReviewed(current.Location); err != nil {
		return nil, err
	} else if reviewed && current.Live() {
		approved = skill.RuleIDs(current.Body)
	}
	for _, id := range skill.RuleIDs(body) {
		text := skill.FindRule(current.Rules, id)
		if !slices.Contains(approved, id) && skill.IsIdentifier(id) {
			if text, err = p.Definitions.Rule(id); err != nil {
				return nil, err
			}
		}
		rules = withRule(rules, id, text)
	}
	return rules, nil
}

// earlierProposals returns the actor's unsettled ones for a skill,
// with those from before another's of its name was approved.
func (p Tx) earlierProposals(sk *skill.Skill, name string) ([]skill.Proposal, error) {
	subjects := []string{sk.ID, newSubject(name)}
	return p.Proposals.List(store.ProposalFilter{
		Subjects: subjects, Collection: &sk.Collection, Author: p.Actor(), States: unsettled,
	})
}

// PendingProposal returns the actor's pending one for a skill, or for a new skill of a name; nil if there is none.
func (p Tx) PendingProposal(sk *skill.Skill, name string) (*skill.Proposal, error) {
	earlier, err := p.earlierProposals(sk, name)
	return firstPending(earlier), err
}

func firstPending(proposals []skill.Proposal) *skill.Proposal {
	for i := range proposals {
		if proposals[i].Pending() {
			return &proposals[i]
		}
	}
	return nil
}

// wasRejected returns the earlier proposal that asked the same and was rejected; nil if there is none.
func wasRejected(earlier []skill.Proposal, next *skill.Proposal) *skill.Proposal {
	for i := range earlier {
		if earlier[i].State == skill.Rejected && earlier[i].Asks(next) {
			return &earlier[i]
		}
	}
	return nil
}

// charge takes a proposal's bytes from its author's quota, less those of the one that it replaces.
func (p Tx) charge(d Draft, replaced, next *skill.Proposal) error {
	if next.Author == skill.SeedAuthor {
		return nil
	}
	next.Bytes = recordBytes(next)
	for _, c := range []*skill.Content{d.Content, d.Upstream} {
		if c != nil {
			next.Bytes += int64(c.TextBytes()+ListingBytes(c)) + newFileBytes(d.Current.Files, c.Files)
		}
	}
	more := next.Bytes
	if replaced != nil {
		more -= replaced.Bytes
	}
	return p.quota.take(p.Tx, next.Author, more)
}

// recordBytes is what a proposal takes without its content.
func recordBytes(p *skill.Proposal) int64 {
	return revisionBytes + int64(len(p.Note)) + p.Lesson.Bytes() + p.Commit.Bytes()
}

// saveOver stores an open proposal, as the next version of a pending one unless that is nil.
func (p Tx) saveOver(pending, next *skill.Proposal) error {
	next.State, next.Version = skill.Open, 1
	if pending == nil {
		return p.Proposals.Save(next, skill.Created)
	}
	next.ID, next.CreatedAt, next.Version = pending.ID, pending.CreatedAt, pending.Version
	if !isSameVersion(pending, next) {
		next.Version++
	}
	if err := p.Proposals.Save(next, skill.Updated); err != nil {
		return err
	}
	return p.dropContents(pending)
}

// dropContents deletes what a proposal held, unless something still holds it.
func (p Tx) dropContents(former *skill.Proposal) error {
	if err := p.DeleteIfUnused(former.ContentID); err != nil {
		return err
	}
	return p.DeleteIfUnused(former.Upstream)
}

// Withdraw closes a proposal, which may be nil, and erases its note and the content that only it has.
func (p Tx) Withdraw(proposal *skill.Proposal) error {
	if proposal == nil {
		return nil
	}
	former := *proposal
	proposal.State, proposal.DecidedBy = skill.Withdrawn, p.Actor()
	proposal.ContentID, proposal.Rules, proposal.Lesson, proposal.Note = "", nil, skill.Lesson{}, ""
	proposal.Upstream, proposal.Commit = "", nil
	proposal.Bytes = min(proposal.Bytes, recordBytes(proposal))
	proposal.Before, proposal.After = skill.Definition{}, skill.Definition{}
	if err := p.Proposals.Save(proposal, skill.Withdrawn); err != nil {
		return err
	}
	return p.dropContents(&former)
}

// WithdrawAll withdraws the pending proposals that a filter selects.
func (p Tx) WithdrawAll(filter store.ProposalFilter) error {
	filter.States = skill.PendingStates
	pending, err := p.Proposals.List(filter)
	for i := 0; i < len(pending) && err == nil; i++ {
		err = p.Withdraw(&pending[i])
	}
	return err
}
