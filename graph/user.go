package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Users(ctx context.Context) ([]skill.User, error) {
	return session(ctx).Accounts().Users(ctx)
}

func (query) Leftovers(ctx context.Context, user string) ([]skill.Leftover, error) {
	return session(ctx).Accounts().Leftovers(ctx, user)
}

func (mutation) UpdateUser(ctx context.Context, name string, in model.UserInput, force bool) (*skill.User, error) {
	change := skill.UserChange{
		Disabled: in.Disabled, Role: in.Role, RoleFromGroups: orZero(in.RoleFromGroups), Force: force,
	}
	if in.Subject != nil {
		change.Link = &skill.Identity{Issuer: orZero(in.Issuer), Subject: *in.Subject}
	} else if in.Issuer != nil {
		return nil, skill.Errorf(skill.Invalid, "an issuer needs a subject")
	}
	return session(ctx).Accounts().UpdateUser(ctx, name, change)
}

type userFields struct{}

func (userFields) Role(_ context.Context, u *skill.User) (*skill.Role, error) {
	return nullable(u.Role()), nil
}

func (userFields) Identity(_ context.Context, u *skill.User) (*skill.Identity, error) {
	return nullable(u.Identity), nil
}

func (userFields) FixedRole(_ context.Context, u *skill.User) (*skill.Role, error) {
	return nullable(u.FixedRole), nil
}
