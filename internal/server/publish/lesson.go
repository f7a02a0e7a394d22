package publish

import (
	"cmp"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Teach is publish for examples: the one place where they change. A refusal writes nothing.
func (p Tx) Teach(sk *skill.Skill, lesson skill.Lesson) error {
	next := sk.After(lesson)
	if next.Equal(sk.Teaching) {
		return nil
	}
	if err := p.guardReview(sk.Location); err != nil {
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
	return p.Tx.Teach(sk, next)
}

// ProposeLesson stores a lesson as the actor's proposal; nil if it would change nothing.
// One by hand joins their pending one. One from a file or a model replaces the last of its kind,
// and a rejection of one from a file stands.
func (p Tx) ProposeLesson(sk *skill.Skill, lesson skill.Lesson, note, batch string) (*skill.Proposal, error) {
	if err := skill.ValidateNote("note", note); err != nil {
		return nil, err
	}
	next := &skill.Proposal{
		Collection: sk.Collection, Kind: skill.TeachSkill, Subject: "examples/" + sk.ID, Name: sk.Name, SkillID: sk.ID,
		Action: skill.Taught, Author: p.Actor(), Note: strings.TrimSpace(note), Batch: batch,
	}
	if lesson.FromFile {
		next.Subject = "imported " + next.Subject
	} else if lesson.Regenerates {
		next.Subject = "generated " + next.Subject
	}
	earlier, err := p.Proposals.List(store.ProposalFilter{
		Subjects: []string{next.Subject}, Collection: &sk.Collection, Author: p.Actor(), States: unsettled,
	})
	if err != nil {
		return nil, err
	}
	pending := firstPending(earlier)
	next.Lesson = lesson
	if pending != nil && !lesson.FromFile && !lesson.Regenerates {
		next.Lesson, next.Note = pending.Lesson.Then(lesson), cmp.Or(next.Note, pending.Note)
	}
	switch taught := sk.After(next.Lesson); {
	case taught.SameExamples(sk.Teaching):
		return nil, p.Withdraw(pending)
	case len(taught.Examples) > skill.MaxExamples:
		return nil, skill.CheckExampleCount(len(taught.Examples))
	case lesson.FromFile && wasRejected(earlier, next) != nil:
		return nil, nil
	case pending != nil && pending.Asks(next):
		return pending, nil
	}
	if err := p.charge(Draft{}, pending, next); err != nil {
		return nil, err
	}
	return next, p.saveOver(pending, next)
}
