package graph

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Viewer(ctx context.Context) (*model.Viewer, error) {
	caller := session(ctx).Caller
	return &model.Viewer{User: nullable(caller.User), Role: nullable(caller.Role)}, nil
}

func (query) Status(ctx context.Context) (*registry.Status, error) { return session(ctx).Status(), nil }

func (query) Tokens(ctx context.Context) ([]skill.Token, error) {
	return session(ctx).Tokens().List(ctx)
}

func (mutation) CreateToken(ctx context.Context, user string, role skill.Role, expiresAt *time.Time) (*model.TokenPayload, error) {
	token, secret, err := session(ctx).Tokens().Create(ctx, user, role, expiresAt)
	return &model.TokenPayload{Token: token, Secret: secret}, err
}

func (mutation) RevokeToken(ctx context.Context, id string) (*skill.Token, error) {
	return session(ctx).Tokens().Revoke(ctx, id)
}
