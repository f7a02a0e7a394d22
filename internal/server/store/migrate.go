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

// migrate brings a database up to a version. Any number of processes may do so at once: an upgrade is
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
// They are one step for goose, so that a failure leaves the database as the last release can open it.
func upgrade(ctx context.Context, src source, db *sql.DB, version int64) (from int64, err error) {
	step := goose.NewGoMigration(version,
		&goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error { return src.applyUpTo(ctx, tx, version) }},
		nil)
	provider, err := goose.NewProvider(goose.Dialect(src.dialect), db, nil, goose.WithTableName(versionTable),
		goose.WithGoMigrations(step))
	if err != nil {
		return 0, err
	}
	if from, err = provider.GetDBVersion(ctx); err != nil {
		return 0, err
	}
	if err := checkVersion(from); err != nil || from >= version {
		return from, err
	}
	_, err = provider.Up(ctx)
	if failed, ok := errors.AsType[*goose.PartialError](err); ok {
		err = fmt.Errorf("the upgrade failed, and changed nothing: %w", failed.Err)
	}
	return from, err
}

func checkVersion(version int64) error {
	if version > newestVersion {
		return fmt.Errorf("its schema is version %d and this binary knows up to %d: %w", version, newestVersion,
			errNewerSchema)
	}
	return nil
}

func (s source) applyUpTo(ctx context.Context, tx *sql.Tx, version int64) error {
	if s.dialect == dialect.Postgres { // SQLite locked when the transaction began
		if _, err := tx.ExecContext(ctx, lockForMigrating); err != nil {
			return err
		}
	}
	from, err := schemaVersion(ctx, tx)
	if err != nil {
		return err
	} else if from >= version {
		return errors.New("another process has applied it")
	}
	names, _ := fs.Glob(migrations, s.migrationFolder()+"/*.sql") // the pattern is valid
	for next := from + 1; next <= version; next++ {
		if err := applyMigration(ctx, tx, names[next-1], conversions[next]); err != nil {
			return fmt.Errorf("migration %d: %w", next, err)
		}
	}
	if s.dialect == dialect.SQLite {
		return checkForeignKeys(ctx, tx)
	}
	return nil
}

func applyMigration(ctx context.Context, tx *sql.Tx, name string, convert func(context.Context, *sql.Tx) error) error {
	script, _ := migrations.ReadFile(name) // it is embedded
	before, after, converts := strings.Cut(strings.ReplaceAll(string(script), "\r\n", "\n"), conversionLine)
	if _, err := tx.ExecContext(ctx, before); err != nil || !converts {
		return err
	}
	if err := convert(ctx, tx); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, after)
	return err
}

// checkForeignKeys makes up for the checks that are off while SQLite migrates.
func checkForeignKeys(ctx context.Context, tx *sql.Tx) error {
	var broken int
	if err := tx.QueryRowContext(ctx, "SELECT count(*) FROM pragma_foreign_key_check").Scan(&broken); err != nil {
		return err
	}
	if broken > 0 {
		return fmt.Errorf("%d rows refer to rows that are missing, so the database was left as it is; restore a backup",
			broken)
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
