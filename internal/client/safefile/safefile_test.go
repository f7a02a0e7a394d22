//go:build unix

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// assertOnly checks that a file has a text, and that nothing else is in its folder.
func assertOnly(t *testing.T, path, want string) {
	t.Helper()
	data, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(data) != want || len(entries) != 1 {
		t.Errorf("the file has %q, want %q; its folder has %v", data, want, entries)
	}
}

func TestParallelUpdatesAreAllKept(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "new", "file")
	var writers sync.WaitGroup
	for range 32 {
		writers.Go(func() {
			err := Update(path, Cached, func(old []byte) ([]byte, error) { return append(old, 'x'), nil })
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	assertOnly(t, path, strings.Repeat("x", 32))
}

func TestASharedFileKeepsItsModeAndAPrivateOneIsClosed(t *testing.T) {
	t.Parallel()
	for kind, want := range map[Kind]fs.FileMode{Shared: 0o666, Private: 0o600, Cached: 0o600} {
		path := filepath.Join(t.TempDir(), "file")
		check(t, os.WriteFile(path, nil, 0o600))
		check(t, os.Chmod(path, 0o666))
		check(t, Write(path, kind, []byte("new")))
		info, err := os.Stat(path)
		check(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("kind %d has the mode %v, want %v", kind, info.Mode(), want)
		}
	}
}

func TestALinkStaysAndItsTargetIsWritten(t *testing.T) {
	t.Parallel()
	link, target := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "target")
	relative, err := filepath.Rel(filepath.Dir(link), target)
	check(t, err)
	check(t, os.Symlink(relative, link))
	for _, text := range []string{"created", "replaced"} {
		check(t, Write(link, Shared, []byte(text)))
		assertOnly(t, target, text)
	}
}

func TestAWriteRemovesTheDraftOfAKilledOne(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, ".skillgraph-draft-file"), []byte("half"), 0o600))
	check(t, Write(filepath.Join(dir, "file"), Shared, []byte("whole")))
	assertOnly(t, filepath.Join(dir, "file"), "whole")
}

func TestCreateReplacesNothing(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "file")
	check(t, Create(path, 0o666, []byte("first")))
	if err := Create(path, 0o666, []byte("second")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	assertOnly(t, path, "first")
}
