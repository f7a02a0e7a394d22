package registry

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// These name the changes that the tests make most.

func (s *Session) create(ctx context.Context, target Target, content skill.Content) (*Result, error) {
	edit := Edit{Fields: func(c *skill.Content) { *c = content }}
	return s.Submit(ctx, Change{Action: skill.Created, Target: target, Edit: edit})
}

func (s *Session) update(ctx context.Context, id string, expected *int, set func(*skill.Content)) (*Result, error) {
	return s.Submit(ctx, Change{ID: id, Action: skill.Updated, Edit: Edit{Fields: set}, Expected: expected})
}

func (s *Session) edit(ctx context.Context, id string, expected *int, markdown string) (*Result, error) {
	return s.Submit(ctx, Change{ID: id, Action: skill.Updated, Edit: Edit{Markdown: &markdown}, Expected: expected})
}

func (s *Session) restore(ctx context.Context, id string, revision int, expected *int) (*Result, error) {
	return s.Submit(ctx, Change{ID: id, Action: skill.Restored, Revision: revision, Expected: expected})
}

func (s *Session) remove(ctx context.Context, id string, expected *int) (*Result, error) {
	return s.Submit(ctx, Change{ID: id, Action: skill.Deleted, Expected: expected})
}

func (s *Session) do(ctx context.Context, action skill.Action, id string) (*Result, error) {
	return s.Submit(ctx, Change{ID: id, Action: action})
}

func (s *Session) define(ctx context.Context, change DefinitionChange) (*Redefined, error) {
	return s.Definitions().Submit(ctx, change, access.Never, "")
}
