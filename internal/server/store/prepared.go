package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
)

// A preparingDriver is ent's driver for SQLite, with writes that compile each statement once.
// An import runs the same dozen for every skill, and compiling them is a third of its time in the database.
type preparingDriver struct {
	*entsql.Driver
	// writer has the one connection for writes, which keeps its cache of pages from one to the next.
	writer *sql.DB
}

func newPreparingDriver(src source, reader *entsql.Driver) (preparingDriver, error) {
	writer, err := src.open(writingSQLite)
	if err != nil {
		return preparingDriver{}, err
	}
	writer.SetMaxOpenConns(1)
	writer.SetConnMaxIdleTime(2 * time.Second) // which gives its memory back
	return preparingDriver{reader, writer}, nil
}

func (d preparingDriver) Close() error { return errors.Join(d.writer.Close(), d.Driver.Close()) }

func (d preparingDriver) Tx(ctx context.Context) (dialect.Tx, error) {
	tx, err := d.writer.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	return &entsql.Tx{
		Conn: entsql.Conn{ExecQuerier: &preparingTx{tx: tx, prepared: map[string]*sql.Stmt{}}}, Tx: tx,
	}, nil
}

// A preparingTx is cancelled between its statements, by the context that it began with.
// To interrupt one would take two goroutines for each. The statements are closed when the transaction ends.
type preparingTx struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

func (p *preparingTx) prepare(query string) (statement *sql.Stmt, err error) {
	statement = p.prepared[query]
	if statement == nil {
		statement, err = p.tx.PrepareContext(context.Background(), query)
		p.prepared[query] = statement
	}
	return statement, err
}

func (p *preparingTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := p.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(context.WithoutCancel(ctx), args...)
}

func (p *preparingTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(context.WithoutCancel(ctx), args...)
}
