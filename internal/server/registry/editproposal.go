package registry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// editProposal edits a proposal, and offers it against the skill's newest revision.
// That is for its author. Once the skill has changed under it, it is for its reviewers too.
func (s *submission) editProposal() error {
	p, err := s.loadProposal()
	if err != nil {
		return err
	}
	onlyRefreshes, err := s.onlyRefreshes(p)
	switch {
	case err != nil:
		return err
	case onlyRefreshes:
		return s.refresh(p)
	case p.ContentID == "" || p.Rule != "":
		return skill.Errorf(skill.Invalid, "%s is to %s, so it has no SKILL.md of its own to change", p.ID, p.Title())
	}
	content, err := s.editProposed(p)
	if err != nil {
		return err
	}
	if p.SkillID == "" {
		if content, err = s.meetNamesake(p, content); err != nil {
			return err
		}
	}
	draft := publish.Draft{
		Current: s.current, Content: content, Blobs: s.blobs, Action: writeOf(s.current), Details: keptDetails(p),
		Note: s.Note,
	}
	if p.Author != s.session.User {
		return s.takeOver(p, draft)
	}
	draft.Replaces = p
	s.proposal, err = s.tx.Propose(draft)
	return err
}

// keptDetails are those that stay true of a proposal when a person changes its content.
func keptDetails(p *skill.Proposal) skill.ProposalDetails {
	return skill.ProposalDetails{Lesson: p.Lesson, Private: p.Private}
}

// loadProposal returns the proposal if the caller may edit it, and finds its skill.
func (s *submission) loadProposal() (*skill.Proposal, error) {
	queue := s.session.Proposals()
	p, collection, err := queue.Load(&s.tx.Reader, s.ID)
	if err != nil {
		return nil, err
	}
	place := s.session.aimedAt(access.Place{Collection: collection}, skill.Slug(p.Name))
	if _, err := access.Decide(s.session.Caller, place, access.Always); err != nil {
		return nil, err
	}
	if err := queue.RequireEditor(&s.tx.Reader, collection, p); err != nil {
		return nil, err
	}
	s.current = &skill.Skill{Location: p.Location()}
	if p.SkillID != "" {
		if s.current, err = s.session.loadFor(&s.tx.Reader, p.SkillID, skill.Updated); err != nil {
			return nil, err
		}
	}
	if s.current.Location != p.Location() {
		return nil, publish.ErrMoved(p)
	}
	return p, s.checkNotArchivedSince(p.Base)
}

// onlyRefreshes reports whether a proposal is behind its skill, and the edit changes nothing of its own.
func (s *submission) onlyRefreshes(p *skill.Proposal) (bool, error) {
	if !p.Refreshable() || p.Base == s.current.Number || s.Base != nil {
		return false, nil
	}
	if p.ContentID == "" {
		return s.Edit.Markdown == nil && len(s.Edit.Files) == 0, nil
	}
	proposed, err := s.tx.Content(p.ContentID)
	if err != nil {
		return false, err
	}
	edited, err := s.Edit.over(proposed, s.document)
	return err == nil && edited.Identify() == p.ContentID, err
}

// refresh merges the skill's changes into a proposal. Nobody wrote anything, so the proposal stays its author's.
func (s *submission) refresh(p *skill.Proposal) (err error) {
	var merged *skill.Content
	if p.ContentID != "" {
		if merged, err = s.editProposed(p); err != nil {
			return err
		}
	}
	if p.Author == s.session.User {
		p.Note = cmp.Or(s.Note, p.Note)
	}
	s.proposal, err = s.tx.Refresh(p, s.current, merged, s.blobs)
	return err
}

// takeOver closes another's proposal, and makes the edited one the caller's, so that nobody approves their own text.
func (s *submission) takeOver(p *skill.Proposal, draft publish.Draft) (err error) {
	s.KeepProposal = true
	if err := s.checkReplacesNothing(draft.Content); err != nil {
		return err
	}
	draft.Note = cmp.Or(draft.Note, fmt.Sprintf("This continues %s, by %s.", p.ID, p.Author))
	if s.proposal, err = s.tx.Propose(draft); err != nil {
		return err
	}
	p.State, p.DecidedBy = skill.Rejected, s.session.User
	return s.tx.Record(p, skill.Rejected, "This is continued in "+s.proposal.ID+".")
}

// meetNamesake makes a proposed new skill a change to any skill that has taken its name since. The two have no
// common base, so all that differs is a conflict, until the caller gives that skill's revision as the Base.
func (s *submission) meetNamesake(p *skill.Proposal, content *skill.Content) (_ *skill.Content, err error) {
	if s.current, err = liveOrNew(s.tx, p.Location(), content.Slug()); err != nil {
		return nil, err
	}
	if s.current.ID == "" || s.Base != nil && *s.Base == s.current.Number {
		return content, nil
	}
	merger := s.newMerger()
	if content, err = merger.Merge(nil, content, &s.current.Content); err != nil {
		return nil, err
	}
	return content, s.checkMerged(merger, content, p)
}

// editProposed returns a proposal's content with the edit made, and with all that the skill has changed since.
func (s *submission) editProposed(p *skill.Proposal) (*skill.Content, error) {
	merger := s.newMerger()
	proposed, err := s.tx.Content(p.ContentID)
	if err != nil {
		return nil, err
	}
	edited, err := s.Edit.over(proposed, s.document)
	if err != nil {
		return nil, err
	}
	if s.ID == p.ID && s.Expected != nil && *s.Expected != p.Version {
		// Earlier versions of a proposal are not kept, so nothing tells the edit's changes from the others'.
		if edited, err = merger.Merge(nil, edited, proposed); err != nil {
			return nil, err
		}
	}
	if p.Base > 0 && p.Base != s.current.Number {
		base, err := s.baseOf(p)
		if err != nil {
			return nil, err
		}
		if edited, err = s.mergeIn(merger, base, edited, &s.current.Content); err != nil {
			return nil, err
		}
	}
	return edited, s.checkMerged(merger, edited, p)
}

// baseOf returns what a proposal was made against. The parts that the edit gives come from the edit's Base, if it has
// one: that is how a caller says that they have settled those parts' conflicts with a later revision.
func (s *submission) baseOf(p *skill.Proposal) (*skill.Content, error) {
	old, err := s.contentAt(p.Base)
	if err != nil || s.Base == nil {
		return old, err
	}
	later, err := s.contentAt(*s.Base)
	if err != nil || old == nil || later == nil {
		return later, err
	}
	base := *old
	if s.Edit.Markdown != nil {
		base = *later
	}
	edited := func(f skill.File) bool {
		return slices.ContainsFunc(s.Edit.Files, func(e FileEdit) bool { return e.Path == f.Path || e.From == f.Path })
	}
	base.Files = slices.DeleteFunc(slices.Clone(old.Files), edited)
	for _, f := range later.Files {
		if edited(f) {
			base.Files = append(base.Files, f)
		}
	}
	return &base, nil
}
