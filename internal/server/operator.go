package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillgraph/skillgraph/internal/server/account"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Operator works directly on the database at a location, whether or not servers are running on it.
type Operator string

// CreateToken makes a token, and the database if need be: this is how the first is made.
func (o Operator) CreateToken(
	ctx context.Context, request skill.TokenRequest,
) (token *skill.Token, secret string, err error) {
	err = o.with(ctx, func(accounts account.Accounts) error {
		token, secret, err = accounts.CreateToken(ctx, request)
		return err
	})
	return token, secret, err
}

// Tokens returns every stored token.
func (o Operator) Tokens(ctx context.Context) (tokens []skill.Token, err error) {
	err = o.withExisting(ctx, func(accounts account.Accounts) error {
		tokens, err = accounts.Tokens(ctx, 0, "")
		return err
	})
	return tokens, err
}

// RevokeToken ends a token, and counts its user's others that still work.
func (o Operator) RevokeToken(ctx context.Context, id string) (token *skill.Token, others int, err error) {
	err = o.withExisting(ctx, func(accounts account.Accounts) error {
		token, err = accounts.RevokeToken(ctx, id, true)
		if err == nil {
			others, err = accounts.Others(ctx, token)
		}
		return err
	})
	return token, others, err
}

// Users returns every user.
func (o Operator) Users(ctx context.Context) (users []skill.User, err error) {
	err = o.withExisting(ctx, func(accounts account.Accounts) error {
		users, err = accounts.Users(ctx)
		return err
	})
	return users, err
}

// UpdateUser changes a user.
func (o Operator) UpdateUser(ctx context.Context, name string, change skill.UserChange) (user *skill.User, err error) {
	err = o.withExisting(ctx, func(accounts account.Accounts) error {
		user, err = accounts.UpdateUser(ctx, name, change)
		return err
	})
	return user, err
}

// Leftovers returns what needs another person once a user is disabled.
func (o Operator) Leftovers(ctx context.Context, user string) (all []skill.Leftover, err error) {
	err = o.withExisting(ctx, func(accounts account.Accounts) error {
		all, err = accounts.Leftovers(ctx, user)
		return err
	})
	return all, err
}

// Backup copies everything, as of one moment, to a new SQLite file or an empty PostgreSQL database.
func (o Operator) Backup(ctx context.Context, destination string) (rows int, err error) {
	if err := o.checkExists(); err != nil {
		return 0, err
	}
	copyTo := func(location string) error {
		rows, err = store.Copy(ctx, string(o), location)
		return err
	}
	if store.IsPostgres(destination) {
		err = copyTo(destination)
	} else {
		err = createWhole(destination, copyTo)
	}
	return rows, err
}

// createWhole has fill make a file beside path, and gives it its name only if that succeeds.
func createWhole(path string, fill func(path string) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists; a backup never replaces a file, so choose a new name", path)
	}
	folder, err := os.MkdirTemp(filepath.Dir(path), ".skillgraph-backup-")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, "draft.db")
	if err := fill(draft); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func (o Operator) checkExists() error {
	if _, err := os.Stat(string(o)); errors.Is(err, fs.ErrNotExist) && !store.IsPostgres(string(o)) {
		return skill.Errorf(skill.NotFound, "there is no database at %s; name the server's with --db",
			skill.Quote(filepath.Base(string(o))))
	}
	return nil
}

func (o Operator) withExisting(ctx context.Context, fn func(account.Accounts) error) error {
	if err := o.checkExists(); err != nil {
		return err
	}
	return o.with(ctx, fn)
}

func (o Operator) with(ctx context.Context, fn func(account.Accounts) error) error {
	db, err := store.Open(ctx, string(o))
	if err != nil {
		return err
	}
	return errors.Join(fn(account.ForOperator(db)), db.Close())
}

// Recover puts a backup in the database's place.
func (o Operator) Recover(ctx context.Context, backup string) (*skill.Recovery, error) {
	if _, err := os.Stat(backup); err != nil && !store.IsPostgres(backup) {
		return nil, skill.Errorf(skill.NotFound, "the backup cannot be read: %v", err)
	}
	return store.Recover(ctx, backup, string(o))
}

// Find says where the database is, and whether a registry is there.
func (o Operator) Find(ctx context.Context) (where string, exists bool, err error) {
	return store.Find(ctx, string(o))
}
