package harness

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Working files start with ownPrefix, which an import passes over.
const (
	ownPrefix = ".skillgraph-"
	newPrefix = ownPrefix + "new-"
	oldPrefix = ownPrefix + "old-"
)

// A folder is a skill's files, ready to be written under a name.
type folder struct {
	skill.Bundle
	name string
	// fetch gets the bytes that the bundle lacks.
	fetch func(skill.File) ([]byte, error)
}

// place puts the folder in dir in one step, over what is there. What was found foreign in that is carried over.
func (f *folder) place(dir string, found inspection) error {
	target, draft, old := filepath.Join(dir, f.name), filepath.Join(dir, newPrefix+f.name), filepath.Join(dir, oldPrefix+f.name)
	defer os.RemoveAll(draft)
	for _, file := range f.Files {
		data, err := f.bytesOf(file, target)
		if err == nil {
			err = createFile(filepath.Join(draft, file.Path), data, file.Executable)
		}
		if err != nil {
			return err
		}
	}
	if err := found.carry(target, draft); err != nil {
		return err
	}
	if err := os.Rename(target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(draft, target); err != nil {
		return errors.Join(err, os.Rename(old, target))
	}
	return os.RemoveAll(old)
}

// bytesOf finds a file's bytes in the bundle, in the folder being replaced, or at the server.
func (f *folder) bytesOf(file skill.File, replaced string) ([]byte, error) {
	if data, ok := f.Blobs[file.Digest]; ok {
		return data, nil
	}
	if data, err := os.ReadFile(filepath.Join(replaced, file.Path)); err == nil && skill.Digest(data) == file.Digest {
		return data, nil
	}
	return f.fetch(file)
}

func createFile(path string, data []byte, executable bool) error {
	mode := fs.FileMode(0o666)
	if executable {
		mode = 0o777
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, mode)
}

// recoverSwap undoes what a run that was cut short while it placed one folder left in dir.
func recoverSwap(dir, name string) error {
	target, old := filepath.Join(dir, name), filepath.Join(dir, oldPrefix+name)
	if exists(old) && !exists(target) {
		if err := os.Rename(old, target); err != nil {
			return err
		}
	}
	return cmp.Or(os.RemoveAll(old), os.RemoveAll(filepath.Join(dir, newPrefix+name)))
}

// recoverSwaps does that for every folder. The caller holds dir's lock.
func recoverSwaps(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		for _, prefix := range []string{oldPrefix, newPrefix} {
			if name, ok := strings.CutPrefix(entry.Name(), prefix); ok && skill.IsStandardName(name) {
				err = errors.Join(err, recoverSwap(dir, name))
			}
		}
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// An inspection compares a folder on disk with the files that should be in it.
type inspection struct {
	// The files that are as expected, that differ, and that were not expected.
	intact, edited, foreign []string
	// foreignFolders matter even when they are empty, as some in .git do.
	foreignFolders []string
	missing        int
}

func inspect(path string, expected []skill.File) (found inspection, err error) {
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || name == recordName {
			return err
		}
		switch at := slices.IndexFunc(expected, func(f skill.File) bool { return f.Path == name }); {
		case entry.IsDir():
			if !slices.ContainsFunc(expected, func(f skill.File) bool { return strings.HasPrefix(f.Path, name+"/") }) {
				found.foreignFolders = append(found.foreignFolders, name)
			}
		case at < 0:
			found.foreign = append(found.foreign, name)
		case entry.Type().IsRegular() && holds(filepath.Join(path, name), expected[at].Digest):
			found.intact = append(found.intact, name)
		default:
			found.edited = append(found.edited, name)
		}
		return nil
	})
	found.missing = len(expected) - len(found.intact) - len(found.edited)
	return found, err
}

func holds(path, digest string) bool {
	data, err := os.ReadFile(path)
	return err == nil && skill.Digest(data) == digest
}

// carry gives a folder's draft what is foreign in the folder, and leaves the folder as it is.
func (found inspection) carry(folder, draft string) error {
	for _, path := range found.foreignFolders {
		_ = os.MkdirAll(filepath.Join(draft, path), 0o777) // an empty one gives way to a file of the skill
	}
	for _, path := range found.foreign {
		from, to, link := filepath.Join(folder, path), filepath.Join(draft, path), os.Link
		if target, err := os.Readlink(from); err == nil { // macOS would link the file behind it
			from, link = target, os.Symlink
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), link(from, to)); err != nil {
			return err
		}
	}
	return nil
}
