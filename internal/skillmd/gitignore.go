package skillmd

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxIgnoreBytes bounds the .gitignore files of one tree, together. Each rule is tried on each path below it.
const maxIgnoreBytes = 64 << 10

// ignoreRules applies a tree's .gitignore files where there is no git to ask, as on a server.
type ignoreRules struct {
	files fs.FS
	// byDir has the rules that hold in each folder that was looked at, with those of the folders above it first.
	byDir   map[string][]gitignore.Pattern
	ignored map[string]bool
	bytes   int
}

func newIgnoreRules(files fs.FS) *ignoreRules {
	return &ignoreRules{files: files, byDir: map[string][]gitignore.Pattern{}, ignored: map[string]bool{}}
}

// ignores reports whether git would ignore a path, or a folder that it lies in.
func (r *ignoreRules) ignores(name string) bool {
	name = filepath.ToSlash(name)
	if name == "." || !fs.ValidPath(name) {
		return false
	}
	ignored, known := r.ignored[name]
	if !known {
		info, err := fs.Stat(r.files, name)
		ignored = r.ignores(path.Dir(name)) ||
			gitignore.NewMatcher(r.in(path.Dir(name))).Match(strings.Split(name, "/"), err == nil && info.IsDir())
		r.ignored[name] = ignored
	}
	return ignored
}

func (r *ignoreRules) in(dir string) []gitignore.Pattern {
	rules, known := r.byDir[dir]
	if known {
		return rules
	}
	var domain []string
	if dir != "." {
		rules, domain = slices.Clip(r.in(path.Dir(dir))), strings.Split(dir, "/")
	}
	data, _ := readUpTo(r.files, path.Join(dir, ".gitignore"), maxIgnoreBytes) // most folders have none
	r.bytes += len(data)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") && r.err() == nil {
			rules = append(rules, gitignore.ParsePattern(line, domain))
		}
	}
	r.byDir[dir] = rules
	return rules
}

// err says that some rules were not read, so that nothing should be published.
func (r *ignoreRules) err() error {
	if r.bytes > maxIgnoreBytes {
		return skill.Errorf(skill.TooLarge,
			"the .gitignore files take more than 64 KiB; upload less at once, or use `skillgraph import`")
	}
	return nil
}
