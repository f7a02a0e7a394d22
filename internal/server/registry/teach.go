package registry

import (
	"cmp"
	"slices"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// teach adds and removes examples. Removing a task that is only suggested as an example dismisses it.
func (s *submission) teach(route access.Route) error {
	lesson, batch, err := s.lesson()
	if err != nil {
		return err
	}
	if route == access.Write {
		return s.tx.Teach(s.current, lesson)
	}
	s.proposal, err = s.tx.ProposeLesson(s.current, lesson, s.Note, batch)
	return err
}

// lesson returns what the change comes to for the skill as it is now, and the batch of any proposal.
func (s *submission) lesson() (_ skill.Lesson, batch string, _ error) {
	if !s.Lesson.Regenerates {
		lesson, err := dismiss(s.tx, s.current, s.Lesson, s.dismissed)
		return lesson, "", err
	}
	if len(s.Lesson.Remove) > 0 {
		return s.Lesson, "", skill.Errorf(skill.Invalid,
			"generated examples replace the last ones; remove any others in a change of its own")
	}
	read, err := s.tx.Revision(s.current, cmp.Or(s.Revision, s.current.Number))
	if s.Batch != "" {
		batch = skill.BatchID(s.session.User, s.Batch)
	}
	written := skill.Generation{Examples: s.Lesson.Add, From: read.ContentID.GenerationKey()}
	return s.current.Regenerate(written), batch, err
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
			return l, skill.Errorf(skill.Invalid, "%s has no word that matching goes by, so it would teach nothing",
				skill.Quote(task))
		}
	}
	return l, nil
}

// dismiss erases the suggestions among a lesson's removals, and returns the rest of it.
func dismiss(tx publish.Tx, sk *skill.Skill, lesson skill.Lesson, suggested []string) (skill.Lesson, error) {
	for _, task := range lesson.Remove {
		if slices.Contains(suggested, task) {
			if err := tx.Usage.ForgetTask(task); err != nil {
				return lesson, err
			}
		} else if !sk.Has(task) {
			return lesson, skill.RemedyShowExamples.Of(sk.Qualify(sk.Slug())).Errorf(skill.NotFound,
				"%q has no example %s", sk.Name, skill.Quote(task))
		}
	}
	lesson.Remove = slices.DeleteFunc(lesson.Remove, func(task string) bool { return !sk.Has(task) })
	return lesson, nil
}
