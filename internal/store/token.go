package store

import (
	"github.com/skillgraph/skillgraph/ent/token"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Tokens returns every token ever made, oldest first.
func (r *Reader) Tokens() ([]skill.Token, error) {
	rows, err := r.ent.Token.Query().Order(token.ByCreatedAt(), token.ByID()).All(r.ctx)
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

// CreateToken stores t and sets its id.
func (tx *Tx) CreateToken(t *skill.Token) error {
	t.ID = newID("tk")
	err := tx.ent.Token.Create().SetID(t.ID).SetHash(t.Hash).SetUserName(t.User).SetRole(string(t.Role)).
		SetCreatedAt(t.CreatedAt).SetNillableExpiresAt(t.ExpiresAt).Exec(tx.ctx)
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
