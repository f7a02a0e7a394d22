package store

import (
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/ent/token"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Tokens returns every token ever made for a user, or for anyone if that is empty, oldest first.
func (r *Reader) Tokens(user string) ([]skill.Token, error) {
	query := r.ent.Token.Query()
	if user != "" {
		query.Where(token.UserName(user))
	}
	rows, err := query.Order(token.ByCreatedAt(), token.ByID()).All(r.ctx)
	return convertAll(rows, toToken), err
}

// AdminTokens returns the admins' tokens that were not revoked.
func (r *Reader) AdminTokens() ([]skill.Token, error) {
	rows, err := r.ent.Token.Query().Where(token.Role(string(skill.Admin)), token.RevokedAtIsNil()).All(r.ctx)
	return convertAll(rows, toToken), err
}

// HasTokens reports whether a token was ever made.
func (r *Reader) HasTokens() (bool, error) { return r.ent.Token.Query().Exist(r.ctx) }

// Token returns the token with an id.
func (r *Reader) Token(id string) (*skill.Token, error) {
	if !skill.IsText(id) {
		return nil, nil
	}
	row, err := r.ent.Token.Get(r.ctx, id)
	return found(row, err, toToken)
}

// CountTokens counts those that were made for a user since a time.
func (r *Reader) CountTokens(user string, since time.Time) (int, error) {
	return r.ent.Token.Query().Where(token.UserName(user), token.CreatedAtGT(since)).Count(r.ctx)
}

// CreateToken stores t and sets its id.
func (tx *Tx) CreateToken(t *skill.Token) error {
	if _, err := tx.EnsureUser(t.User); err != nil {
		return err
	}
	t.ID = newID("tk")
	err := tx.ent.Token.Create().SetID(t.ID).SetHash(t.Hash).SetUserName(t.User).SetRole(string(t.Role)).
		SetCreatedAt(t.CreatedAt).SetNillableExpiresAt(t.ExpiresAt).
		SetReadOnly(t.ReadOnly).SetOnlyCollection(t.Only).SetSSO(t.SSO).SetSelfMade(t.SelfMade).Exec(tx.ctx)
	if err != nil {
		return err
	}
	return tx.log(skill.KindToken, skill.Created, t.ID, t.User)
}

// RevokeToken revokes t as of now.
func (tx *Tx) RevokeToken(t *skill.Token) error {
	t.RevokedAt = new(tx.now)
	if err := tx.ent.Token.UpdateOneID(t.ID).SetRevokedAt(tx.now).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindToken, skill.Revoked, t.ID, t.User)
}

// SetTokenRole gives t another role.
func (tx *Tx) SetTokenRole(t *skill.Token, role skill.Role) error {
	t.Role = role
	if err := tx.ent.Token.UpdateOneID(t.ID).SetRole(string(role)).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindToken, skill.Updated, t.ID, t.User+": "+strings.ToLower(string(role)))
}
