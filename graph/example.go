package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (mutation) TeachSkill(
	ctx context.Context, id string, add, remove []string, propose bool, when model.ProposeWhen, note *string,
) (*registry.Result, error) {
	if propose {
		when = model.ProposeWhenAlways
	}
	return submit(ctx, registry.Change{
		ID: id, Action: skill.Taught, Lesson: skill.Lesson{Add: add, Remove: remove},
		Review: reviewOf(when), Note: orZero(note),
	})
}

func (mutation) PutGeneratedExamples(
	ctx context.Context, id string, examples []string, revision *int, when model.ProposeWhen, note, batch *string,
) (*registry.Result, error) {
	return submit(ctx, registry.Change{
		ID: id, Action: skill.Taught, Lesson: skill.Lesson{Add: examples, Regenerates: true},
		Revision: orZero(revision),
		Review:   reviewOf(when), Note: orZero(note), Batch: orZero(batch),
	})
}

func (skillFields) GeneratedFrom(_ context.Context, e *catalog.Entry) (*string, error) {
	return nullable(e.Generated.From), nil
}

func (skillFields) TeachRoute(ctx context.Context, e *catalog.Entry, when model.ProposeWhen) (*model.Route, error) {
	s := session(ctx)
	s.Uncacheable = true // callers who share a view need not share a role
	switch route, _ := s.RouteOf(e.Skill, skill.Taught, reviewOf(when)); route {
	case access.Write:
		return new(model.RouteWrite), nil
	case access.Propose:
		return new(model.RoutePropose), nil
	}
	return nil, nil
}

func (proposalFields) GeneratedFromNewest(ctx context.Context, p *skill.Proposal) (bool, error) {
	e := session(ctx).View().Newest(p.SkillID)
	return e != nil && p.Lesson.Generated.IsFrom(e.ContentID), nil
}

func (mutation) DismissMiss(ctx context.Context, task string) (string, error) {
	return task, session(ctx).DismissMiss(ctx, task)
}
