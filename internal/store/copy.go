package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"entgo.io/ent/dialect/sql/schema"
	"entgo.io/ent/schema/field"

	entmigrate "github.com/skillgraph/skillgraph/ent/migrate"
)

// CopyTo copies every row, as of one moment, into an empty database of either
// engine. Writers may go on meanwhile. The copy is one transaction: whole or absent.
func (s *Store) CopyTo(ctx context.Context, target *Store) (rows int, err error) {
	from, err := s.db.BeginTx(ctx, s.source.readOptions())
	if err != nil {
		return 0, err
	}
	defer func() { _ = from.Rollback() }() // it only read
	_, err = target.write(ctx, "", func(to *Tx) error {
		if to.position > 0 {
			return fmt.Errorf("%s already holds a registry; copy into an empty database, before any server starts on it", target)
		}
		for _, table := range parentsFirst(entmigrate.Tables) {
			copied, err := copyTable(ctx, table, from, to, target.source.dialect)
			if err != nil {
				return fmt.Errorf("copy table %s: %w", table.Name, err)
			}
			rows += copied
		}
		return nil
	})
	return rows, err
}

// parentsFirst orders tables for their foreign keys, which go only one level deep.
func parentsFirst(tables []*schema.Table) []*schema.Table {
	return slices.SortedStableFunc(slices.Values(tables), func(a, b *schema.Table) int {
		return len(a.ForeignKeys) - len(b.ForeignKeys)
	})
}

func copyTable(ctx context.Context, table *schema.Table, from *sql.Tx, to *Tx, toDialect string) (copied int, err error) {
	var names []string
	var values []any
	for _, column := range table.Columns {
		names, values = append(names, column.Name), append(values, holderFor(column))
	}
	query, _ := entsql.Dialect(dialect.Postgres).Select(names...).From(entsql.Table(table.Name)).Query() // SQLite reads its quoting too
	insert, _ := entsql.Dialect(toDialect).Insert(table.Name).Columns(names...).Values(values...).Query()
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
		if _, err := to.ent.ExecContext(ctx, insert, values...); err != nil {
			return 0, err
		}
	}
	return copied, rows.Err()
}

// holderFor returns something that both drivers can scan a column into and write it from.
func holderFor(column *schema.Column) any {
	switch column.Type {
	case field.TypeBool:
		return new(bool)
	case field.TypeInt, field.TypeInt64:
		return new(int64)
	case field.TypeTime:
		return new(sql.NullTime)
	case field.TypeBytes:
		return new([]byte)
	default:
		return new(sql.NullString)
	}
}
