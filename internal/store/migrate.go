package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

const (
	versionTable = "schema_versions"
	// conversionLine marks the place in a migration's SQL where its function in conversions runs.
	conversionLine = "-- Convert the rows.\n"
)

// conversions holds, by version, the part of a migration that SQL cannot do.
var conversions = map[int64]func(context.Context, *sql.Tx) error{2: convertToContents}

// newestVersion is the schema that this binary reads and writes.
var newestVersion = func() int64 {
	files, _ := migrations.ReadDir("migrations/sqlite") // it is embedded
	return int64(len(files))
}()

var errNewerSchema = errors.New("a newer skillgraph wrote this database; upgrade this binary")

// migrate brings a database up to a version. Any number of processes may do so at once: a migration is
// one transaction on one connection, so one that loses a race fails cleanly, and on its next try finds the work done.
func migrate(ctx context.Context, src source, version int64) (err error) {
	db, err := src.open(migrating)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.PingContext(ctx); err != nil && src.dialect == dialect.Postgres {
		return err
	}
	const tries = 8
	for try := 1; ; try++ {
		from, err := upgrade(ctx, src, db, version)
		switch {
		case err == nil && 0 < from && from < version && src.dialect == dialect.SQLite:
			// Free pages hold text that earlier releases deleted, which a purge could not reach.
			_, _ = db.ExecContext(ctx, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)") // the database is whole without it
			return nil
		case err == nil || errors.Is(err, errNewerSchema) || isFull(err) || try == tries:
			return err
		}
		select {
		case <-time.After(time.Duration(try) * 50 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// upgrade applies the migrations that db lacks, and returns the version that it had.
func upgrade(ctx context.Context, src source, db *sql.DB, version int64) (from int64, err error) {
	steps, err := loadMigrations(src)
	if err != nil {
		return 0, err
	}
	provider, err := goose.NewProvider(goose.Dialect(src.dialect), db, nil, goose.WithTableName(versionTable), goose.WithGoMigrations(steps...))
	if err != nil {
		return 0, err
	}
	if from, err = provider.GetDBVersion(ctx); err != nil {
		return 0, err
	}
	if err := checkVersion(from); err != nil {
		return 0, err
	}
	_, err = provider.UpTo(ctx, version)
	return from, err
}

func checkVersion(version int64) error {
	if version > newestVersion {
		return fmt.Errorf("its schema is version %d and this binary knows up to %d: %w", version, newestVersion, errNewerSchema)
	}
	return nil
}

func loadMigrations(src source) (steps []*goose.Migration, err error) {
	names, err := fs.Glob(migrations, src.migrationFolder()+"/*.sql")
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		script, err := migrations.ReadFile(name)
		if err != nil {
			return nil, err
		}
		m := migration{dialect: src.dialect, version: int64(i + 1), script: string(script)}
		steps = append(steps, goose.NewGoMigration(m.version, &goose.GoFunc{RunTx: m.apply}, nil))
	}
	return steps, nil
}

type migration struct {
	dialect string
	version int64
	script  string
}

func (m migration) apply(ctx context.Context, tx *sql.Tx) error {
	if m.dialect == dialect.Postgres { // SQLite locked when the transaction began
		if _, err := tx.ExecContext(ctx, lockForMigrating); err != nil {
			return err
		}
	}
	if version, err := schemaVersion(ctx, tx); err != nil {
		return err
	} else if version >= m.version {
		return errors.New("another process has applied it")
	}
	before, after, converts := strings.Cut(strings.ReplaceAll(m.script, "\r\n", "\n"), conversionLine)
	if _, err := tx.ExecContext(ctx, before); err != nil {
		return err
	}
	if converts {
		if err := conversions[m.version](ctx, tx); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, after); err != nil {
			return err
		}
	}
	if m.dialect == dialect.SQLite {
		return checkForeignKeys(ctx, tx)
	}
	return nil
}

// checkForeignKeys makes up for the checks that are off while SQLite migrates.
func checkForeignKeys(ctx context.Context, tx *sql.Tx) error {
	var broken int
	if err := tx.QueryRowContext(ctx, "SELECT count(*) FROM pragma_foreign_key_check").Scan(&broken); err != nil {
		return err
	}
	if broken > 0 {
		return fmt.Errorf("%d rows refer to rows that are missing, so the database was left as it is; restore a backup", broken)
	}
	return nil
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func schemaVersion(ctx context.Context, db querier) (int64, error) {
	rows, err := db.QueryContext(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versionTable)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	return entsql.ScanInt64(rows)
}

func (s source) migrationFolder() string {
	if s.dialect == dialect.SQLite {
		return "migrations/sqlite"
	}
	return "migrations/postgres"
}
