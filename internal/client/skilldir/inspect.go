package skilldir

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// An Inspection compares a folder on disk with the files that should be in it.
type Inspection struct {
	// These are the files that have the expected bytes, that differ, and that were not expected.
	Intact, Edited, Foreign []string
	// These are the intact files that should have a run bit and lack it, and those that have one and should not.
	LostRunBit, GainedRunBit []string
	Missing                  int
	// foreignFolders matter even when they are empty, as some in .git do.
	foreignFolders []string
}

// Inspect compares a folder with its files. It passes over the folder's record, and over line endings.
func Inspect(dir string, expected []skill.File) (found Inspection, err error) {
	byPath, folders := map[string]skill.File{}, map[string]bool{".": true}
	for _, f := range expected {
		byPath[f.Path] = f
		for folder := path.Dir(f.Path); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == skillmd.RecordName || name == formerRecordName {
			return err
		}
		f, isExpected := byPath[name]
		switch {
		case entry.IsDir() && folders[name]:
		case entry.IsDir():
			found.foreignFolders = append(found.foreignFolders, name)
		case !isExpected:
			found.Foreign = append(found.Foreign, name)
		default:
			found.compare(filepath.Join(dir, name), entry, f)
		}
		return nil
	})
	found.Missing = len(expected) - len(found.Intact) - len(found.Edited)
	return found, err
}

func (found *Inspection) compare(path string, entry fs.DirEntry, f skill.File) {
	info, err := entry.Info()
	intact := err == nil && info.Mode().IsRegular()
	if intact {
		_, intact = ReadOriginal(path, f.Digest)
	}
	if !intact {
		found.Edited = append(found.Edited, f.Path)
		return
	}
	found.Intact = append(found.Intact, f.Path)
	if lostRunBit(info, f) {
		found.LostRunBit = append(found.LostRunBit, f.Path)
	} else if !f.Executable && info.Mode()&0o100 != 0 {
		found.GainedRunBit = append(found.GainedRunBit, f.Path)
	}
}

// Work returns the first foreign file that is more than what Python or a file manager leaves behind.
// It is empty if there is none.
func (found *Inspection) Work() string {
	for _, name := range found.Foreign {
		if path.Base(path.Dir(name)) != "__pycache__" && path.Base(name) != ".DS_Store" {
			return name
		}
	}
	return ""
}

// InTheWay returns a file of a list that cannot be written beside a foreign one.
func InTheWay(foreign string, files []delivery.File) (path string, found bool) {
	at := slices.IndexFunc(files, func(f delivery.File) bool { return delivery.Overlap(foreign, f.Path) })
	if at < 0 {
		return "", false
	}
	return files[at].Path, true
}

// ReadOriginal returns the bytes with a digest, if a file has them but for line endings that git may have converted.
func ReadOriginal(path, digest string) (data []byte, found bool) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, false
	}
	if skill.Digest(data) == digest {
		return data, true
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	if skill.Digest(data) == digest {
		return data, true
	}
	data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	return data, skill.Digest(data) == digest
}

// ReadIntact returns a file's bytes if they are exactly the listed ones.
func ReadIntact(path string, listed skill.File) (data []byte, intact bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(listed.Size) {
		return nil, false
	}
	data, err := os.ReadFile(path)
	if err != nil || skill.Digest(data) != listed.Digest {
		return nil, false
	}
	return data, true
}

// Damaged names those of a folder's files that are missing, differ at all, or have lost their run bits.
func Damaged(dir string, files []skill.File) (names []string) {
	for _, f := range files {
		path := filepath.Join(dir, f.Path)
		_, intact := ReadIntact(path, f)
		info, err := os.Lstat(path)
		if !intact || err != nil || lostRunBit(info, f) {
			names = append(names, f.Path)
		}
	}
	return names
}

// Reuse gives their bytes to the files that a folder has intact at their own paths.
func Reuse(files []delivery.File, dir string) {
	for i, f := range files {
		if !f.Loaded() {
			files[i].Data, _ = ReadIntact(filepath.Join(dir, f.Path), f.File)
		}
	}
}

// lostRunBit reports whether a file that should be executable is not. Windows has no such bit.
func lostRunBit(info fs.FileInfo, listed skill.File) bool {
	return listed.Executable && info.Mode()&0o100 == 0 && runtime.GOOS != "windows"
}
