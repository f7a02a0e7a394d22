package registry

import (
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Shown is what a person had before them when they asked for a change. An empty part is not checked.
type Shown struct {
	// SkillID names a skill whose newest revision was Revision.
	SkillID  string
	Revision int
	// Collection names one whose skill.Collection.Audience was Audience.
	Collection, Audience string
}

// Expect makes the session's writes fail with a CONFLICT, unless their transaction finds things as they were shown.
func (s *Session) Expect(shown Shown) { s.shown = shown }

func (s *Session) checkShown(db *store.Reader) error {
	if s.shown.SkillID != "" {
		sk, err := s.LoadSkill(db, s.shown.SkillID)
		if err != nil {
			return err
		}
		if sk.Number != s.shown.Revision {
			return skill.Errorf(skill.Conflict,
				"nothing was done, because %s changed %q after you saw it; look at revision %d first",
				sk.Author, sk.Name, sk.Number)
		}
	}
	if s.shown.Audience == "" {
		return nil
	}
	c, err := s.LoadCollection(db, s.shown.Collection)
	if err == nil && c.Audience() != s.shown.Audience {
		return skill.Errorf(skill.Conflict,
			"nothing was done, because the people who can see %s have changed; look again", c.Location().Where())
	}
	return err
}
