// Package safefile writes the single files that the client keeps for a person, such as a lock, a login or settings.
//
// A file is replaced in one step, so a reader sees the old one or the new one, even after a kill or a full disk.
// Writers take turns by locking the file's folder, so no lock file appears in a repository.
package safefile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Kind says who may read a file, and whether it has to survive a loss of power.
type Kind int

const (
	// Shared is a file that others may read. A new one gets the usual mode, and an existing one keeps its own.
	Shared Kind = iota
	// Private is a file for its owner alone, as are the folders that are made for it.
	Private
	// Cached is Private, but is not flushed to the disk. A loss of power may leave it empty.
	Cached
)

// Dir is a folder that no other writer uses until it is unlocked.
type Dir struct {
	path   string
	kind   Kind
	unlock func()
}

// Lock makes a folder for files of a kind if it is missing, and waits for its turn there.
// A goroutine must not lock a folder that it holds, as Write and Update would.
func Lock(dir string, kind Kind) (*Dir, error) {
	folderMode := fs.FileMode(0o700)
	if kind == Shared {
		folderMode = 0o777
	}
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return nil, err
	}
	unlock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	return &Dir{path: dir, kind: kind, unlock: unlock}, nil
}

// Unlock lets the next writer in.
func (d *Dir) Unlock() { d.unlock() }

// Write replaces a file of the folder. A link, such as one into a person's dotfiles, stays, and its target is replaced.
func (d *Dir) Write(name string, data []byte) error {
	path, err := followLinks(filepath.Join(d.path, name))
	if err != nil {
		return err
	}
	next := content{data: data, mode: 0o600, flush: d.kind != Cached}
	if d.kind == Shared {
		next.mode = 0o666
		if old, err := os.Stat(path); err == nil {
			next.mode = old.Mode().Perm()
			next.exactMode = true
		}
	}
	// The draft's name is fixed, so that this write removes any that a killed process left.
	draft := filepath.Join(filepath.Dir(path), ".skillgraph-draft-"+filepath.Base(path))
	_ = os.Remove(draft)
	err = create(draft, next)
	if err == nil {
		err = robustio.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return &fs.PathError{Op: "write", Path: path, Err: cause(err)}
	}
	return nil
}

// Write replaces a file.
func Write(path string, kind Kind, data []byte) error {
	dir, err := Lock(filepath.Dir(path), kind)
	if err != nil {
		return err
	}
	defer dir.Unlock()
	return dir.Write(filepath.Base(path), data)
}

// Update replaces a file with what change makes of it, while no other writer can. A missing file reads as nil.
func Update(path string, kind Kind, change func(old []byte) ([]byte, error)) error {
	dir, err := Lock(filepath.Dir(path), kind)
	if err != nil {
		return err
	}
	defer dir.Unlock()
	old, err := Read(path)
	if err != nil {
		return err
	}
	data, err := change(old)
	if err != nil || old != nil && bytes.Equal(data, old) {
		return err
	}
	return dir.Write(filepath.Base(path), data)
}

// Create writes a new file with a mode, whole or not at all. It fails if the path exists.
func Create(path string, mode fs.FileMode, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := create(path, content{data: data, mode: mode, flush: true}); err != nil {
		return &fs.PathError{Op: "create", Path: path, Err: cause(err)}
	}
	return nil
}

// Read returns a file's bytes, or nil if it is missing. It needs no lock.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Remove removes a file, unless it is missing.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// followLinks returns the file that a path leads to. That need not exist yet.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link
		}
		if !filepath.IsAbs(target) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return "", &fs.PathError{Op: "write", Path: path, Err: errors.New("too many links")}
}

// cause strips the draft's name from an error.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}
