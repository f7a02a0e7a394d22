// Package store keeps the graph in SQLite or PostgreSQL: it opens, migrates,
// transacts, and follows the change log. No other package sees ent or SQL.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// queueTimeout is how long a write waits for the lock before it fails as UNAVAILABLE.
	queueTimeout = 8 * time.Second

	maxConnections     = 8
	maxIdleConnections = maxConnections / 2
)

// Store is an open database.
type Store struct {
	source source
	db     *sql.DB
	client *ent.Client
	// writeLock is held by this process's one writer, so that the others do not hold connections while they wait.
	// All but urgent writes pass through queue first, so at most one of them is ahead of an urgent one.
	writeLock, queue chan struct{}
	// writeFailed is set when the database refuses a write for a lasting reason, and probeFailed when the last probe
	// found such a reason. Only a probe clears them.
	writeFailed, probeFailed atomic.Bool
}

// Open opens the SQLite file or postgres:// URL at location, and brings its schema up to date.
func Open(ctx context.Context, location string) (*Store, error) {
	src, err := parseSource(location)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, src, newestVersion); err != nil {
		return nil, src.openError(err)
	}
	db, err := src.open(serving)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", src, err)
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxIdleConnections)
	plain := entsql.OpenDB(src.dialect, db)
	var driver dialect.Driver = plain
	if src.dialect == dialect.SQLite { // a pooler in front of PostgreSQL may not allow prepared statements
		if driver, err = newPreparingDriver(src, plain); err != nil {
			return nil, errors.Join(fmt.Errorf("open %s: %w", src, err), db.Close())
		}
	}
	client := ent.NewClient(ent.Driver(driver))
	return &Store{
		source: src, db: db, client: client, writeLock: make(chan struct{}, 1), queue: make(chan struct{}, 1),
	}, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.client.Close() }

// String names the database, without its password.
func (s *Store) String() string { return s.source.String() }

// Read calls fn with a Reader.
func (s *Store) Read(ctx context.Context, fn func(*Reader) error) error {
	tx, err := s.client.BeginTx(ctx, s.source.readOptions())
	if err != nil {
		return classify(errors.Join(errBegin, err))
	}
	defer rollback(tx)
	return classify(fn(newReader(ctx, tx, s.source.dialect)))
}

// Write runs fn in one transaction on behalf of actor, and returns the mark
// of the change log after it. When it returns without error, the write is durable.
func (s *Store) Write(ctx context.Context, actor string, fn func(*Tx) error) (skill.Mark, error) {
	return s.writeHolding(ctx, actor, fn, s.queue, s.writeLock)
}

// WriteUrgently is Write ahead of the writes that are waiting.
func (s *Store) WriteUrgently(ctx context.Context, actor string, fn func(*Tx) error) (skill.Mark, error) {
	return s.writeHolding(ctx, actor, fn, s.writeLock)
}

func (s *Store) writeHolding(
	ctx context.Context, actor string, fn func(*Tx) error, locks ...chan struct{},
) (skill.Mark, error) {
	deadline := time.After(queueTimeout)
	for _, lock := range locks {
		select {
		case lock <- struct{}{}:
			defer func() { <-lock }()
		case <-deadline:
			return skill.Mark{}, skill.Errorf(skill.Unavailable,
				"the database is busy with other writes; nothing was saved, so try again")
		case <-ctx.Done():
			return skill.Mark{}, classify(ctx.Err())
		}
	}
	mark, err := s.write(ctx, actor, fn)
	s.noteWriteError(err)
	return mark, classify(err)
}

func (s *Store) write(ctx context.Context, actor string, fn func(*Tx) error) (skill.Mark, error) {
	entTx, err := s.client.Tx(ctx)
	if err != nil {
		return skill.Mark{}, errors.Join(errBegin, err)
	}
	defer rollback(entTx)
	if s.source.dialect == dialect.Postgres { // SQLite locked when the transaction began
		if _, err := entTx.ExecContext(ctx, lockForWriting); err != nil {
			return skill.Mark{}, err
		}
	}
	tx := newTx(ctx, entTx, s.source.dialect, actor)
	if tx.mark, err = tx.Mark(); err != nil {
		return skill.Mark{}, err
	}
	before := tx.mark
	if err := fn(tx); err != nil {
		return skill.Mark{}, err
	}
	if s.source.dialect == dialect.Postgres && tx.mark != before {
		if _, err := entTx.ExecContext(ctx, "NOTIFY "+channel); err != nil {
			return skill.Mark{}, err
		}
	}
	if err := entTx.Commit(); err != nil {
		return skill.Mark{}, errors.Join(errCommit, err)
	}
	if tx.purged && s.source.dialect == dialect.SQLite {
		// The write-ahead log still holds the erased pages. If a reader is in the way, later writes overwrite them.
		_, _ = s.db.ExecContext(context.WithoutCancel(ctx), "PRAGMA wal_checkpoint(TRUNCATE)")
	}
	return tx.mark, nil
}

// rollback ends a transaction that was not committed. After a failure the connection is dropped, which ends it too.
func rollback(tx *ent.Tx) { _ = tx.Rollback() }

// Get is Store.Read for a function that returns a value.
func Get[T any](ctx context.Context, from *Store, fn func(*Reader) (T, error)) (value T, err error) {
	err = from.Read(ctx, func(db *Reader) error {
		value, err = fn(db)
		return err
	})
	return value, err
}
