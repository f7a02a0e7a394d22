package registry

import (
	"cmp"
	"context"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// PutTool applies edit to the named tool, creating or unarchiving it.
func (s *Session) PutTool(ctx context.Context, name string, edit func(*skill.Tool)) (*skill.Tool, error) {
	change, err := s.redefine(ctx, skill.ChangeTool, name, puttingTool(name, edit))
	return &change.after.Tool, err
}

// ArchiveTool stops a tool's command from being delivered.
func (s *Session) ArchiveTool(ctx context.Context, name string) (*skill.Tool, error) {
	change, err := s.redefine(ctx, skill.ChangeTool, name, archivingTool(name))
	return &change.after.Tool, err
}

// PutSchema creates or replaces an entity schema.
func (s *Session) PutSchema(ctx context.Context, schema *skill.EntitySchema) error {
	_, err := s.redefine(ctx, skill.ChangeSchema, schema.Name, puttingSchema(schema))
	return err
}

// DeleteSchema deletes an entity schema. Skills that apply to it keep the name.
func (s *Session) DeleteSchema(ctx context.Context, name string) (*skill.EntitySchema, error) {
	change, err := s.redefine(ctx, skill.ChangeSchema, name, deletingSchema(name))
	return &change.before.Schema, err
}

// A mutation changes a tool or a schema, which is the zero value if it does not exist.
type mutation func(*skill.Definition) error

func puttingTool(name string, edit func(*skill.Tool)) mutation {
	return func(d *skill.Definition) error {
		edit(&d.Tool)
		d.Tool.Name, d.Tool.Archived = name, false
		d.Tool.Normalize()
		return d.Tool.Validate()
	}
}

func archivingTool(name string) mutation {
	return func(d *skill.Definition) error {
		if d.Tool.Name == "" {
			return errNoSuch("tool", name)
		}
		d.Tool.Archived = true
		return nil
	}
}

func puttingSchema(schema *skill.EntitySchema) mutation {
	return func(d *skill.Definition) error {
		d.Schema = *schema
		return schema.Validate()
	}
}

func deletingSchema(name string) mutation {
	return func(d *skill.Definition) error {
		if d.Schema.Name == "" {
			return errNoSuch("schema", name)
		}
		d.Schema = skill.EntitySchema{}
		return nil
	}
}

// A redefinition is a change of one tool or schema.
type redefinition struct {
	kind          skill.ProposalKind
	name          string
	before, after skill.Definition
}

// redefine changes a tool or a schema, unless that would change what a reviewed skill delivers.
func (s *Session) redefine(ctx context.Context, kind skill.ProposalKind, name string, mutate mutation) (*redefinition, error) {
	return s.planDefinition(ctx, kind, name, mutate, func(tx publisher, change *redefinition, reviewers []skill.CollectionID) error {
		if len(reviewers) > 0 {
			return skill.Errorf(skill.Forbidden, "%s would change what a reviewed skill delivers, so it needs approval; add --propose, or call propose%s",
				change.what(), map[skill.ProposalKind]string{skill.ChangeTool: "Tool", skill.ChangeSchema: "Schema"}[kind])
		}
		return tx.define(change, change.action())
	})
}

// planDefinition calls fn with what mutate does, and with the reviewed collections whose skills deliver that.
func (s *Session) planDefinition(ctx context.Context, kind skill.ProposalKind, name string, mutate mutation,
	fn func(publisher, *redefinition, []skill.CollectionID) error) (*redefinition, error) {
	change := &redefinition{kind: kind, name: name}
	return change, s.writeNamed(ctx, strings.ToLower(string(kind))+" name", name, func(tx publisher) (err error) {
		if change.before, err = loadDefinition(&tx.Reader, kind, name); err != nil {
			return err
		}
		change.after = change.before
		if err := mutate(&change.after); err != nil {
			return err
		}
		reviewers, err := tx.reviewersOf(change)
		if err != nil {
			return err
		}
		return fn(tx, change, reviewers)
	})
}

func loadDefinition(db *store.Reader, kind skill.ProposalKind, name string) (skill.Definition, error) {
	if kind == skill.ChangeTool {
		tool, err := db.Definitions.Tool(name)
		return skill.Definition{Tool: *cmp.Or(tool, &skill.Tool{})}, err
	}
	schema, err := db.Definitions.Schema(name)
	return skill.Definition{Schema: *cmp.Or(schema, &skill.EntitySchema{})}, err
}

func (r *redefinition) what() string {
	return "this change of the " + strings.ToLower(string(r.kind)) + " " + r.name
}

func (r *redefinition) action() skill.Action {
	switch {
	case r.before == skill.Definition{}:
		return skill.Created
	case r.after.Tool.Archived:
		return skill.Archived
	}
	return skill.Updated
}

// define stores a change, if it is one. It sets the id of a new tool.
func (p publisher) define(change *redefinition, action skill.Action) error {
	switch {
	case change.before == change.after:
		return nil
	case change.kind == skill.ChangeTool:
		return p.Definitions.SaveTool(&change.after.Tool, action)
	case change.after == skill.Definition{}:
		return p.Definitions.DeleteSchema(change.name)
	}
	return p.Definitions.SaveSchema(&change.after.Schema, action)
}

// writeNamed is an editor's write of the tool, rule or schema with a name.
func (s *Session) writeNamed(ctx context.Context, what, name string, fn func(publisher) error) error {
	return s.write(ctx, skill.Editor, func(tx publisher) error {
		if err := s.requireWhole(); err != nil {
			return err
		}
		if err := skill.ValidateIdentifier(what, name); err != nil {
			return err
		}
		return fn(tx)
	})
}

func errNoSuch(what, name string) error {
	return skill.Errorf(skill.NotFound, "no %s is named %q", what, name)
}
