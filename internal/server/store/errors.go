package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/lib/pq"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// errCommit marks a failure during commit, when the write may have happened after all.
var errCommit = errors.New("commit")

// classify turns a driver's failure into a skill.Error, UNAVAILABLE where trying again can help.
func classify(err error) error {
	var message string
	switch {
	case err == nil:
		return nil
	case isFull(err):
		message = "the database's disk is full; nothing was saved"
	case !isTransient(err):
		return skill.AsError(err)
	case errors.Is(err, errCommit):
		message = "the database failed during the commit; check whether the write was saved before you try again"
	default:
		message = "the database is unavailable; try again shortly"
	}
	return &skill.Error{Code: skill.Unavailable, Message: message, Cause: err}
}

func isFull(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()&0xff == sqlite3.SQLITE_FULL
	}
	e, ok := errors.AsType[*pq.Error](err)
	return ok && e.Code == "53100"
}

func isTransient(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return slices.Contains([]int{
			sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_INTERRUPT,
			sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY,
		}, e.Code()&0xff)
	}
	if e, ok := errors.AsType[*pq.Error](err); ok {
		// Connection, transaction state (a read-only standby), rollback, resources, locks, shutdown, system.
		return slices.Contains([]string{"08", "25", "40", "53", "55", "57", "58"}, string(e.Code[:2]))
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return true
	}
	return slices.ContainsFunc([]error{
		driver.ErrBadConn, sql.ErrConnDone, sql.ErrTxDone, io.EOF, io.ErrUnexpectedEOF, context.Canceled,
	}, func(transient error) bool { return errors.Is(err, transient) })
}

func isBusy(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code()&0xff == sqlite3.SQLITE_BUSY
}

// openError adds the mend to a failure to open the database, where one is known.
func (s source) openError(err error) error {
	mend := ""
	if e, ok := errors.AsType[*sqlite.Error](err); ok && slices.Contains([]int{sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}, e.Code()&0xff) {
		mend = "; if this is the registry's file, `skillgraph recover BACKUP` puts a backup in its place"
	} else if errors.Is(err, pq.ErrSSLNotSupported) {
		mend = "; turn it on there, or if the network is safe, put sslmode=disable in the URL"
	}
	return fmt.Errorf("open %s: %w%s", s, err, mend)
}
