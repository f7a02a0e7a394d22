// Package account holds the use cases of people and their credentials: tokens, users, sign-in and webhooks.
package account

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Accounts manages tokens and users, for a session or for whoever can open the database.
// An admin manages everyone's. Anyone else manages their own tokens.
type Accounts struct {
	caller access.Caller
	// issuer is that of the server's sign-in provider; empty if there is none, or no server.
	issuer string
	write  func(context.Context, func(*store.Tx) error) error
	read   func(context.Context, func(*store.Reader) error) error
	// flushUses stores the uses of tokens that this process has seen, so that a list shows them.
	flushUses func(context.Context)
}

// For returns what a session's caller may manage. issuer is that of the server's sign-in provider, or empty.
func For(s *replica.Session, issuer string) Accounts {
	return Accounts{
		caller: s.Caller, issuer: issuer, write: s.WriteAccounts, flushUses: s.Replica().FlushTokenUses,
		read: func(ctx context.Context, fn func(*store.Reader) error) error {
			_, err := replica.Read(ctx, s, func(db *store.Reader) (bool, error) { return true, fn(db) })
			return err
		},
	}
}

func get[T any](ctx context.Context, a Accounts, fn func(*store.Reader) (T, error)) (value T, err error) {
	err = a.read(ctx, func(db *store.Reader) error {
		value, err = fn(db)
		return err
	})
	return value, err
}

// visibleCollection returns a live one. One that the caller may not see is as if it did not exist.
func (a Accounts) visibleCollection(tx *store.Tx, name string) (*skill.Collection, error) {
	c, err := tx.Collections.Named(catalog.SlugOf(name))
	if err == nil && (c == nil || !c.VisibleTo(a.caller.Viewer())) {
		return nil, skill.RemedyList.Of("collection").Errorf(skill.NotFound, "no collection is named %s",
			skill.Quote(name))
	}
	return c, err
}

// ForOperator manages tokens and users directly in a database. Servers on it notice by themselves.
func ForOperator(db *store.Store) Accounts {
	return Accounts{
		caller: access.Caller{User: skill.Operator, Role: skill.Admin}, read: db.Read,
		flushUses: func(context.Context) {},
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
			return skill.RemedyForce.Errorf(skill.Conflict,
				"that would leave no admin with a token that works; make another admin's token first, or force it")
		case skill.HasAdmin(before, tomorrow) && !skill.HasAdmin(after, tomorrow):
			return skill.RemedyForce.Errorf(skill.Conflict,
				"that would leave no admin with a token that lasts a day; make one that does first, or force it")
		}
		return nil
	})
}
