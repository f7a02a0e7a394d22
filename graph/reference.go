package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (skillFields) Tools(ctx context.Context, e *catalog.Entry) ([]model.Tool, error) {
	return asInterfaces(session(ctx).View().ToolsOf(e)), nil
}

func (skillFields) References(ctx context.Context, e *catalog.Entry) ([]catalog.Reference, error) {
	return session(ctx).View().References(e), nil
}

func (skillFields) ReferencedBy(ctx context.Context, e *catalog.Entry) (skills []catalog.Entry, _ error) {
	for _, referrer := range session(ctx).View().ReferencedBy(e) {
		skills = append(skills, *referrer)
	}
	return skills, nil
}

func (toolFields) Skills(ctx context.Context, t *skill.Tool, first *int, after *string) (*catalog.List, error) {
	return skillsUsing(ctx, skill.KindTool, t.Name, first, after)
}

type ruleFields struct{}

func (ruleFields) Skills(ctx context.Context, r *skill.Rule, first *int, after *string) (*catalog.List, error) {
	return skillsUsing(ctx, skill.KindRule, r.ID, first, after)
}

type schemaFields struct{}

func (schemaFields) Skills(ctx context.Context, s *skill.EntitySchema, first *int, after *string) (*catalog.List, error) {
	return skillsUsing(ctx, skill.KindSchema, s.Name, first, after)
}

func skillsUsing(ctx context.Context, kind skill.Kind, name string, first *int, after *string) (*catalog.List, error) {
	return session(ctx).View().ListUsing(kind, name, or(first, defaultPage), orZero(after))
}
