package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/search"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Taught is a skill after a lesson.
type Taught struct {
	Skill *catalog.Entry
	// Proposal is set if the lesson waits for review.
	Proposal *skill.Proposal
}

// Teach adds and removes examples. Under review, or with propose, it makes a proposal.
// Removing a task that is only suggested as an example dismisses it.
func (s *Session) Teach(ctx context.Context, id string, lesson skill.Lesson, propose bool, note string) (_ *Taught, err error) {
	if lesson, err = cleanLesson(lesson); err != nil {
		return nil, err
	}
	dismissed, err := s.suggestedAmong(ctx, id, lesson.Remove)
	if err != nil {
		return nil, err
	}
	var sk *skill.Skill
	taught := &Taught{}
	err = s.write(ctx, skill.Reader, func(tx publisher) (err error) {
		if sk, err = s.load(&tx.Reader, id, false); err != nil {
			return err
		}
		if propose, err = s.mustPropose(tx, sk, propose); err != nil {
			return err
		}
		if lesson, err = dismiss(tx, sk, lesson, dismissed); err != nil {
			return err
		}
		if propose {
			taught.Proposal, err = tx.proposeLesson(sk, lesson, note, "")
			return err
		}
		return tx.teach(sk, lesson)
	})
	if err != nil {
		return nil, err
	}
	taught.Skill = s.View().Resolve(sk)
	return taught, nil
}

func cleanLesson(l skill.Lesson) (_ skill.Lesson, err error) {
	if l.Add, err = skill.CleanExamples(l.Add); err != nil {
		return l, err
	}
	if l.Remove, err = skill.CleanExamples(l.Remove); err != nil {
		return l, err
	}
	if l.Empty() {
		return l, skill.Errorf(skill.Invalid, "give a task to add or to remove")
	}
	for _, task := range l.Add {
		if !search.Teachable(task) {
			return l, skill.Errorf(skill.Invalid, "%s has no word that matching goes by, so it would teach nothing", skill.Quote(task))
		}
	}
	return l, nil
}

// mustPropose reports whether a lesson becomes a proposal. It fails if the caller may not do the one that it is.
func (s *Session) mustPropose(tx publisher, sk *skill.Skill, wanted bool) (bool, error) {
	reviewed, err := tx.isReviewed(sk.Location)
	switch {
	case err != nil:
		return false, err
	case sk.Owner == "" && (reviewed || wanted):
		return true, s.requireReach(sk.Location)
	}
	return false, s.authorize(&tx.Reader, sk.Location)
}

// dismiss erases the suggestions among a lesson's removals, and returns the rest of it.
func dismiss(tx publisher, sk *skill.Skill, lesson skill.Lesson, suggested []string) (skill.Lesson, error) {
	for _, task := range lesson.Remove {
		if slices.Contains(suggested, task) {
			if err := tx.Usage.ForgetTask(task); err != nil {
				return lesson, err
			}
		} else if !sk.Has(task) {
			return lesson, skill.Errorf(skill.NotFound, "%q has no example %s; `skillgraph teach %s` lists them", sk.Name, skill.Quote(task), sk.Qualify(sk.Slug()))
		}
	}
	lesson.Remove = slices.DeleteFunc(lesson.Remove, func(task string) bool { return !sk.Has(task) })
	return lesson, nil
}

// teach is publish for examples: the one place where they change. A refusal writes nothing.
func (p publisher) teach(sk *skill.Skill, lesson skill.Lesson) error {
	next := sk.After(lesson)
	if slices.Equal(next.Examples, sk.Examples) && slices.Equal(next.ImportedExamples, sk.ImportedExamples) {
		return nil
	}
	if err := p.checkDirect(sk.Location); err != nil {
		return err
	}
	if err := skill.CheckExampleCount(len(next.Examples)); err != nil {
		return err
	}
	if more := store.TeachingBytes(next) - store.TeachingBytes(sk.Teaching); more > 0 && sk.Owner != "" {
		if err := p.quota.take(p.Tx, sk.Owner, more); err != nil {
			return err
		}
	}
	return p.Teach(sk, next)
}

// proposeLesson stores a lesson as the actor's proposal; nil if it would change nothing.
// One by hand joins their pending one. One from a file replaces it, and a rejection of it stands.
func (p publisher) proposeLesson(sk *skill.Skill, lesson skill.Lesson, note, batch string) (*skill.Proposal, error) {
	if err := skill.ValidateNote("note", note); err != nil {
		return nil, err
	}
	next := &skill.Proposal{
		Collection: sk.Collection, Kind: skill.TeachSkill, Subject: "examples/" + sk.ID, Name: sk.Name, SkillID: sk.ID,
		Action: skill.Taught, Author: p.Actor(), Note: strings.TrimSpace(note), Batch: batch,
	}
	if lesson.FromFile {
		next.Subject = "imported " + next.Subject
	}
	earlier, err := p.Proposals.List(store.ProposalFilter{Subjects: []string{next.Subject}, Collection: &sk.Collection, Author: p.Actor(), States: unsettled})
	if err != nil {
		return nil, err
	}
	pending := firstPending(earlier)
	if next.Lesson = lesson; pending != nil && !lesson.FromFile {
		next.Lesson, next.Note = pending.Lesson.Then(lesson), cmp.Or(next.Note, pending.Note)
	}
	switch examples := sk.After(next.Lesson).Examples; {
	case slices.Equal(examples, sk.Examples):
		return nil, p.withdraw(pending)
	case len(examples) > skill.MaxExamples:
		return nil, skill.CheckExampleCount(len(examples))
	case lesson.FromFile && wasRejected(earlier, next) != nil:
		return nil, nil
	case pending != nil && pending.Asks(next):
		return pending, nil
	}
	if err := p.charge(draft{}, pending, next); err != nil {
		return nil, err
	}
	return next, p.saveOver(pending, next)
}
