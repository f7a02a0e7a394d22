package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"entgo.io/ent/dialect"
)

// A table is what a copy needs to know of one.
type table struct {
	name    string
	columns []column
	// parents are the tables that its foreign keys point at.
	parents []string
}

// A column's kind is its type in SQLite.
type column struct{ name, kind string }

// holder returns something that both drivers can scan the column into and write it from.
func (c column) holder() any {
	switch strings.ToLower(c.kind) {
	case "bool":
		return new(sql.NullBool)
	case "integer":
		return new(sql.NullInt64)
	case "datetime":
		return new(sql.NullTime)
	case "blob":
		return new([]byte)
	default:
		return new(sql.NullString)
	}
}

// tablesAt describes the tables of a version, parents first, by migrating a database in memory.
func tablesAt(ctx context.Context, version int64) (tables []table, err error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	if _, err := upgrade(ctx, source{dialect: dialect.SQLite}, db, version); err != nil {
		return nil, err
	}
	tables, err = selectAll(ctx, db, func(t *table) []any { return []any{&t.name} },
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ($1, 'sqlite_sequence')`, versionTable)
	if err != nil {
		return nil, err
	}
	for i := range tables {
		t := &tables[i]
		t.columns, err = selectAll(ctx, db, func(c *column) []any { return []any{&c.name, &c.kind} },
			`SELECT name, type FROM pragma_table_info($1)`, t.name)
		if err != nil {
			return nil, err
		}
		t.parents, err = selectAll(ctx, db, func(name *string) []any { return []any{name} },
			`SELECT "table" FROM pragma_foreign_key_list($1)`, t.name)
		if err != nil {
			return nil, err
		}
	}
	return parentsFirst(tables)
}

// parentsFirst puts each table after all that it points at, however deep that goes.
func parentsFirst(tables []table) (ordered []table, err error) {
	placed := map[string]bool{}
	waiting := slices.Clone(tables)
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, func(t table) bool {
			return !slices.ContainsFunc(t.parents, func(parent string) bool { return !placed[parent] })
		})
		if next < 0 {
			return nil, fmt.Errorf("the foreign keys of table %s lead to a cycle, so no order can copy it",
				waiting[0].name)
		}
		placed[waiting[next].name] = true
		ordered = append(ordered, waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
	return ordered, nil
}

// selectAll reads a query's rows into values. fields says where each column goes.
func selectAll[T any](
	ctx context.Context, db querier, fields func(*T) []any, query string, args ...any,
) (values []T, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value T
		if err := rows.Scan(fields(&value)...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
