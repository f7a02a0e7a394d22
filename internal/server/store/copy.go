package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Copy copies every row, as of one moment, into an empty database of either engine. Writers may go on meanwhile.
// The copy is one transaction: whole or absent. It has its source's schema, and neither is upgraded,
// so a backup taken before an upgrade suits the release that made the database.
func Copy(ctx context.Context, from, to string) (rows int, err error) {
	src, err := parseSource(from)
	if err != nil {
		return 0, err
	}
	target, err := parseSource(to)
	if err != nil {
		return 0, err
	}
	err = src.transact(ctx, src.readOptions(), func(reading *sql.Tx) error {
		version, err := src.versionIn(ctx, reading)
		if err != nil {
			return err
		}
		rows, err = copyRows(ctx, reading, target, version)
		return err
	})
	if err == nil && rows == 0 || errors.Is(err, errNoRegistry) {
		return 0, skill.Errorf(skill.NotFound,
			"%s holds no registry, so there is nothing to copy; name the server's database with --db", src)
	}
	return rows, err
}

var errNoRegistry = errors.New("no registry")

// versionIn returns the schema's version, without making the table that records it.
func (s source) versionIn(ctx context.Context, tx *sql.Tx) (int64, error) {
	query := "SELECT to_regclass($1) IS NOT NULL"
	if s.dialect == dialect.SQLite {
		query = "SELECT count(*) > 0 FROM sqlite_schema WHERE name = $1"
	}
	var exists bool
	if err := tx.QueryRowContext(ctx, query, versionTable).Scan(&exists); err != nil {
		return 0, fmt.Errorf("read %s: %w", s, err)
	} else if !exists {
		return 0, errNoRegistry
	}
	version, err := schemaVersion(ctx, tx)
	switch {
	case err != nil:
		return 0, err
	case version == 0:
		return 0, errNoRegistry
	}
	return version, checkVersion(version)
}

// transact runs fn in a transaction on a connection of its own, whatever the schema.
func (s source) transact(ctx context.Context, options *sql.TxOptions, fn func(*sql.Tx) error) (err error) {
	db, err := s.open(copying)
	if err != nil {
		return fmt.Errorf("open %s: %w", s, err)
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return s.openError(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func copyRows(ctx context.Context, from *sql.Tx, target source, version int64) (rows int, err error) {
	tables, err := tablesAt(ctx, version)
	if err != nil {
		return 0, err
	}
	if err := target.prepareForCopy(ctx, version); err != nil {
		return 0, err
	}
	err = target.transact(ctx, nil, func(to *sql.Tx) error {
		if target.dialect == dialect.Postgres {
			if _, err := to.ExecContext(ctx, lockForWriting); err != nil {
				return err
			}
		}
		if err := target.checkEmpty(ctx, to, tables); err != nil {
			return err
		}
		rows, err = copyTables(ctx, tables, from, to)
		return err
	})
	return rows, err
}

func copyTables(ctx context.Context, tables []table, from, to *sql.Tx) (rows int, _ error) {
	for _, t := range tables {
		copied, err := t.copy(ctx, from, to)
		if err != nil {
			return 0, fmt.Errorf("copy table %s: %w", t.name, err)
		}
		rows += copied
	}
	return rows, nil
}

// prepareForCopy gives a database the tables of a version, unless it has those of another.
func (s source) prepareForCopy(ctx context.Context, version int64) error {
	err := s.transact(ctx, s.readOptions(), func(tx *sql.Tx) error {
		has, err := s.versionIn(ctx, tx)
		if err == nil && has != version {
			return s.errTaken()
		}
		return err
	})
	if errors.Is(err, errNoRegistry) {
		return migrate(ctx, s, version)
	}
	return err
}

func (s source) checkEmpty(ctx context.Context, tx *sql.Tx, tables []table) error {
	for _, t := range tables {
		var taken bool
		if err := tx.QueryRowContext(ctx,
			fmt.Sprintf("SELECT EXISTS (SELECT 1 FROM %q)", t.name)).Scan(&taken); err != nil {
			return err
		} else if taken {
			return s.errTaken()
		}
	}
	return nil
}

func (s source) errTaken() error {
	return fmt.Errorf("%s already holds a registry; copy into an empty database, before any server starts on it", s)
}

func (t table) copy(ctx context.Context, from, to *sql.Tx) (copied int, err error) {
	var names []string
	var values []any
	for _, c := range t.columns {
		names = append(names, c.name)
		values = append(values, c.holder())
	}
	builder := entsql.Dialect(dialect.Postgres) // SQLite reads its quoting and its parameters too
	query, _ := builder.Select(names...).From(entsql.Table(t.name)).Query()
	insert, _ := builder.Insert(t.name).Columns(names...).Values(values...).Query()
	rows, err := from.QueryContext(ctx, query)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for ; rows.Next(); copied++ {
		if err := rows.Scan(values...); err != nil {
			return 0, err
		}
		for _, value := range values {
			switch v := value.(type) {
			case *sql.NullTime:
				v.Time = v.Time.UTC() // SQLite orders times as text
			case *[]byte:
				if *v == nil { // an empty file, which must not become NULL
					*v = []byte{}
				}
			}
		}
		if _, err := to.ExecContext(ctx, insert, values...); err != nil {
			return 0, err
		}
	}
	return copied, rows.Err()
}
