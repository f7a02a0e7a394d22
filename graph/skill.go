package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

func (query) Skill(ctx context.Context, name, id, slug *string) (*catalog.Entry, error) {
	switch view := session(ctx).View(); {
	case name != nil && id == nil && slug == nil:
		return view.ByName(*name)
	case id != nil && name == nil && slug == nil:
		return view.ByID(*id)
	case slug != nil && name == nil && id == nil:
		return view.BySlug(*slug)
	}
	return nil, skill.Errorf(skill.Invalid, "give exactly one of name, id and slug")
}

func (query) FindSkill(ctx context.Context, ref string, archived *bool) (*catalog.Entry, error) {
	if orZero(archived) {
		return session(ctx).View().FindArchived(ref)
	}
	return session(ctx).View().Find(ref)
}

func (query) Skills(ctx context.Context, first *int, after *string, archived, includeUserOnly *bool) (*catalog.List, error) {
	return session(ctx).View().List(catalog.ListOptions{
		First: or(first, 100), After: orZero(after), Archived: orZero(archived), IncludeUserOnly: orZero(includeUserOnly),
	})
}

func (query) SkillFile(ctx context.Context, ref, path string) (*registry.FileContent, error) {
	return session(ctx).File(ctx, ref, path)
}

func (subscription) SkillsChanged(ctx context.Context, includeReferences *bool) (<-chan *catalog.ListChange, error) {
	return operationOf(ctx).credential.Watch(ctx, orZero(includeReferences)), nil
}

func (mutation) CreateSkill(ctx context.Context, in model.CreateSkillInput) (*registry.Saved, error) {
	return session(ctx).CreateSkill(ctx, or(in.Layer, skill.Commons), skill.Content{
		Name: in.Name, Description: in.Description, Body: in.Body, NotFor: orZero(in.NotFor),
		ToolWhitelist: in.ToolWhitelist, AppliesTo: in.AppliesTo,
		UserFacing: or(in.UserFacing, orZero(in.UserOnly)), UserOnly: orZero(in.UserOnly), Slash: orZero(in.Slash),
	})
}

func (mutation) UpdateSkill(ctx context.Context, id string, in model.UpdateSkillInput, expectedRevision *int) (*registry.Saved, error) {
	for _, required := range []graphql.Omittable[*string]{in.Name, in.Description, in.Body} {
		if required.IsSet() && required.Value() == nil {
			return nil, skill.Errorf(skill.Invalid, "name, description and body cannot be null; leave a field out to keep it")
		}
	}
	return session(ctx).UpdateSkill(ctx, id, expectedRevision, func(c *skill.Content) {
		c.UserFacing = c.UserFacing || !c.UserOnly && orZero(in.UserOnly.Value())
		assign(&c.Name, in.Name)
		assign(&c.Description, in.Description)
		assign(&c.Body, in.Body)
		assign(&c.NotFor, in.NotFor)
		assign(&c.Slash, in.Slash)
		assign(&c.UserFacing, in.UserFacing)
		assign(&c.UserOnly, in.UserOnly)
		if names, ok := in.ToolWhitelist.ValueOK(); ok {
			c.ToolWhitelist = names
		}
		if names, ok := in.AppliesTo.ValueOK(); ok {
			c.AppliesTo = names
		}
	})
}

// assign applies one field of an update: absent keeps, and null clears.
func assign[T any](to *T, field graphql.Omittable[*T]) {
	if value, ok := field.ValueOK(); ok {
		*to = orZero(value)
	}
}

func (mutation) EditSkill(ctx context.Context, id, markdown string, expectedRevision *int) (*registry.Saved, error) {
	return session(ctx).EditSkill(ctx, id, expectedRevision, markdown)
}

func (mutation) ArchiveSkill(ctx context.Context, id string) (*registry.Saved, error) {
	return session(ctx).ArchiveSkill(ctx, id)
}

func (mutation) UnarchiveSkill(ctx context.Context, id string) (*registry.Saved, error) {
	return session(ctx).UnarchiveSkill(ctx, id)
}

func (mutation) DeleteSkill(ctx context.Context, id string, expectedRevision *int) (*registry.Saved, error) {
	return session(ctx).DeleteSkill(ctx, id, expectedRevision)
}

func (mutation) PromoteSkill(ctx context.Context, id string, force bool) (*registry.Saved, error) {
	return session(ctx).PromoteSkill(ctx, id, force)
}

type skillFields struct{}

func (skillFields) NotFor(_ context.Context, e *catalog.Entry) (*string, error) {
	return nullable(e.NotFor), nil
}

func (skillFields) Slash(_ context.Context, e *catalog.Entry) (*string, error) {
	return nullable(e.Slash), nil
}

func (skillFields) Markdown(_ context.Context, e *catalog.Entry) (string, error) {
	return string(skillmd.Format(&e.Content)), nil
}

func (skillFields) Provenance(_ context.Context, e *catalog.Entry) (*catalog.Entry, error) {
	return e, nil
}
