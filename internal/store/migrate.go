package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"entgo.io/ent/dialect"
	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

// migrate applies the migrations that the database lacks. Any number of processes may do so at once.
func migrate(ctx context.Context, src source) (err error) {
	db, err := src.open(migrating)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	provider, err := newProvider(src, db)
	if err != nil {
		return err
	}
	if src.dialect == dialect.SQLite {
		return migrateSQLite(ctx, db, provider)
	}
	lock, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Rollback() }() // releases the lock
	if _, err := lock.ExecContext(ctx, lockForMigrating); err != nil {
		return err
	}
	_, err = upgrade(ctx, provider)
	return err
}

// migrateSQLite needs no lock: a migration is one transaction, so a process
// that loses a race fails cleanly, and on its next try finds the work done.
func migrateSQLite(ctx context.Context, db *sql.DB, provider *goose.Provider) error {
	const tries = 6
	applied, err := upgrade(ctx, provider)
	for try := 1; err != nil && !errors.Is(err, errNewerSchema) && try < tries; try++ {
		select {
		case <-time.After(time.Duration(try) * 50 * time.Millisecond):
			applied, err = upgrade(ctx, provider)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err != nil || !applied {
		return err
	}
	var broken int
	if err := db.QueryRowContext(ctx, "SELECT count(*) FROM pragma_foreign_key_check").Scan(&broken); err != nil {
		return err
	}
	if broken > 0 {
		return fmt.Errorf("after migrating, %d rows refer to rows that are missing; restore a backup", broken)
	}
	return nil
}

var errNewerSchema = errors.New("a newer skillgraph wrote this database; upgrade this binary")

func upgrade(ctx context.Context, provider *goose.Provider) (applied bool, err error) {
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return false, err
	}
	if current > known {
		return false, fmt.Errorf("its schema is version %d and this binary knows up to %d: %w", current, known, errNewerSchema)
	}
	results, err := provider.Up(ctx)
	return len(results) > 0, err
}

func newProvider(src source, db *sql.DB) (*goose.Provider, error) {
	files, err := fs.Sub(migrations, src.migrationFolder())
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.Dialect(src.dialect), db, files, goose.WithTableName("schema_versions"))
}

func (s source) migrationFolder() string {
	if s.dialect == dialect.SQLite {
		return "migrations/sqlite"
	}
	return "migrations/postgres"
}
