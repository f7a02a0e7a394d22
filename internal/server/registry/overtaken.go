package registry

import (
	"cmp"
	"fmt"

	"github.com/skillgraph/skillgraph/internal/server/merge"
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
	if s.current.Archived() && !s.current.Recalled() && base != s.current.Number && !s.Unarchive {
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
			with = "what the open proposal " + own.ID + " has now"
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
