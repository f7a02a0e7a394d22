package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxRuleBytes bounds the .gitignore files of one archive, together.
const maxRuleBytes = 1 << 20

// IgnoredIn returns Ignores for the paths in an archive; nil if that has no .gitignore.
func (l *Local) IgnoredIn(archive fs.FS) func(name string) bool {
	var names []string
	// The search reports what cannot be read.
	_ = fs.WalkDir(archive, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && strings.EqualFold(entry.Name(), ".git") && entry.IsDir() {
			return fs.SkipDir
		} else if err == nil && entry.Type().IsRegular() && !strings.EqualFold(entry.Name(), ".git") {
			names = append(names, name)
		}
		return nil
	})
	if !slices.ContainsFunc(names, isRules) {
		return nil
	}
	c, err := l.readArchive(archive, names)
	if err != nil {
		l.reportLoose("the archive", err)
		return nil
	}
	return func(name string) bool { return listed(c.ignored, filepath.ToSlash(name)) }
}

// readArchive shows git the rules, which it reads only from disk, among empty files of the other names.
func (l *Local) readArchive(archive fs.FS, names []string) (*checkout, error) {
	dir, err := os.MkdirTemp("", "skillgraph-zip-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := writeOutline(dir, archive, names); err != nil {
		return nil, err
	}
	return l.readLoose(dir)
}

func isRules(name string) bool { return path.Base(name) == ".gitignore" }

func writeOutline(dir string, archive fs.FS, names []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	room := int64(maxRuleBytes)
	for _, name := range names {
		var rules []byte
		if info, err := fs.Stat(archive, name); err == nil && isRules(name) {
			room -= info.Size()
			if room < 0 {
				return errors.New("its .gitignore files take more than 1 MiB")
			}
			rules, err = fs.ReadFile(archive, name)
			if err != nil {
				return err
			}
		}
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(name, rules, 0o600); err != nil {
			return err
		}
	}
	return nil
}
