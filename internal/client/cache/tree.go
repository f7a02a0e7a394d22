package cache

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A tree's top has its manifest, and the skill as the server gave it.
const (
	manifestName = skillmd.WorkingPrefix + "tree.json"
	fetchedName  = skillmd.WorkingPrefix + "skill.json"
)

// unusedFor is how long a tree that nobody gets is kept.
const unusedFor = 30 * 24 * time.Hour

var treePattern = lazy.Regexp(`^[0-9a-f]{16}$`)

// A manifest describes a tree: a skill among all that its paths lead to. Its paths start at the tree's top.
type manifest struct {
	// Dir is the skill's folder, and PluginRoot its plugin's.
	Dir        string       `json:"dir"`
	PluginRoot string       `json:"pluginRoot"`
	HasOutside bool         `json:"hasOutside"`
	Files      []skill.File `json:"files"`
	// Skills are those whose text the tree has, its own first. The manifests of earlier releases lack them.
	Skills []held `json:"skills,omitempty"`
}

// A held skill is one whose text is in a tree or a plugin.
type held struct {
	ID   string `json:"id"`
	Slug string `json:"slug"`
	// Revision is 0 if it is not known.
	Revision int `json:"revision,omitempty"`
	// Collection is empty for a private skill.
	Collection string `json:"collection,omitempty"`
}

// unknownCollection stands for that of a skill whose manifest does not give it. No collection has this name.
const unknownCollection = "?"

func heldOf(s *client.Skill) held {
	return held{ID: s.Id, Slug: s.Slug, Revision: s.Provenance.Revision, Collection: s.Collection()}
}

// answersTo reports whether a canonical ref may mean the skill, in some scope.
func (s held) answersTo(ref skill.Ref) bool {
	if ref.Qualified {
		return ref == skill.RefIn(cmp.Or(s.Collection, skill.PrivateName), s.Slug)
	}
	return ref.Name == s.ID || ref.Name == s.Slug
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// readManifest returns that of the tree at top; nil if there is no tree.
func readManifest(top string) *manifest {
	var m manifest
	if readJSON(filepath.Join(top, manifestName), &m) != nil || len(m.Files) == 0 {
		return nil
	}
	return &m
}

// readWhole is readManifest for a tree that has all its files as they were written.
func readWhole(top string) *manifest {
	if m := readManifest(top); m != nil && skilldir.Damaged(top, m.Files) == nil {
		return m
	}
	return nil
}

// heldIn returns the skills of the tree at top; none if there is no tree.
func heldIn(top string) []held {
	m := readManifest(top)
	if m == nil {
		return nil
	}
	var s client.Skill
	if m.Skills == nil && readJSON(filepath.Join(top, fetchedName), &s) == nil {
		m.Skills = []held{heldOf(&s)}
		for _, r := range s.Requirements {
			m.Skills = append(m.Skills, held{ID: r.Id, Slug: r.Slug, Collection: unknownCollection})
		}
	}
	return m.Skills
}

func (m *manifest) folder(top string) *skill.Folder {
	inTree := skill.Folder{Dir: m.Dir, PluginRoot: m.PluginRoot, HasOutside: m.HasOutside}
	return new(inTree.Under(filepath.ToSlash(top)))
}

// diskSize is about what some files take of a disk.
func diskSize(files []skill.File) (size int64) {
	const block = 4 << 10
	for _, f := range files {
		size += int64(f.Size) + block
	}
	return size
}

// treesIn returns the tops of the trees under a folder that match a pattern.
func treesIn(dir, pattern string) (tops []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // the pattern is valid
	for _, name := range names {
		if treePattern().MatchString(path.Base(name)) {
			tops = append(tops, filepath.Join(dir, name))
		}
	}
	return tops
}

// removeTree takes the manifest first, so that a tree that is half gone is none.
func removeTree(top string) error {
	if err := os.RemoveAll(filepath.Join(top, manifestName)); err != nil {
		return err
	}
	return os.RemoveAll(top)
}

// trim removes the trees that were used longest ago, until the rest fit the limit. The one that is named stays.
func (d Disk) trim(spared string) {
	root, err := d.writableRoot()
	if err != nil {
		return
	}
	_ = locked(root, func() error {
		room := d.Limit
		trimmed := map[string]bool{}
		for _, t := range byLastUse(root) {
			room -= t.size
			if filepath.Base(t.top) != spared && (room < 0 || time.Since(t.usedAt) > unusedFor) {
				_ = removeTree(t.top) // the next trim tries again
				trimmed[filepath.Dir(t.top)] = true
			}
		}
		for accountDir := range trimmed {
			_ = skilldir.Recover(accountDir)
			dropDeadNames(accountDir)
		}
		return nil
	})
}

type storedTree struct {
	top    string
	size   int64
	usedAt time.Time
}

// byLastUse returns the trees of all accounts, the one used last first. One without a manifest counts as the oldest.
func byLastUse(root string) (trees []storedTree) {
	for _, top := range treesIn(root, "*/*") {
		t := storedTree{top: top}
		info, err := os.Stat(filepath.Join(top, manifestName))
		if m := readManifest(top); m != nil && err == nil {
			t.size = diskSize(m.Files)
			t.usedAt = info.ModTime()
		}
		trees = append(trees, t)
	}
	slices.SortFunc(trees, func(a, b storedTree) int { return b.usedAt.Compare(a.usedAt) })
	return trees
}
