package mirror

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A folder is swapped in by way of two with these prefixes, which an import passes over.
const (
	newPrefix = skillmd.WorkingPrefix + "new-"
	oldPrefix = skillmd.WorkingPrefix + "old-"
)

// A folder is a skill's files, ready to be written under a name.
type folder struct {
	skill.Bundle
	name string
	// fetch gets the bytes that the bundle lacks, by digest.
	fetch func([]skill.File) (map[string][]byte, error)
}

// A judge looks at what a folder would replace. It returns what to carry over, or why to leave it alone.
type judge func(path string) (found inspection, obstacle string, err error)

// place puts the folder in dir in one step. What is there is judged once it has been moved aside,
// so an edit that was made during the download counts too.
func (f *folder) place(dir string, judge judge) (obstacle string, err error) {
	target, draft, old := filepath.Join(dir, f.name), filepath.Join(dir, newPrefix+f.name), filepath.Join(dir, oldPrefix+f.name)
	defer os.RemoveAll(draft)
	if err := f.write(draft, target); err != nil {
		return "", err
	}
	if err := os.Rename(target, old); errors.Is(err, fs.ErrNotExist) {
		return "", os.Rename(draft, target)
	} else if err != nil {
		return "", err
	}
	found, obstacle, err := judge(old)
	if obstacle == "" && err == nil {
		err = found.carry(old, draft)
	}
	if obstacle == "" && err == nil {
		err = os.Rename(draft, target)
	}
	if obstacle != "" || err != nil {
		return obstacle, errors.Join(err, os.Rename(old, target))
	}
	return "", os.RemoveAll(old)
}

// write finds each file's bytes in the bundle, in the folder being replaced, or at the server.
func (f *folder) write(draft, replaced string) error {
	var lacking []skill.File
	for _, file := range f.Files {
		data, found := f.Blobs[file.Digest]
		if !found {
			data, found = readIntact(filepath.Join(replaced, file.Path), file)
		}
		if !found {
			lacking = append(lacking, file)
		} else if err := createFile(filepath.Join(draft, file.Path), data, file.Executable); err != nil {
			return err
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	blobs, err := f.fetch(lacking)
	if err != nil {
		return err
	}
	for _, file := range lacking {
		if err := createFile(filepath.Join(draft, file.Path), blobs[file.Digest], file.Executable); err != nil {
			return err
		}
	}
	return nil
}

// readIntact returns a file's bytes if they are the listed ones.
func readIntact(path string, listed skill.File) (data []byte, intact bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(listed.Size) {
		return nil, false
	}
	data, err := os.ReadFile(path)
	return data, err == nil && skill.Digest(data) == listed.Digest
}

// lostRunBit reports whether a file that should be executable is not. Windows has no such bit.
func lostRunBit(info fs.FileInfo, listed skill.File) bool {
	return listed.Executable && info.Mode()&0o100 == 0 && runtime.GOOS != "windows"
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
			if name, ok := strings.CutPrefix(entry.Name(), prefix); ok && skill.IsSafePath(name) {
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
