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

// Working files start with ".skillgraph-", which an import passes over.
const (
	newPrefix = ".skillgraph-new-"
	oldPrefix = ".skillgraph-old-"
)

// A folder is a skill's files, ready to be written under a name.
type folder struct {
	skill.Bundle
	name string
	// fetch gets the bytes that the bundle lacks.
	fetch func(skill.File) ([]byte, error)
}

// place puts the folder in dir in one step, over what is there. The paths in keep are carried over from that.
func (f *folder) place(dir string, keep []string) error {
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
	for _, path := range keep {
		to := filepath.Join(draft, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), os.Link(filepath.Join(target, path), to)); err != nil {
			return err
		}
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

// prepare makes dir, and undoes what a run that was cut short left in it.
func prepare(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		name, old := strings.CutPrefix(entry.Name(), oldPrefix)
		if old && !exists(filepath.Join(dir, name)) {
			err = errors.Join(err, os.Rename(path, filepath.Join(dir, name)))
		} else if old || strings.HasPrefix(name, newPrefix) {
			err = errors.Join(err, os.RemoveAll(path))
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
	// edited and foreign hold the paths that differ, and that were not expected.
	edited, foreign []string
	missing         int
}

func inspect(path string, expected []skill.File) (found inspection, err error) {
	found.missing = len(expected)
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == recordName {
			return err
		}
		at := slices.IndexFunc(expected, func(f skill.File) bool { return f.Path == name })
		if at < 0 {
			found.foreign = append(found.foreign, name)
			return nil
		}
		found.missing--
		var data []byte
		if entry.Type().IsRegular() {
			data, err = os.ReadFile(filepath.Join(path, name))
		}
		if !entry.Type().IsRegular() || skill.Digest(data) != expected[at].Digest {
			found.edited = append(found.edited, name)
		}
		return err
	})
	return found, err
}
