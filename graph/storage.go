package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Storage(ctx context.Context) (*registry.Storage, error) {
	return session(ctx).Storage(ctx)
}

func (mutation) PurgeUser(ctx context.Context, user string, dryRun bool) (*skill.Storage, error) {
	return pointer(session(ctx).PurgeUser(ctx, user, dryRun))
}
