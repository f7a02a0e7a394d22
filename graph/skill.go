package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Skill(ctx context.Context, name, id, slug *string, revision *int, _ inUse) (*catalog.Entry, error) {
	var e *catalog.Entry
	var err error
	switch view := session(ctx).View(); {
	case name != nil && id == nil && slug == nil:
		e, err = view.ByName(*name)
	case slug != nil && name == nil && id == nil:
		e, err = view.BySlug(*slug)
	case id != nil && name == nil && slug == nil:
		return session(ctx).FetchByID(ctx, *id, revision)
	default:
		err = skill.Errorf(skill.Invalid, "give exactly one of name, id and slug")
	}
	if err != nil || revision == nil {
		return e, err
	}
	return session(ctx).FetchByID(ctx, e.ID, revision)
}

func (query) FindSkill(
	ctx context.Context, ref string, archived *bool, revision *int, _ inUse,
) (*catalog.Entry, error) {
	if !orZero(archived) {
		return session(ctx).Fetch(ctx, ref, revision)
	}
	e, err := session(ctx).View().FindArchived(ref)
	if err != nil || revision == nil {
		return catalog.Deliverable(e, err)
	}
	return session(ctx).FetchByID(ctx, e.ID, revision)
}

func (query) Skills(
	ctx context.Context, first *int, after *string, archived, includeUserOnly *bool, filter *skill.Filter, _ inUse,
) (*catalog.List, error) {
	return session(ctx).View().List(catalog.ListOptions{
		First: or(first, defaultPage), After: orZero(after), Archived: orZero(archived),
		IncludeUserOnly: orZero(includeUserOnly),
		Filter:          filter, WithDescriptions: selectsWholeDescriptions(ctx),
	})
}

func selectsWholeDescriptions(ctx context.Context) bool {
	for _, field := range graphql.CollectFieldsCtx(ctx, nil) {
		for _, inner := range graphql.CollectFields(graphql.GetOperationContext(ctx), field.Selections, nil) {
			if inner.Name == "description" && len(inner.Arguments) == 0 {
				return true
			}
		}
	}
	return false
}

func (query) SkillsChangedSince(ctx context.Context, mark string, _ inUse) (*catalog.ListChange, error) {
	return session(ctx).ChangesSince(ctx, mark)
}

func (query) SkillFile(ctx context.Context, ref, path string, revision *int, _ inUse) (*registry.FileContent, error) {
	e, err := session(ctx).Fetch(ctx, ref, revision)
	if err != nil {
		return nil, err
	}
	return session(ctx).File(ctx, e, path)
}

func (query) SkillFiles(
	ctx context.Context, ref string, paths []string, revision *int, _ inUse,
) ([]registry.FileContent, error) {
	e, err := session(ctx).Fetch(ctx, ref, revision)
	if err != nil {
		return nil, err
	}
	return session(ctx).Files(ctx, e, paths)
}

func (query) BundledFiles(ctx context.Context, of []skill.FilesOf) ([]registry.FileContent, error) {
	count := 0
	for _, one := range of {
		count += len(one.Paths)
	}
	if len(of) > skill.MaxSkillsOfFiles || count > skill.MaxFilesAtOnce {
		return nil, skill.Errorf(skill.TooLarge, "ask for at most %d files of %d skills at once",
			skill.MaxFilesAtOnce, skill.MaxSkillsOfFiles)
	}
	all := make([]registry.FileContent, 0, count)
	for _, one := range of {
		e, err := session(ctx).FetchByID(ctx, one.Skill, &one.Revision)
		if err != nil {
			return nil, err
		}
		files, err := session(ctx).Files(ctx, e, one.Paths)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

func (subscription) SkillsChanged(
	ctx context.Context, includeReferences *bool, scope *skill.Scope,
) (<-chan *catalog.ListChange, error) {
	op := operationOf(ctx)
	watch := op.credential.Watch(ctx, op.meter, scope, orZero(includeReferences))
	op.ending = watch.Err
	return watch.Changes, nil
}

type skillFields struct{}

func (skillFields) Description(_ context.Context, e *catalog.Entry, maxLength *int) (string, error) {
	if maxLength == nil {
		return e.Description, nil
	}
	return skill.Shorten(e.Description, max(1, *maxLength)), nil
}

func (skillFields) NotFor(_ context.Context, e *catalog.Entry) (*string, error) {
	return nullable(e.NotFor), nil
}

func (skillFields) Slash(_ context.Context, e *catalog.Entry) (*string, error) {
	return nullable(e.Slash), nil
}

func (skillFields) Provenance(_ context.Context, e *catalog.Entry) (*catalog.Entry, error) {
	return e, nil
}
