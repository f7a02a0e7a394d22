package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Recalls(ctx context.Context) ([]skill.Recall, error) {
	return session(ctx).View().Recalls().All(), nil
}

func (query) RecallsVersion(ctx context.Context) (string, error) {
	return session(ctx).View().Recalls().Version(), nil
}

func (mutation) RecallSkill(
	ctx context.Context, id, reason string, revision *int, restore, dryRun bool,
) (*registry.Recalled, error) {
	return session(ctx).Recall(ctx, id,
		registry.RecallOptions{Reason: reason, Revision: revision, Restore: restore, DryRun: dryRun})
}

func (mutation) LiftRecall(
	ctx context.Context, id string, revision *int, when model.ProposeWhen, note *string,
) (*registry.Result, error) {
	return submit(ctx, registry.Change{
		ID: id, Action: skill.Lifted, Revision: orZero(revision), Review: reviewOf(when), Note: orZero(note),
	})
}

func (mutation) DeprecateSkill(
	ctx context.Context, id, reason string, successor *string, when model.ProposeWhen, note *string, _ inUse,
) (*registry.Result, error) {
	change := registry.Change{ID: id, Review: reviewOf(when), Note: orZero(note)}
	return session(ctx).Deprecate(ctx, change, &skill.Deprecation{Reason: reason, Successor: orZero(successor)})
}

func (mutation) LiftDeprecation(
	ctx context.Context, id string, when model.ProposeWhen, note *string,
) (*registry.Result, error) {
	return session(ctx).Deprecate(ctx, registry.Change{ID: id, Review: reviewOf(when), Note: orZero(note)}, nil)
}

func (skillFields) Required(ctx context.Context, e *catalog.Entry) (bool, error) {
	return isRequired(ctx, e.Location), nil
}

func isRequired(ctx context.Context, l skill.Location) bool {
	return l.Collection != "" && session(ctx).View().Collections().At(l).Required
}

type recallFields struct{}

func (recallFields) Collection(_ context.Context, r *skill.Recall) (*string, error) {
	return collectionName(r.Location), nil
}

func (recallFields) Required(ctx context.Context, r *skill.Recall) (bool, error) {
	return isRequired(ctx, r.Location), nil
}
