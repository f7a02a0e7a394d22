package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Each of these mutations is one registry.Change.

func submit(ctx context.Context, change registry.Change) (*registry.Result, error) {
	return session(ctx).Submit(ctx, change)
}

func reviewOf(when model.ProposeWhen) access.Review {
	if when == model.ProposeWhenNever {
		return access.Never
	}
	return access.Review(when)
}

func (mutation) ChangeSkill(
	ctx context.Context, id string, markdown *string, files []model.FileChange,
	baseRevision, expectedRevision *int, when model.ProposeWhen, note *string,
) (*registry.Result, error) {
	edit := registry.Edit{Markdown: markdown}
	for _, f := range files {
		if f.Remove == (f.Data != nil) {
			return nil, skill.Errorf(skill.Invalid, "give the file %s either data or remove", skill.Quote(f.Path))
		}
		edit.Files = append(edit.Files, registry.FileEdit{
			Path: f.Path, Data: f.Data, Executable: f.Executable, Remove: f.Remove,
		})
	}
	return submit(ctx, registry.Change{
		ID: id, Action: skill.Updated, Edit: edit, Base: baseRevision, Expected: expectedRevision,
		Review: reviewOf(when), Note: orZero(note),
	})
}

func (mutation) CreateSkill(ctx context.Context, in skillInput) (*registry.Result, error) {
	layer, _ := in["layer"].(*skill.Layer)
	collection, _ := in["collection"].(*string)
	edit := registry.Edit{Fields: func(c *skill.Content) { *c = newContent(in) }}
	return submit(ctx, registry.Change{Action: skill.Created, Target: targetOf(orZero(layer), collection), Edit: edit})
}

func (mutation) UpdateSkill(ctx context.Context, id string, in skillInput, expected *int) (*registry.Result, error) {
	if isNull(in, "name") || isNull(in, "description") || isNull(in, "body") {
		return nil, skill.Errorf(skill.Invalid,
			"name, description and body cannot be null; leave a field out to keep it")
	}
	edit := registry.Edit{Fields: func(c *skill.Content) { applyInput(c, in) }}
	return submit(ctx, registry.Change{ID: id, Action: skill.Updated, Edit: edit, Expected: expected})
}

func (mutation) EditSkill(ctx context.Context, id, markdown string, expected *int) (*registry.Result, error) {
	edit := registry.Edit{Markdown: &markdown}
	return submit(ctx, registry.Change{ID: id, Action: skill.Updated, Edit: edit, Expected: expected})
}

func (mutation) ArchiveSkill(ctx context.Context, id string) (*registry.Result, error) {
	return submit(ctx, registry.Change{ID: id, Action: skill.Archived})
}

func (mutation) PruneSkill(ctx context.Context, id string) (*registry.Result, error) {
	return submit(ctx, registry.Change{ID: id, Action: skill.Pruned})
}

func (mutation) MoveSkill(ctx context.Context, id, collection string) (*registry.Result, error) {
	return submit(ctx, registry.Change{ID: id, Action: skill.Moved, Target: registry.Target{Collection: collection}})
}

func (mutation) UnarchiveSkill(ctx context.Context, id string) (*registry.Result, error) {
	return submit(ctx, registry.Change{ID: id, Action: skill.Unarchived})
}

func (mutation) DeleteSkill(ctx context.Context, id string, expected *int) (*registry.Result, error) {
	return submit(ctx, registry.Change{ID: id, Action: skill.Deleted, Expected: expected})
}

func (mutation) RestoreSkill(ctx context.Context, id string, revision int, expected *int) (*registry.Result, error) {
	return submit(ctx, registry.Change{ID: id, Action: skill.Restored, Revision: revision, Expected: expected})
}

func (mutation) ResetSkill(ctx context.Context, id string) (*registry.Result, error) {
	return submit(ctx, registry.Change{ID: id, Action: skill.Reset})
}

func (mutation) PromoteSkill(
	ctx context.Context, id string, force bool, collection *string, expectedRevision *int, keepFiles bool,
) (*registry.Result, error) {
	return session(ctx).Promote(ctx, id, registry.Promotion{
		Collection: orZero(collection), Force: force, ExpectedRevision: expectedRevision, KeepFiles: keepFiles,
	})
}
