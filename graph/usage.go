package graph

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/audit"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Usage(ctx context.Context, days int, collection, ref *string, _ inUse) (*usage.Report, error) {
	return session(ctx).UsageReport(ctx, days, orZero(collection), orZero(ref))
}

func (query) SkillImpact(ctx context.Context, ref string, _ inUse) (*usage.Impact, error) {
	return session(ctx).Impact(ctx, ref)
}

func (query) SkillAudit(
	ctx context.Context, ref string, since *time.Time, first int, after *string, _ inUse,
) (*audit.Page, error) {
	return session(ctx).Receipts(ctx, ref, audit.Query{Since: orZero(since), First: first, After: orZero(after)})
}

func (query) FeaturedSkills(ctx context.Context, first int, _ inUse) ([]catalog.Entry, error) {
	entries, err := session(ctx).Featured(first)
	return values(entries), err
}

func (mutation) RecordUse(
	ctx context.Context, use skill.Use, events []skill.UseEvent, notePins bool, _ inUse,
) (int, error) {
	return session(ctx).Usage().Record(&use, events, notePins)
}

type usageFields struct{}

func (usageFields) Unused(ctx context.Context, u *usage.Report, first int, after *string) (*catalog.List, error) {
	return u.Unused(ctx, first, orZero(after))
}
