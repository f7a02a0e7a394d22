package store

import (
	"fmt"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/predicate"

	"github.com/skillgraph/skillgraph/ent/token"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// TokenFilter selects tokens. A field that is not set selects all.
type TokenFilter struct {
	ID, User, CreatedBy string
	// After is the id of a token. Only newer ones are selected.
	After string
	Limit int
}

// Tokens returns those that a filter selects, oldest first.
func (r AccountReader) Tokens(f TokenFilter) ([]skill.Token, error) {
	query := r.ent.Token.Query()
	if f.ID != "" {
		query.Where(token.ID(f.ID))
	}
	if f.User != "" {
		query.Where(token.UserName(f.User))
	}
	if f.CreatedBy != "" {
		query.Where(token.CreatedBy(f.CreatedBy))
	}
	if f.After != "" {
		query.Where(tokensAfter(f.After))
	}
	if f.Limit > 0 {
		query.Limit(f.Limit)
	}
	rows, err := query.Order(token.ByCreatedAt(), token.ByID()).All(r.ctx)
	return convertAll(rows, toToken), err
}

// tokensAfter compares in the database, since SQLite orders times as the texts that were stored.
func tokensAfter(id string) predicate.Token {
	return predicate.Token(func(s *sql.Selector) {
		s.Where(sql.P(func(b *sql.Builder) {
			b.WriteString("(created_at, id) > (SELECT created_at, id FROM tokens WHERE id = ").Arg(id).WriteString(")")
		}))
	})
}

// AdminTokens returns the admins' tokens that were not revoked.
func (r AccountReader) AdminTokens() ([]skill.Token, error) {
	rows, err := r.ent.Token.Query().Where(token.Role(string(skill.Admin)), token.RevokedAtIsNil()).All(r.ctx)
	return convertAll(rows, toToken), err
}

// HasTokens reports whether a token was ever made.
func (r AccountReader) HasTokens() (bool, error) { return r.ent.Token.Query().Exist(r.ctx) }

// Token returns the token with an id.
func (r AccountReader) Token(id string) (*skill.Token, error) {
	if !skill.IsText(id) {
		return nil, nil
	}
	row, err := r.ent.Token.Get(r.ctx, id)
	return found(row, err, toToken)
}

// CountTokens counts those that were made for a user since a time.
func (r AccountReader) CountTokens(user string, since time.Time) (int, error) {
	return r.ent.Token.Query().Where(token.UserName(user), token.CreatedAtGT(since)).Count(r.ctx)
}

// CreateToken stores t as the actor's work, and sets its id.
func (tx AccountWriter) CreateToken(t *skill.Token) error {
	if _, err := tx.EnsureUser(t.User); err != nil {
		return err
	}
	t.ID = newID("tk")
	t.CreatedBy = tx.actor
	err := tx.ent.Token.Create().SetID(t.ID).SetHash(t.Hash).SetUserName(t.User).SetRole(string(t.Role)).
		SetCreatedAt(t.CreatedAt).SetNillableExpiresAt(t.ExpiresAt).SetLabel(t.Label).SetCreatedBy(t.CreatedBy).
		SetParentID(t.Parent).
		SetReadOnly(t.ReadOnly).SetOnlyCollection(t.Only).SetSSO(t.SSO).SetSelfMade(t.SelfMade).Exec(tx.ctx)
	if err != nil {
		return err
	}
	return tx.log(skill.KindToken, skill.Created, t.ID, t.User)
}

// RevokeToken revokes t as of now.
func (tx AccountWriter) RevokeToken(t *skill.Token) error {
	t.RevokedAt = new(tx.now)
	if err := tx.ent.Token.UpdateOneID(t.ID).SetRevokedAt(tx.now).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindToken, skill.Revoked, t.ID, t.User)
}

// SetTokenRole gives t another role.
func (tx AccountWriter) SetTokenRole(t *skill.Token, role skill.Role) error {
	t.Role = role
	if err := tx.ent.Token.UpdateOneID(t.ID).SetRole(string(role)).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindToken, skill.Updated, t.ID, t.User+": "+strings.ToLower(string(role)))
}

// NoteTokenUses stores when some tokens, by id, were last used. No snapshot holds that, so it is not logged.
func (tx AccountWriter) NoteTokenUses(uses map[string]time.Time) error {
	for id, at := range uses {
		earlier := token.Or(token.LastUsedAtIsNil(), token.LastUsedAtLT(at))
		if err := tx.ent.Token.Update().Where(token.ID(id), earlier).SetLastUsedAt(at).Exec(tx.ctx); err != nil {
			return err
		}
	}
	return nil
}

// DeleteTokensEndedBefore deletes those that had expired or were revoked by a time.
// The newest token always stays, since a server without any would take every local caller for its admin.
func (tx AccountWriter) DeleteTokensEndedBefore(t time.Time) error {
	newest, err := tx.ent.Token.Query().Order(token.ByCreatedAt(sql.OrderDesc())).FirstID(tx.ctx)
	if err != nil {
		return ent.MaskNotFound(err)
	}
	ended := token.Or(token.RevokedAtLT(t), token.ExpiresAtLT(t))
	deleted, err := tx.ent.Token.Delete().Where(ended, token.IDNEQ(newest)).Exec(tx.ctx)
	if err != nil || deleted == 0 {
		return err
	}
	return tx.log(skill.KindToken, skill.Deleted, "", fmt.Sprintf("ended tokens: %d", deleted))
}
