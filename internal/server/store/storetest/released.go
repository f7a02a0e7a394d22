package storetest

import (
	"compress/gzip"
	"database/sql"
	"embed"
	"io"
	"os"
	"testing"
)

// released holds one small registry as the release ed93d1b wrote it: its SQLite file, and pg_dump of its copy in PostgreSQL.
// calls.jsonl is what that release's client then sent to its server, with the answers.
//
//go:embed testdata/ed93d1b
var released embed.FS

// EachReleased runs test on a database of each engine that the release ed93d1b wrote.
func EachReleased(t *testing.T, test func(t *testing.T, location string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		location := SQLite(t)
		if err := os.WriteFile(location, Released(t, "sqlite.db"), 0o600); err != nil {
			t.Fatal(err)
		}
		test(t, location)
	})
	t.Run("postgres", func(t *testing.T) {
		location := Postgres(t)
		db, err := sql.Open("postgres", location)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		if _, err := db.Exec(string(Released(t, "postgres.sql"))); err != nil {
			t.Fatal(err)
		}
		test(t, location)
	})
}

// Released returns one of the files that the release ed93d1b left.
func Released(t testing.TB, name string) []byte {
	t.Helper()
	file, err := released.Open("testdata/ed93d1b/" + name + ".gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(text)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
