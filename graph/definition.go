package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Tools(ctx context.Context, archived *bool) ([]model.Tool, error) {
	return asInterfaces(session(ctx).View().Definitions().Tools(orZero(archived))), nil
}

func asInterfaces(tools []skill.Tool) (values []model.Tool) {
	for i := range tools {
		values = append(values, &tools[i])
	}
	return values
}

func (query) Tool(ctx context.Context, name string) (model.Tool, error) {
	return pointer(session(ctx).View().Definitions().Tool(name))
}

func (mutation) PutToolNative(ctx context.Context, in model.ToolNativeInput) (*skill.Tool, error) {
	result, err := define(ctx, registry.PutTool(in.Name, toolEdit(in)))
	return &result.After.Tool, err
}

func define(ctx context.Context, change registry.DefinitionChange) (*registry.Redefined, error) {
	return session(ctx).Definitions().Submit(ctx, change, access.Never, "")
}

func toolEdit(in model.ToolNativeInput) func(*skill.Tool) {
	return func(t *skill.Tool) {
		assign(&t.Description, in.Description)
		assign(&t.ParameterSchema, in.ParameterSchema)
		assign(&t.Handler, in.Handler)
		assign(&t.CLICommand, in.CliCommand)
	}
}

// assign applies one field of an update: absent keeps, and null clears.
func assign[T any](to *T, field graphql.Omittable[*T]) {
	if value, ok := field.ValueOK(); ok {
		*to = orZero(value)
	}
}

func (mutation) ArchiveTool(ctx context.Context, name string) (model.Tool, error) {
	result, err := define(ctx, registry.ArchiveTool(name))
	return &result.After.Tool, err
}

type toolFields struct{}

func (toolFields) CliCommand(_ context.Context, t *skill.Tool) (*string, error) {
	return nullable(t.CLICommand), nil
}

func (query) Rules(ctx context.Context) ([]skill.Rule, error) {
	return session(ctx).View().Definitions().Rules(), nil
}

func (query) Rule(ctx context.Context, id string) (*skill.Rule, error) {
	return pointer(session(ctx).View().Definitions().Rule(id))
}

func (mutation) PutRule(ctx context.Context, rule skill.Rule) (*skill.Rule, error) {
	return &rule, session(ctx).Definitions().PutRule(ctx, &rule)
}

func (mutation) DeleteRule(ctx context.Context, id string) (*skill.Rule, error) {
	return session(ctx).Definitions().DeleteRule(ctx, id)
}

func (query) Schemas(ctx context.Context) ([]skill.EntitySchema, error) {
	return session(ctx).View().Definitions().Schemas(), nil
}

func (query) Schema(ctx context.Context, name string) (*skill.EntitySchema, error) {
	return pointer(session(ctx).View().Definitions().Schema(name))
}

func (mutation) PutSchema(ctx context.Context, schema skill.EntitySchema) (*skill.EntitySchema, error) {
	result, err := define(ctx, registry.PutSchema(schema))
	return &result.After.Schema, err
}

func (mutation) DeleteSchema(ctx context.Context, name string) (*skill.EntitySchema, error) {
	result, err := define(ctx, registry.DeleteSchema(name))
	return &result.Before.Schema, err
}
