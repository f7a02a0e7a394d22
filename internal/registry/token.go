package registry

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/store"
)

// Tokens manages tokens, for an admin's session or for whoever can open the database.
type Tokens struct {
	write func(context.Context, func(*store.Tx) error) error
	list  func(context.Context) ([]skill.Token, error)
}

// Tokens returns the management of tokens, which only an admin can use.
func (s *Session) Tokens() Tokens {
	return Tokens{
		write: s.writeTokens,
		list: func(context.Context) ([]skill.Token, error) {
			if err := s.require(skill.Admin); err != nil {
				return nil, err
			}
			return s.registry.tokens.Load().all(), nil
		},
	}
}

// OperatorTokens manages tokens directly in a database. Servers on it notice by themselves.
func OperatorTokens(db *store.Store) Tokens {
	return Tokens{
		write: func(ctx context.Context, fn func(*store.Tx) error) error {
			_, err := db.WriteUrgently(ctx, skill.Operator, fn)
			return err
		},
		list: func(ctx context.Context) ([]skill.Token, error) { return read(ctx, db, (*store.Reader).Tokens) },
	}
}

// Create makes a token and returns its secret, which is stored only as a hash and so can never be shown again.
func (t Tokens) Create(ctx context.Context, user string, role skill.Role, expiresAt *time.Time) (*skill.Token, string, error) {
	secret := "sgt_" + rand.Text()
	token := &skill.Token{User: user, Role: role, Hash: hashSecret(secret)}
	if expiresAt != nil {
		token.ExpiresAt = new(expiresAt.UTC().Truncate(time.Microsecond))
	}
	err := t.write(ctx, func(tx *store.Tx) error {
		token.CreatedAt = tx.Now()
		if err := token.Validate(); err != nil {
			return err
		}
		return tx.CreateToken(token)
	})
	if err != nil {
		return nil, "", err
	}
	return token, secret, nil
}

// List returns every token ever made, oldest first.
func (t Tokens) List(ctx context.Context) ([]skill.Token, error) { return t.list(ctx) }

// Revoke ends a token, and closes the websockets that it opened.
func (t Tokens) Revoke(ctx context.Context, id string) (token *skill.Token, err error) {
	err = t.write(ctx, func(tx *store.Tx) error {
		switch token, err = tx.Token(id); {
		case err != nil:
			return err
		case token == nil: // the id is not quoted: it may be a secret, pasted by mistake
			return skill.Errorf(skill.NotFound, "no token has that id; `skillgraph token list` shows the ids")
		case token.RevokedAt != nil:
			return nil
		}
		return tx.RevokeToken(token)
	})
	return token, err
}

// hashSecret needs no salt or stretching: a secret is 128 random bits.
func hashSecret(secret string) string { return skill.Digest([]byte(secret)) }
