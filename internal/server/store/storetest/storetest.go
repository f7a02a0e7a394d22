// Package storetest gives tests empty databases on each engine.
package storetest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/lib/pq" // the driver that creates and drops the databases
)

// PostgresVariable holds the URL of a PostgreSQL server on which tests may create databases.
const PostgresVariable = "SKILLGRAPH_TEST_POSTGRES"

// Each runs test on an empty database of each engine.
func Each(t *testing.T, test func(t *testing.T, location string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns the path of a database that does not exist yet.
func SQLite(t testing.TB) string {
	t.Helper()
	return filepath.Join(t.TempDir(), "skillgraph.db")
}

// Postgres returns the URL of an empty database.
func Postgres(t testing.TB) string {
	t.Helper()
	SkipIfShort(t)
	server := os.Getenv(PostgresVariable)
	Require(t, server != "", "a PostgreSQL server in "+PostgresVariable)
	location, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	admin, err := sql.Open("postgres", server)
	if err != nil {
		t.Fatal(err)
	}
	name := "skillgraph_test_" + strings.ToLower(rand.Text())
	if _, err := admin.Exec("CREATE DATABASE " + name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := admin.Exec("DROP DATABASE " + name + " WITH (FORCE)"); err != nil {
			t.Error(err)
		}
		_ = admin.Close()
	})
	location.Path = "/" + name
	return location.String()
}

// SkipIfShort leaves a test that is slow, or that needs another process, out of `make test-short`.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test is not among the short ones")
	}
}

// Require skips a test that needs something the machine lacks, so that plain
// `make test` needs only Go. Where SKILLGRAPH_TEST_ALL is set, as in CI, it fails instead.
func Require(t testing.TB, present bool, what string) {
	t.Helper()
	switch {
	case present:
	case os.Getenv("SKILLGRAPH_TEST_ALL") != "":
		t.Fatal("this test needs " + what)
	default:
		t.Skip("this test needs " + what)
	}
}
