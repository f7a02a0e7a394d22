package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (skillFields) Tools(ctx context.Context, e *catalog.Entry) ([]model.Tool, error) {
	return asInterfaces(session(ctx).View().Definitions().ToolsOf(e)), nil
}

func (skillFields) References(ctx context.Context, e *catalog.Entry) ([]catalog.Reference, error) {
	return session(ctx).View().Graph().References(e), nil
}

func (skillFields) Requirements(ctx context.Context, e *catalog.Entry) ([]catalog.Entry, error) {
	return values(session(ctx).View().Graph().Requirements(e)), nil
}

func (skillFields) ReferencedBy(ctx context.Context, e *catalog.Entry) ([]catalog.Entry, error) {
	return values(session(ctx).View().Graph().ReferencedBy(e)), nil
}

func values(entries []*catalog.Entry) (skills []catalog.Entry) {
	for _, e := range entries {
		skills = append(skills, *e)
	}
	return skills
}

func (toolFields) Skills(ctx context.Context, t *skill.Tool, first *int, after *string) (*catalog.List, error) {
	return skillsUsing(ctx, skill.KindTool, t.Name, first, after)
}

type ruleFields struct{}

func (ruleFields) Skills(ctx context.Context, r *skill.Rule, first *int, after *string) (*catalog.List, error) {
	return skillsUsing(ctx, skill.KindRule, r.ID, first, after)
}

type schemaFields struct{}

func (schemaFields) Skills(
	ctx context.Context, s *skill.EntitySchema, first *int, after *string,
) (*catalog.List, error) {
	return skillsUsing(ctx, skill.KindSchema, s.Name, first, after)
}

func skillsUsing(ctx context.Context, kind skill.Kind, name string, first *int, after *string) (*catalog.List, error) {
	return session(ctx).View().Graph().ListUsing(kind, name, or(first, defaultPage), orZero(after))
}
