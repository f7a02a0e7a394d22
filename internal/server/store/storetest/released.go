package storetest

import (
	"compress/gzip"
	"database/sql"
	"embed"
	"io"
	"os"
	"testing"
)

//go:embed testdata
var released embed.FS

// A Release names a folder in testdata with one small registry as that release wrote it: its SQLite file, and pg_dump
// of its copy in PostgreSQL. calls.jsonl is what that release's client then sent to its server, with the answers.
type Release string

// Each release that has a format of its own, by its commit.
const (
	Ed93d1b Release = "ed93d1b"
	Bab93ac Release = "bab93ac"
)

// Each runs test on the release's database of each engine.
func (r Release) Each(t *testing.T, test func(t *testing.T, location string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		location := SQLite(t)
		if err := os.WriteFile(location, r.File(t, "sqlite.db"), 0o600); err != nil {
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
		if _, err := db.Exec(string(r.File(t, "postgres.sql"))); err != nil {
			t.Fatal(err)
		}
		test(t, location)
	})
}

// File returns one of the files that the release left.
func (r Release) File(t testing.TB, name string) []byte {
	t.Helper()
	file, err := released.Open("testdata/" + string(r) + "/" + name + ".gz")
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
