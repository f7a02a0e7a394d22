package graph

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Viewer(ctx context.Context) (*model.Viewer, error) {
	caller := session(ctx).Caller
	return &model.Viewer{User: nullable(caller.User), Role: nullable(caller.Role)}, nil
}

func (query) Status(ctx context.Context) (*registry.Status, error) { return session(ctx).Status(), nil }

func (query) Tokens(ctx context.Context, first *int, after *string) ([]skill.Token, error) {
	if first != nil && *first == 0 {
		return nil, nil
	}
	return session(ctx).Accounts().Tokens(ctx, orZero(first), orZero(after))
}

func (mutation) CreateToken(
	ctx context.Context, user string, role skill.Role, expiresAt *time.Time, readOnly bool, collection, label *string,
) (*model.TokenPayload, error) {
	request := skill.TokenRequest{
		User: user, Role: role, ExpiresAt: expiresAt, ReadOnly: readOnly, Collection: orZero(collection),
		Label: orZero(label),
	}
	token, secret, err := session(ctx).Accounts().CreateToken(ctx, request)
	return &model.TokenPayload{Token: token, Secret: secret}, err
}

func (mutation) RevokeToken(ctx context.Context, id string, force bool) (*skill.Token, error) {
	return session(ctx).Accounts().RevokeToken(ctx, id, force)
}

type tokenFields struct{}

func (tokenFields) Collection(_ context.Context, t *skill.Token) (*string, error) {
	return nullable(t.OnlyCollection()), nil
}

func (tokenFields) Others(ctx context.Context, t *skill.Token) (int, error) {
	return session(ctx).Accounts().Others(ctx, t)
}
