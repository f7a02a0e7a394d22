package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Usage(ctx context.Context, days int, collection, ref *string, _ inUse) (*usage.Report, error) {
	return session(ctx).Usage().Report(ctx, days, orZero(collection), orZero(ref))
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

func (usageFields) Unused(_ context.Context, u *usage.Report, first int, after *string) (*catalog.List, error) {
	return u.Unused(first, orZero(after))
}
