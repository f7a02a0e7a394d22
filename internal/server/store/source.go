package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"entgo.io/ent/dialect"
	"github.com/lib/pq"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

const (
	// lockForWriting serializes writers. Its settings end with the transaction, as a
	// transaction pooler needs, and keep a frozen replica from holding the lock.
	// The driver's BEGIN READ WRITE overrides a server that was set to be read-only, so that is put back.
	lockForWriting = `SET LOCAL lock_timeout = '8s'; SET LOCAL idle_in_transaction_session_timeout = '20s';
		SELECT set_config('transaction_read_only', current_setting('default_transaction_read_only'), true);
		SELECT pg_advisory_xact_lock(7411, 1)`
	// lockForMigrating is the same lock, however long it takes.
	lockForMigrating = `SELECT pg_advisory_xact_lock(7411, 1)`

	dialTimeout = 3 * time.Second
	// silenceTimeout is longer than any wait that the server is asked to make.
	silenceTimeout = 10 * time.Second
)

// A source is where a database is.
type source struct {
	dialect  string
	location string
	// name and dsn are set for PostgreSQL: its URL without secrets, and its settings as lib/pq reads them.
	name, dsn string
}

type purpose int

const (
	serving purpose = iota
	// writingSQLite is the one connection for a server's transactions that write to SQLite.
	writingSQLite
	migrating
	copying
)

// IsPostgres reports whether location is a PostgreSQL URL and not a file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

var mistypedURL = lazy.Regexp(`(?i)^postgres(?:ql)?(?::|//)`)

func parseSource(location string) (source, error) {
	if IsPostgres(location) {
		return parsePostgres(location)
	}
	if location == "" || strings.Contains(location, "://") || strings.Contains(location, "dbname=") ||
		mistypedURL().MatchString(location) {
		return source{}, errors.New("the database must be the path of a SQLite file or a postgres:// URL")
	}
	path, err := filepath.Abs(location)
	return source{dialect: dialect.SQLite, location: path}, err
}

func (s source) String() string { return cmp.Or(s.name, s.location) }

func (s source) readOptions() *sql.TxOptions {
	if s.dialect == dialect.Postgres {
		return &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}
	}
	return &sql.TxOptions{ReadOnly: true}
}

func (s source) open(purpose purpose) (*sql.DB, error) {
	if s.dialect == dialect.SQLite {
		return s.openSQLite(purpose)
	}
	connector, err := pq.NewConnector(s.dsn)
	if err != nil {
		return nil, err
	}
	if purpose == serving {
		connector.Dialer(dialer{silence: silenceTimeout})
	} else {
		connector.Dialer(dialer{silence: time.Hour})
	}
	return sql.OpenDB(connector), nil
}

func (s source) openSQLite(purpose purpose) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(s.location), 0o700); err != nil {
		return nil, err
	}
	// It holds private skills, so it is made for its owner alone. An existing file is never
	// opened here: closing any descriptor of it would drop this process's SQLite locks.
	if file, err := os.OpenFile(s.location, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	options := url.Values{
		"_time_format": {"sqlite"},
		"_txlock":      {"immediate"},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", queueTimeout.Milliseconds()),
			"journal_mode(WAL)",
			"journal_size_limit(33554432)",
			// FULL syncs the log at every commit, so that an acknowledged write survives power loss; macOS needs
			// fullfsync too.
			"synchronous(FULL)", "fullfsync(1)",
			// What a purge deletes is overwritten, and not left in free pages.
			"secure_delete(1)",
			// Rebuilding a table with foreign keys on would delete its children's rows.
			fmt.Sprintf("foreign_keys(%t)", purpose != migrating),
		},
	}
	if purpose == writingSQLite {
		// These keep a transaction's pages and its statements' journals in memory, and copy the log to the database
		// every 16 MiB. An import changes the same pages of the indexes again and again.
		options["_pragma"] = append(options["_pragma"],
			"cache_size(-16384)", "temp_store(MEMORY)", "wal_autocheckpoint(4096)")
	}
	return sql.Open("sqlite", s.sqliteURL(options))
}

func (s source) sqliteURL(options url.Values) string {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(s.location), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

// A dialer makes connections that fail when PostgreSQL falls silent. A cancelled
// context is not enough: lib/pq then asks the silent server to stop, and waits on.
type dialer struct{ silence time.Duration }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d dialer) DialTimeout(network, address string, _ time.Duration) (net.Conn, error) {
	return d.Dial(network, address)
}

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return deadlineConn{conn, d.silence}, nil
}

// A deadlineConn gives each read and write a deadline.
type deadlineConn struct {
	net.Conn
	silence time.Duration
}

func (c deadlineConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.silence)) // fails only when the read will
	return c.Conn.Read(p)
}

func (c deadlineConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(c.silence))
	return c.Conn.Write(p)
}
