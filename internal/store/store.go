// Package store keeps the graph in SQLite or PostgreSQL: it opens, migrates,
// transacts, and follows the change log. No other package sees ent or SQL.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// queueTimeout is how long a write waits for its turn before it fails as UNAVAILABLE.
const queueTimeout = 8 * time.Second

// Store is an open database.
type Store struct {
	source source
	db     *sql.DB
	client *ent.Client
	// turn queues this process's writers, so that they do not hold connections while they wait.
	turn chan struct{}
}

// Open opens the SQLite file or postgres:// URL at location, and brings its schema up to date.
func Open(ctx context.Context, location string) (*Store, error) {
	src, err := parseSource(location)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, src); err != nil {
		return nil, fmt.Errorf("open %s: %w", src, err)
	}
	db, err := src.open(serving)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", src, err)
	}
	const connections = 8
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections / 2)
	client := ent.NewClient(ent.Driver(entsql.OpenDB(src.dialect, db)))
	return &Store{source: src, db: db, client: client, turn: make(chan struct{}, 1)}, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// String names the database, without its password.
func (s *Store) String() string { return s.source.String() }

// Reader reads one consistent state of the database.
type Reader struct {
	ctx context.Context
	ent *ent.Tx
}

// Read calls fn with a Reader.
func (s *Store) Read(ctx context.Context, fn func(*Reader) error) error {
	tx, err := s.client.BeginTx(ctx, s.source.readOptions())
	if err != nil {
		return classify(err)
	}
	defer rollback(tx)
	return classify(fn(&Reader{ctx: ctx, ent: tx}))
}

// Tx is a write in progress. It sees every write before it, and none runs beside it in any process.
type Tx struct {
	Reader
	actor    string
	now      time.Time
	position int64
}

// Write runs fn in one transaction on behalf of actor, and returns the position
// of the change log after it. When it returns without error, the write is durable.
func (s *Store) Write(ctx context.Context, actor string, fn func(*Tx) error) (int64, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-time.After(queueTimeout):
		return 0, skill.Errorf(skill.Unavailable, "the database is busy with other writes; nothing was saved, so try again")
	case <-ctx.Done():
		return 0, classify(ctx.Err())
	}
	position, err := s.write(ctx, actor, fn)
	return position, classify(err)
}

func (s *Store) write(ctx context.Context, actor string, fn func(*Tx) error) (int64, error) {
	entTx, err := s.client.Tx(ctx)
	if err != nil {
		return 0, err
	}
	defer rollback(entTx)
	if s.source.dialect == dialect.Postgres { // SQLite locked when the transaction began
		if _, err := entTx.ExecContext(ctx, lockForWriting); err != nil {
			return 0, err
		}
	}
	// PostgreSQL keeps microseconds, and a time must read back as it was written.
	tx := &Tx{Reader: Reader{ctx: ctx, ent: entTx}, actor: actor, now: time.Now().UTC().Truncate(time.Microsecond)}
	if tx.position, err = tx.Position(); err != nil {
		return 0, err
	}
	before := tx.position
	if err := fn(tx); err != nil {
		return 0, err
	}
	if s.source.dialect == dialect.Postgres && tx.position > before {
		if _, err := entTx.ExecContext(ctx, "NOTIFY "+channel); err != nil {
			return 0, err
		}
	}
	if err := entTx.Commit(); err != nil {
		return 0, errors.Join(errCommit, err)
	}
	return tx.position, nil
}

// Now is the time that the transaction's changes carry.
func (tx *Tx) Now() time.Time { return tx.now }

// rollback ends a transaction that was not committed. After a failure the connection is dropped, which ends it too.
func rollback(tx *ent.Tx) { _ = tx.Rollback() }
