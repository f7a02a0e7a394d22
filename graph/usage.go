package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Usage(ctx context.Context, days int, collection, ref *string, _ inUse) (*registry.Usage, error) {
	return session(ctx).Usage(ctx, days, orZero(collection), orZero(ref))
}

func (query) FeaturedSkills(ctx context.Context, first int, _ inUse) ([]catalog.Entry, error) {
	entries, err := session(ctx).Featured(first)
	return values(entries), err
}

func (mutation) RecordUse(ctx context.Context, use skill.Use, events []skill.UseEvent, notePins bool, _ inUse) (int, error) {
	return session(ctx).RecordUse(&use, events, notePins)
}

func (mutation) TeachSkill(ctx context.Context, id string, add, remove []string, propose bool, note *string) (*registry.Taught, error) {
	return session(ctx).Teach(ctx, id, skill.Lesson{Add: add, Remove: remove}, propose, orZero(note))
}

type usageFields struct{}

func (usageFields) Unused(_ context.Context, u *registry.Usage, first int, after *string) (*catalog.List, error) {
	return u.Unused(first, orZero(after))
}
