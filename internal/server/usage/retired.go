package usage

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// YetToMove returns the projects that still pin or name a retired skill, or that took it after it was retired,
// and those that pin a recalled revision of any other.
func (u *Report) YetToMove(ctx context.Context) (*Reliances, error) {
	candidates, err := u.candidates(ctx)
	if err != nil {
		return nil, err
	}
	view := u.counter.session.View()
	subjects := map[string]watched{}
	for _, s := range candidates {
		w := watched{Subject: subjectOf(view, s)}
		if w.Retired != "" {
			w.retiredIn = &s.Revision
		} else {
			for _, recall := range view.Recalls().Of(s.ID) {
				w.Retired, w.onlyPins = "partly recalled", append(w.onlyPins, recall.Revisions()...)
			}
		}
		if w.Retired != "" && u.coversSkill(s) {
			subjects[s.ID] = w
		}
	}
	return u.counter.reliances(ctx, subjects, u.filter.Since)
}

// candidates returns the skills that a project may have to move from.
func (u *Report) candidates(ctx context.Context) ([]*skill.Skill, error) {
	if u.subject != nil {
		return []*skill.Skill{u.subject}, nil
	}
	session := u.counter.session
	skills, err := replica.Read(ctx, session, func(db *store.Reader) ([]*skill.Skill, error) {
		return db.Usage.SkillsNotLive(session.Viewer())
	})
	view := session.View()
	for e := range view.Everything() {
		if e.Deprecation != nil || view.Recalls().Of(e.ID) != nil {
			skills = append(skills, e.Skill)
		}
	}
	return skills, err
}
