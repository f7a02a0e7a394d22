package registry

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// PutTool applies edit to the named tool, creating or unarchiving it.
func (s *Session) PutTool(ctx context.Context, name string, edit func(*skill.Tool)) (*skill.Tool, error) {
	tool := &skill.Tool{Name: name}
	return tool, s.writeNamed(ctx, "tool name", name, func(tx publisher) error {
		current, err := tx.Tool(name)
		if err != nil {
			return err
		}
		if current != nil {
			*tool = *current
		}
		edit(tool)
		tool.Archived = false
		tool.Normalize()
		return put(current, tool, tool.Validate(), tx.SaveTool)
	})
}

// ArchiveTool stops a tool's command from being delivered.
func (s *Session) ArchiveTool(ctx context.Context, name string) (tool *skill.Tool, err error) {
	err = s.writeNamed(ctx, "tool name", name, func(tx publisher) error {
		if tool, err = existing(tx.Tool, "tool", name); err != nil || tool.Archived {
			return err
		}
		tool.Archived = true
		return tx.SaveTool(tool, skill.Archived)
	})
	return tool, err
}

// PutRule creates or replaces a rule. That makes a revision of each live skill that uses it.
func (s *Session) PutRule(ctx context.Context, rule *skill.Rule) error {
	return s.writeNamed(ctx, "rule id", rule.ID, func(tx publisher) error {
		current, err := tx.Rule(rule.ID)
		if err != nil {
			return err
		}
		return put(current, rule, rule.Validate(), tx.saveRule)
	})
}

// DeleteRule deletes a rule. Skills that use it deliver their marker as it is.
func (s *Session) DeleteRule(ctx context.Context, id string) (rule *skill.Rule, err error) {
	err = s.writeNamed(ctx, "rule id", id, func(tx publisher) error {
		if rule, err = existing(tx.Rule, "rule", id); err != nil {
			return err
		}
		if err := tx.DeleteRule(id); err != nil {
			return err
		}
		return tx.republishUsers(id)
	})
	return rule, err
}

// PutSchema creates or replaces an entity schema.
func (s *Session) PutSchema(ctx context.Context, schema *skill.EntitySchema) error {
	return s.writeNamed(ctx, "schema name", schema.Name, func(tx publisher) error {
		current, err := tx.Schema(schema.Name)
		if err != nil {
			return err
		}
		return put(current, schema, schema.Validate(), tx.SaveSchema)
	})
}

// DeleteSchema deletes an entity schema. Skills that apply to it keep the name.
func (s *Session) DeleteSchema(ctx context.Context, name string) (schema *skill.EntitySchema, err error) {
	err = s.writeNamed(ctx, "schema name", name, func(tx publisher) error {
		if schema, err = existing(tx.Schema, "schema", name); err != nil {
			return err
		}
		return tx.DeleteSchema(name)
	})
	return schema, err
}

// writeNamed is an editor's write of the tool, rule or schema with a name.
func (s *Session) writeNamed(ctx context.Context, what, name string, fn func(publisher) error) error {
	return s.write(ctx, skill.Editor, func(tx publisher) error {
		if err := skill.ValidateIdentifier(what, name); err != nil {
			return err
		}
		return fn(tx)
	})
}

// put saves next over current, which may be nil, unless it is invalid or the same.
func put[T comparable](current, next *T, invalid error, save func(*T, skill.Action) error) error {
	switch {
	case invalid != nil:
		return invalid
	case current == nil:
		return save(next, skill.Created)
	case *current != *next:
		return save(next, skill.Updated)
	}
	return nil
}

func existing[T any](load func(string) (*T, error), what, name string) (*T, error) {
	value, err := load(name)
	if err == nil && value == nil {
		return nil, skill.Errorf(skill.NotFound, "no %s is named %q", what, name)
	}
	return value, err
}
