package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) SkillHistory(ctx context.Context, ref string, first, before *int, _ inUse) (*registry.History, error) {
	return session(ctx).History(ctx, ref, or(first, 20), orZero(before))
}

func (query) SkillDiff(ctx context.Context, ref string, from, to *int, _ inUse) (string, error) {
	return session(ctx).Diff(ctx, ref, from, to)
}

func (query) SkillUpstreamDiff(ctx context.Context, ref string, _ inUse) (string, error) {
	return session(ctx).UpstreamDiff(ctx, ref)
}

func (query) Changes(ctx context.Context, first, before *int) ([]skill.Change, error) {
	return session(ctx).Changes(ctx, or(first, 100), int64(orZero(before)))
}

func (mutation) PurgeSkill(ctx context.Context, id string, revision *int, dryRun bool) (*registry.Purged, error) {
	return session(ctx).Purge(ctx, id, revision, dryRun)
}

type revisionFields struct{}

func (revisionFields) PurgedBy(_ context.Context, r *skill.Revision) (*string, error) {
	return nullable(r.PurgedBy), nil
}

func (revisionFields) Approver(_ context.Context, r *skill.Revision) (*string, error) {
	return nullable(r.Approver), nil
}
