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
	"strings"

	"github.com/lib/pq"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	// errBegin marks a failure to connect or to begin a transaction. Whatever its cause, the request was not at fault.
	errBegin = errors.New("begin")
	// errCommit marks a failure during commit, when the write may have happened after all.
	errCommit = errors.New("commit")

	errDiskFull = errors.New("the disk is full")
	errReadOnly = errors.New("the server is a standby, or is set to be read-only")
)

// classify turns a driver's failure into a skill.Error, UNAVAILABLE where trying again can help.
func classify(err error) error {
	var message string
	switch {
	case err == nil:
		return nil
	case isFull(err):
		message = "the database's disk is full; nothing was saved"
	case isReadOnly(err):
		message = "the database is read-only, as during a failover; nothing was saved, so try again shortly"
	case !isTransient(err):
		if _, ok := errors.AsType[*skill.Error](err); ok {
			return err // with whatever wraps it, such as a budget's time to wait
		}
		return skill.AsError(err)
	case errors.Is(err, errCommit):
		message = "the database failed during the commit; check whether the write was saved before you try again"
	default:
		message = "the database is unavailable; try again shortly"
	}
	return &skill.Error{Code: skill.Unavailable, Message: message, Cause: err}
}

// hasSQLiteCode reports whether err is SQLite's, with one of some primary result codes.
func hasSQLiteCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(codes, e.Code()&0xff)
}

// hasPostgresCode reports whether err is PostgreSQL's, with one of some codes or two-character classes of codes.
func hasPostgresCode(err error, codes ...string) bool {
	e, ok := errors.AsType[*pq.Error](err)
	return ok && slices.ContainsFunc(codes, func(code string) bool { return strings.HasPrefix(string(e.Code), code) })
}

func isFull(err error) bool {
	const diskFull = "53100"
	return hasSQLiteCode(err, sqlite3.SQLITE_FULL) || hasPostgresCode(err, diskFull)
}

// isStorageFault reports whether the disk refused. A quota or a limit on a file's size shows as an I/O error.
func isStorageFault(err error) bool {
	const ioError = "58030"
	return isFull(err) || hasSQLiteCode(err, sqlite3.SQLITE_IOERR) || hasPostgresCode(err, ioError)
}

func isReadOnly(err error) bool {
	const readOnlyTransaction, notSupported = "25006", "0A000"
	onStandby := errors.Is(err, errBegin) && hasPostgresCode(err, notSupported) // its answer to BEGIN READ WRITE
	return onStandby || hasPostgresCode(err, readOnlyTransaction) || hasSQLiteCode(err, sqlite3.SQLITE_READONLY)
}

func isTransient(err error) bool {
	if isBusy(err) || hasSQLiteCode(err, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_CANTOPEN) {
		return true
	}
	// The classes are connection, transaction state, rollback, resources, locks, shutdown and system.
	if isStorageFault(err) || hasPostgresCode(err, "08", "25", "40", "53", "55", "57", "58") {
		return true
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return true
	}
	return slices.ContainsFunc([]error{
		errBegin, driver.ErrBadConn, sql.ErrConnDone, sql.ErrTxDone, io.EOF, io.ErrUnexpectedEOF, context.Canceled,
	}, func(transient error) bool { return errors.Is(err, transient) })
}

func isBusy(err error) bool { return hasSQLiteCode(err, sqlite3.SQLITE_BUSY) }

// openError adds the mend to a failure to open the database, where one is known.
func (s source) openError(err error) error {
	mend := ""
	if hasSQLiteCode(err, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) {
		mend = "; if this is the registry's file, `skillgraph recover BACKUP` puts a backup in its place"
	} else if errors.Is(err, pq.ErrSSLNotSupported) {
		mend = "; turn it on there, or if the network is safe, put sslmode=disable in the URL"
	}
	return fmt.Errorf("open %s: %w%s", s, err, mend)
}
