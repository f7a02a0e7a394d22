package registry

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Accounts manages tokens and users, for a session or for whoever can open the database.
// An admin manages everyone's. Anyone else manages their own tokens.
type Accounts struct {
	caller Caller
	// issuer is that of the server's sign-in provider; empty if there is none, or no server.
	issuer string
	write  func(context.Context, func(*store.Tx) error) error
	read   func(context.Context, func(*store.Reader) error) error
	// flushUses stores the uses of tokens that this process has seen, so that a list shows them.
	flushUses func(context.Context)
}

// Accounts returns what the caller may manage.
func (s *Session) Accounts() Accounts {
	return Accounts{
		caller: s.Caller, issuer: s.registry.options.Issuer, write: s.writeAccounts, flushUses: s.registry.flushTokenUses,
		read: func(ctx context.Context, fn func(*store.Reader) error) error {
			_, err := readFor(ctx, s, func(db *store.Reader) (bool, error) { return true, fn(db) })
			return err
		},
	}
}

// OperatorAccounts manages tokens and users directly in a database. Servers on it notice by themselves.
func OperatorAccounts(db *store.Store) Accounts {
	return Accounts{
		caller: Caller{User: skill.Operator, Role: skill.Admin}, read: db.Read, flushUses: func(context.Context) {},
		write: func(ctx context.Context, fn func(*store.Tx) error) error {
			_, err := db.WriteUrgently(ctx, skill.Operator, fn)
			return err
		},
	}
}

// keepingAdmin is write, but without force it fails if fn leaves no admin's token working, now or by tomorrow.
// Whoever can open the database can always make another.
func (a Accounts) keepingAdmin(ctx context.Context, force bool, fn func(*store.Tx) error) error {
	if force || a.caller.User == skill.Operator || a.caller.TokenID == "" || !a.caller.IsAdmin() {
		return a.write(ctx, fn)
	}
	return a.write(ctx, func(tx *store.Tx) error {
		before, err := tx.Accounts.AdminTokens()
		if err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return err
		}
		after, err := tx.Accounts.AdminTokens()
		tomorrow := tx.Now().Add(24 * time.Hour)
		switch {
		case err != nil:
			return err
		case !skill.HasAdmin(after, tx.Now()):
			return skill.Errorf(skill.Conflict, "that would leave no admin with a token that works; make another admin's token first, or add --force")
		case skill.HasAdmin(before, tomorrow) && !skill.HasAdmin(after, tomorrow):
			return skill.Errorf(skill.Conflict, "that would leave no admin with a token that lasts a day; make one that does first, or add --force")
		}
		return nil
	})
}
