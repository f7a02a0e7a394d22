package mirror

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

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
		if err != nil || name == "." || name == skillmd.RecordName {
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

// original returns the bytes with a digest, if a file has them but for the line endings that git may have converted.
func original(path, digest string) (data []byte, found bool) {
	data, err := os.ReadFile(path)
	if err != nil || skill.Digest(data) == digest {
		return data, err == nil
	}
	if data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")); skill.Digest(data) == digest {
		return data, true
	}
	data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	return data, skill.Digest(data) == digest
}

func holds(path, digest string) bool {
	_, found := original(path, digest)
	return found
}

func (found inspection) differs() bool { return len(found.edited) > 0 || found.missing > 0 }

// work returns the first foreign file that is more than what Python or a file manager leaves behind; empty if there is none.
func (found inspection) work() string {
	for _, name := range found.foreign {
		if path.Base(path.Dir(name)) != "__pycache__" && path.Base(name) != ".DS_Store" {
			return name
		}
	}
	return ""
}

// carry gives a folder's draft what is foreign in the folder, and leaves the folder as it is.
func (found inspection) carry(folder, draft string) error {
	for _, name := range found.foreignFolders {
		_ = os.MkdirAll(filepath.Join(draft, name), 0o777) // an empty one gives way to a file of the skill
	}
	for _, name := range found.foreign {
		from, to, link := filepath.Join(folder, name), filepath.Join(draft, name), os.Link
		if target, err := os.Readlink(from); err == nil { // macOS would link the file behind it
			from, link = target, os.Symlink
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), link(from, to)); err != nil {
			return err
		}
	}
	return nil
}
