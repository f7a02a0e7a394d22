package store

import (
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/token"
	"github.com/skillgraph/skillgraph/ent/user"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Users returns all, by name.
func (r AccountReader) Users() ([]skill.User, error) {
	rows, err := withLiveTokens(r.ent.User.Query()).All(r.ctx)
	users := convertAll(rows, toUser)
	slices.SortFunc(users, func(a, b skill.User) int { return strings.Compare(a.Name, b.Name) })
	return users, err
}

// User returns the one with a name.
func (r AccountReader) User(name string) (*skill.User, error) {
	if !skill.IsText(name) {
		return nil, nil
	}
	row, err := withLiveTokens(r.ent.User.Query().Where(user.ID(name))).Only(r.ctx)
	return found(row, err, toUser)
}

// HasUserLike reports whether a user has a name, in any case.
func (r AccountReader) HasUserLike(name string) (bool, error) {
	return r.ent.User.Query().Where(user.IDEqualFold(name)).Exist(r.ctx)
}

// UserOf returns the one whom an identity is linked to.
func (r AccountReader) UserOf(id skill.Identity) (*skill.User, error) {
	row, err := withLiveTokens(r.ent.User.Query().Where(user.Issuer(id.Issuer), user.Subject(id.Subject))).Only(r.ctx)
	return found(row, err, toUser)
}

func withLiveTokens(query *ent.UserQuery) *ent.UserQuery {
	return query.WithTokens(func(tokens *ent.TokenQuery) {
		unexpired := token.Or(token.ExpiresAtIsNil(), token.ExpiresAtGT(time.Now().UTC()))
		tokens.Where(token.RevokedAtIsNil(), unexpired).Order(token.ByCreatedAt(), token.ByID())
	})
}

func toUser(row *ent.User) skill.User {
	identity := skill.Identity{Issuer: row.Issuer, Subject: row.Subject}
	return skill.User{
		Name: row.ID, Disabled: row.Disabled, Identity: identity, FixedRole: skill.Role(row.FixedRole),
		Tokens: convertAll(row.Edges.Tokens, toToken),
	}
}

// EnsureUser returns the user with a name, who is made if there is none. Whatever gives them a right logs that.
func (tx AccountWriter) EnsureUser(name string) (*skill.User, error) {
	u, err := tx.User(name)
	if err != nil || u != nil {
		return u, err
	}
	return &skill.User{Name: name}, tx.ent.User.Create().SetID(name).Exec(tx.ctx)
}

// SaveUser stores a change to a stored user. note says in the log what it is.
func (tx AccountWriter) SaveUser(u *skill.User, note string) error {
	row := tx.ent.User.UpdateOneID(u.Name).SetDisabled(u.Disabled).SetFixedRole(string(u.FixedRole))
	if u.Identity == (skill.Identity{}) {
		row.ClearIssuer().ClearSubject()
	} else {
		row.SetIssuer(u.Identity.Issuer).SetSubject(u.Identity.Subject)
	}
	if err := row.Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindUser, skill.Updated, u.Name, u.Name+": "+note)
}
