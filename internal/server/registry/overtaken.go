package registry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/merge"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// This file decides what becomes of an edit that others have overtaken: it is merged, or its conflicts are returned.

// editSkill returns the skill's content with the edit made, and with all that has been saved since its Base.
// open is a proposal of the caller's whose changes are kept too, or nil.
func (s *submission) editSkill(open *skill.Proposal) (*skill.Content, error) {
	head := &s.current.Content
	merger := s.newMerger()
	number := *cmp.Or(s.Base, &s.current.Number)
	if err := s.checkNotArchivedSince(number); err != nil {
		return nil, err
	}
	base, err := s.contentAt(number)
	if err != nil {
		return nil, err
	}
	if open != nil && s.Base == nil {
		return s.editProposed(open)
	}
	edited, err := s.Edit.over(cmp.Or(base, head), s.document)
	if err != nil {
		return nil, err
	}
	if base != head {
		if edited, err = s.mergeIn(merger, base, edited, head); err != nil {
			return nil, err
		}
	}
	if open != nil {
		if edited, err = s.join(merger, edited, open); err != nil {
			return nil, err
		}
	}
	return edited, s.checkMerged(merger, edited, open)
}

// checkNotArchivedSince keeps an edit from undoing, unasked, a retirement that came after the revision it began from.
func (s *submission) checkNotArchivedSince(base int) error {
	if s.current.Archived() && !s.current.State.Recalled() && base != s.current.Number && !s.Unarchive {
		return ErrArchivedMeanwhile
	}
	return nil
}

// join merges an edit of the newest revision with the changes of an open proposal.
func (s *submission) join(merger *merge.Contents, edited *skill.Content, open *skill.Proposal) (*skill.Content, error) {
	proposed, err := s.tx.Content(open.ContentID)
	if err != nil {
		return nil, err
	}
	base, err := s.contentAt(open.Base)
	if err != nil {
		return nil, err
	}
	if proposed, err = merger.Merge(base, proposed, &s.current.Content); err != nil {
		return nil, err
	}
	return merger.Merge(&s.current.Content, edited, proposed)
}

// editProposal edits the caller's own proposal, and offers it against the skill's newest revision.
func (s *submission) editProposal() error {
	queue := s.session.Proposals()
	p, collection, err := queue.Load(&s.tx.Reader, s.ID)
	if err != nil {
		return err
	}
	if _, err := access.Decide(s.session.Caller, access.Place{Collection: collection}, access.Always); err != nil {
		return err
	}
	if err := queue.RequireOwnPending(p); err != nil {
		return err
	}
	if p.ContentID == "" || p.Rule != "" {
		return skill.Errorf(skill.Invalid, "%s is to %s, so it has no SKILL.md of its own to change", p.ID, p.Title())
	}
	s.current = &skill.Skill{Location: p.Location()}
	if p.SkillID != "" {
		if s.current, err = s.session.loadFor(&s.tx.Reader, p.SkillID, skill.Updated); err != nil {
			return err
		}
	}
	if s.current.Location != p.Location() {
		return publish.ErrMoved(p)
	}
	if err := s.checkNotArchivedSince(p.Base); err != nil {
		return err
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
	s.proposal, err = s.tx.Propose(publish.Draft{
		Current: s.current, Content: content, Blobs: s.blobs, Action: writeOf(s.current),
		Details: skill.ProposalDetails{Lesson: p.Lesson}, Note: s.Note, Replaces: p,
	})
	return err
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
		return slices.ContainsFunc(s.Edit.Files, func(e FileEdit) bool { return e.Path == f.Path })
	}
	base.Files = slices.DeleteFunc(slices.Clone(old.Files), edited)
	for _, f := range later.Files {
		if edited(f) {
			base.Files = append(base.Files, f)
		}
	}
	return &base, nil
}

// contentAt returns that of one of the skill's revisions; nil if it was purged, or the skill did not exist yet.
func (s *submission) contentAt(number int) (*skill.Content, error) {
	if number == s.current.Number {
		return &s.current.Content, nil
	}
	if number == 0 {
		return nil, nil
	}
	revision, err := s.tx.RevisionRecord(s.current, number)
	if skill.Is(err, skill.NotFound) {
		return nil, checkRevision(s.current, &number)
	}
	if err != nil || revision.Purged() {
		return nil, err
	}
	return &revision.Content, nil
}

func (s *submission) newMerger() *merge.Contents {
	return &merge.Contents{Blobs: s.blobs, Stored: s.tx.Blob}
}

// mergeIn merges others' changes, and notes whether that brought any.
func (s *submission) mergeIn(merger *merge.Contents, base, edited, head *skill.Content) (*skill.Content, error) {
	merged, err := merger.Merge(base, edited, head)
	if err == nil {
		s.merged = merged.Identify() != edited.Identify()
	}
	return merged, err
}

// checkMerged fails if there was a conflict. own is the caller's proposal that took part in the merge, or nil.
func (s *submission) checkMerged(merger *merge.Contents, merged *skill.Content, own *skill.Proposal) error {
	if len(merger.Conflicts) == 0 {
		return nil
	}
	unmerged := &skill.Unmerged{Conflicts: merger.Conflicts, Base: s.current.Number, Author: s.current.Author}
	if s.Edit.Markdown != nil {
		unmerged.Markdown = string(skillmd.Format(merged))
	}
	if err := s.addMergedFiles(unmerged, merger, merged); err != nil {
		return err
	}
	with := fmt.Sprintf("revision %d of %q, which %s saved meanwhile", s.current.Number, s.current.Name,
		s.current.Author)
	if own != nil {
		unmerged.Proposal, unmerged.Version = own.ID, own.Version
		if own.Base == s.current.Number || s.current.ID == "" {
			with = "what your open proposal " + own.ID + " has now"
		}
	}
	first := merger.Conflicts[0]
	if err := s.session.Hold(2 * unmerged.Bytes()); err != nil {
		return err
	}
	s.session.trail.Delivered(s.current)
	return &skill.Error{
		Code: skill.Conflict, Unmerged: unmerged,
		Message: fmt.Sprintf("your change to %s conflicts with %s, and was not saved", first.File, with),
	}
}

// addMergedFiles gives back the text files that the edit gave.
func (s *submission) addMergedFiles(to *skill.Unmerged, merger *merge.Contents, merged *skill.Content) error {
	to.Files = map[string]string{}
	for _, edit := range s.Edit.Files {
		f, missing := merged.File(edit.Path)
		if missing != nil || f.Size > skill.MaxDocumentBytes {
			continue
		}
		data, err := merger.Read(f)
		if err != nil {
			return err
		}
		if skill.IsText(string(data)) {
			to.Files[f.Path] = string(data)
		}
	}
	return nil
}
