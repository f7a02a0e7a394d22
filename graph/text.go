package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// These are the fields that hand out a skill's text. Each tells the audit, so no path to a skill goes unrecorded.

func (skillFields) Body(ctx context.Context, e *catalog.Entry) (string, error) {
	session(ctx).Audit().Delivered(e.Skill)
	return e.Body(), nil
}

func (skillFields) Instructions(ctx context.Context, e *catalog.Entry, audience *skill.Audience) (string, error) {
	session(ctx).Audit().Delivered(e.Skill)
	return e.Instructions(or(audience, skill.CLI)), nil
}

func (skillFields) Markdown(ctx context.Context, e *catalog.Entry) (string, error) {
	session(ctx).Audit().Delivered(e.Skill)
	return string(skillmd.Format(e.Content())), nil
}

func (revisionFields) Markdown(ctx context.Context, r *skill.Revision) (string, error) {
	if r.Blank() {
		return "", nil
	}
	for field := graphql.GetFieldContext(ctx); field != nil; field = field.Parent {
		if history, ok := field.Result.(*registry.History); ok { // a revision does not know its skill
			session(ctx).Audit().DeliveredOf(history.Skill, *r)
		}
	}
	return string(skillmd.Format(&r.Content)), nil
}

type turnFields struct{}

func (turnFields) Message(ctx context.Context, turn *catalog.Turn) (string, error) {
	if turn.Skill != nil {
		session(ctx).Audit().Delivered(turn.Skill.Skill)
	}
	return turn.Message, nil
}

func (turnFields) LearnedSkills(ctx context.Context, turn *catalog.Turn) (*string, error) {
	for _, s := range turn.Learned {
		session(ctx).Audit().Delivered(s)
	}
	return turn.LearnedSkills, nil
}
