package graph

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// inUse is a root field's scope, which useScope has put in use before its resolver runs.
type inUse = *skill.Scope

// useScope makes a root field's scope hold for all that lies under it. Fields resolve one at a time, depth first.
func (o *Operation) useScope(ctx context.Context, field *graphql.FieldContext) error {
	if field.Object != "Query" && field.Object != "Mutation" {
		return nil
	}
	scope, _ := field.Args["scope"].(*skill.Scope)
	if err := o.session.Use(ctx, scope); err != nil || scope == nil {
		return err
	}
	for _, warning := range o.session.View().Warnings() {
		if len(o.warnings) < maxErrors && !slices.Contains(o.warnings, warning) {
			o.warnings = append(o.warnings, warning)
		}
	}
	return nil
}
