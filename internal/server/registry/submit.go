package registry

import (
	"cmp"
	"context"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Submit decides, merges and commits a change, in one transaction.
// It ends in a write, a proposal, a CONFLICT or a refusal. After an error nothing has changed.
func (s *Session) Submit(ctx context.Context, change Change) (*Result, error) {
	prepared := submission{Change: change, session: s}
	if err := prepared.prepare(ctx); err != nil {
		return nil, err
	}
	var done submission
	err := s.write(ctx, skill.Reader, func(tx publish.Tx) error {
		done = prepared // the transaction may run again
		done.tx = tx
		return done.run()
	})
	if err != nil {
		return nil, err
	}
	view := s.View()
	result := &Result{Proposal: done.proposal, Merged: done.merged, Version: view.Version()}
	if done.current.ID != "" {
		result.Skill = view.Resolve(done.current)
	}
	if done.former.ID != "" && done.proposal == nil {
		result.Dependents = view.Graph().Dependents(done.former.Location, done.former.Slug())
	}
	return result, nil
}

// A submission is a change on its way through one transaction.
type submission struct {
	Change
	session *Session
	tx      publish.Tx
	// document is the edit's SKILL.md, and dismissed are the lesson's removals that were only suggested.
	document  *parsedDocument
	dismissed []string

	// current is the skill as the transaction has it, and former as it found it.
	current *skill.Skill
	former  skill.Skill
	// blobs has the bytes of the files that the change adds.
	blobs    map[string][]byte
	proposal *skill.Proposal
	merged   bool
}

// prepare does the slow work that needs no lock.
func (s *submission) prepare(ctx context.Context) (err error) {
	if s.Edit.Markdown != nil {
		s.document = parseDocument(*s.Edit.Markdown, s.session.View().Newest(s.ID))
	}
	if s.Action != skill.Taught {
		return nil
	}
	if s.Lesson, err = cleanLesson(s.Lesson); err != nil {
		return err
	}
	s.dismissed, err = s.session.Usage().SuggestedAmong(ctx, s.ID, s.Lesson.Remove)
	return err
}

func (s *submission) run() error {
	s.blobs = s.Edit.blobs()
	if skill.IsProposalID(s.ID) && s.Action == skill.Updated && s.Review != access.Never {
		return s.editProposal()
	}
	place, err := s.load()
	if err != nil {
		return err
	}
	route, err := s.session.decide(place, s.current, s.Action, s.Review)
	if err != nil {
		return err
	}
	if err := checkRevision(s.current, s.Expected); err != nil {
		return err
	}
	if err := s.checkEditable(place); err != nil {
		return err
	}
	switch {
	case s.OnlyLive && !s.current.Live():
		return skill.Errorf(skill.Conflict, "%q is no longer live", s.current.QualifiedName())
	case s.Action == skill.Lifted:
		return s.lift(route)
	case s.Action == skill.Taught:
		return s.teach(route)
	case route == access.Propose:
		return s.propose()
	}
	return s.write()
}

// load finds the skill, or makes an empty one, and returns its place.
func (s *submission) load() (place access.Place, err error) {
	if s.Action == skill.Created {
		place, err = s.session.placeOf(&s.tx.Reader, s.Target)
		if err == nil {
			s.current = &skill.Skill{Location: place.Location()}
		}
		if err == nil && s.document != nil && s.document.invalid == nil {
			place = s.session.aimedAt(place, s.document.document.Slug())
		}
		return place, err
	}
	if s.current, err = s.session.loadFor(&s.tx.Reader, s.ID, s.Action); err != nil {
		return place, err
	}
	s.former = *s.current
	return placeAt(&s.tx.Reader, s.current.Location)
}

func (s *submission) write() error {
	content, err := s.content(nil)
	if err != nil {
		return err
	}
	next := s.current.With(*content)
	next.State = s.current.Following(s.Action)
	if s.Action == skill.Moved {
		if err := s.move(&next); err != nil {
			return err
		}
	}
	if err := s.tx.Publish(s.current, next, s.Action, s.blobs); err != nil || !s.Unarchive {
		return err
	}
	next = *s.current
	next.State = next.Following(skill.Unarchived)
	return s.tx.Publish(s.current, next, skill.Unarchived, nil)
}

// move needs the right to write both collections.
func (s *submission) move(next *skill.Skill) (err error) {
	if next.Owner != "" {
		return skill.RemedyPromote.Errorf(skill.Invalid,
			"%q is private, and a move would show all its history; promoting it shares only its newest text", next.Name)
	}
	next.Location, err = s.session.destination(&s.tx.Reader, s.Target, next.Slug(), access.Never)
	publish.NarrowSource(next)
	return err
}

// content returns what the skill is to hold. open is a proposal of the caller's that an edit joins, or nil.
func (s *submission) content(open *skill.Proposal) (*skill.Content, error) {
	switch s.Action {
	case skill.Created, skill.Updated:
		return s.editSkill(open)
	case skill.Restored:
		earlier, err := s.tx.Revision(s.current, s.Revision)
		return &earlier.Content, err
	case skill.Reset:
		return s.tx.Reset(s.current)
	}
	return &s.current.Content, nil
}

func (s *submission) propose() (err error) {
	draft := publish.Draft{Current: s.current, Action: s.Action, Note: s.Note, Blobs: s.blobs}
	var joined *skill.Proposal
	switch s.Action {
	case skill.Created, skill.Updated, skill.Restored:
		if joined, err = s.proposalToJoin(); err != nil {
			return err
		}
		if draft.Content, err = s.content(joined); err != nil {
			return err
		}
	case skill.Pruned:
		draft.Batch = skill.BatchID(s.session.User, s.Batch)
		draft.Automatic = true
	case skill.Archived:
	default:
		return skill.Errorf(skill.Invalid, "only content, examples or a retirement can be proposed")
	}
	if joined != nil {
		draft.Replaces = joined
		draft.Details = keptDetails(joined)
	} else if err := s.checkReplacesNothing(draft.Content); err != nil {
		return err
	}
	s.proposal, err = s.tx.Propose(draft)
	return err
}

// proposalToJoin returns the caller's open proposal if an edit is to be merged into it.
// Only a whole SKILL.md without a Base replaces one: any other edit is a part, or began from the published skill.
func (s *submission) proposalToJoin() (*skill.Proposal, error) {
	if s.Action != skill.Updated || s.Edit.Markdown != nil && s.Base == nil {
		return nil, nil
	}
	open, err := s.tx.PendingProposal(s.current, s.current.Name)
	if open == nil || open.ContentID == "" {
		return nil, err
	}
	return open, nil
}

// checkReplacesNothing keeps the promise of KeepProposal. proposed is nil for a retirement.
func (s *submission) checkReplacesNothing(proposed *skill.Content) error {
	if !s.KeepProposal {
		return nil
	}
	name := cmp.Or(proposed, &s.current.Content).Name
	open, err := s.tx.PendingProposal(s.current, name)
	switch {
	case open == nil || open.ContentID == "":
		return err
	case s.current.ID == "":
		return skill.Errorf(skill.Conflict,
			"you have already proposed a skill named %q there; choose another name, or update that proposal", name)
	}
	return skill.Errorf(skill.Conflict, "this would replace your open proposal for %q; withdraw that first",
		s.current.Name)
}

func checkRevision(sk *skill.Skill, expected *int) error {
	if expected != nil && *expected != sk.Number {
		return skill.Errorf(skill.Conflict,
			"skill %q is at revision %d, saved by %s, and not at %d; fetch it again and reapply your change",
			sk.Name, sk.Number, sk.Author, *expected)
	}
	return nil
}
