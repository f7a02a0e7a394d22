package cache

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const namesFolder = "names"

// Wanted says which skill to get.
type Wanted struct {
	Ref      string
	Archived bool
	// Revision is nil for the newest.
	Revision *int
}

// key is the name of the file that remembers what was wanted. Only an id's has an underscore.
func (w Wanted) key() string {
	ref := skill.ParseRef(w.Ref)
	key := skill.FolderName(ref.Name)
	switch {
	case ref.IsID():
		key = ref.Name
	case ref.Qualified:
		key = skill.FolderName(ref.Collection) + "+" + key
	}
	if w.Archived && !ref.IsID() {
		key += ".archived"
	}
	if w.Revision != nil {
		key += fmt.Sprint(".", *w.Revision)
	}
	return key
}

// isPlainKey reports whether a key is that of a name with no collection and no revision.
func isPlainKey(key string) bool { return !strings.ContainsAny(key, "_+.") }

// isIDKey reports whether a text is the key of an id, with or without a revision.
func isIDKey(text string) bool {
	id, _, _ := strings.Cut(text, ".")
	return skill.ParseRef(id).IsID() && !strings.ContainsAny(text, `/\`)
}

// An index finds the trees of one audience and scope. It is a file for each key.
//
// The file of an id has the name of a tree, and the file of a name has the key of an id. So all the names of a skill
// lead to one copy. A plain name is the scope's own. Ids and qualified names are shared by all scopes without pins.
// In the files of earlier releases, a name has a tree itself, and an id is keyed as if it were a name.
type index struct {
	account
	// own and shared are folders under an account's names. They are the same for a scope with pins.
	own, shared string
}

func (c Cache) index() index {
	audience := strings.ToLower(string(c.Audience))
	x := index{account: c.account(), own: audience + c.Client.ScopeKey(), shared: audience + "-shared"}
	if scope := c.Client.Scope(); scope != nil && len(scope.Pins) > 0 {
		x.shared = x.own
	}
	return x
}

func (x index) path(root, folder, key string) string {
	return filepath.Join(x.dir(root), namesFolder, folder, key)
}

// ownPath is that of a file in the scope's own folder, under the usual root.
func (x index) ownPath(key string) string { return x.path(x.Root, x.own, key) }

// An entry is the file of a key.
type entry struct {
	root, text string
	checkedAt  time.Time
}

// read returns the entry for a key that the server confirmed last. Its text is empty if there is none.
func (x index) read(key string) (newest entry) {
	for _, root := range x.roots() {
		for _, folder := range []string{x.own, x.shared} {
			file := x.path(root, folder, key)
			info, err := os.Stat(file)
			if err != nil || !info.ModTime().After(newest.checkedAt) {
				continue
			}
			text, _ := os.ReadFile(file)
			newest = entry{root: root, text: string(text), checkedAt: info.ModTime()}
		}
	}
	return newest
}

// treeOf returns the top of the tree that an entry has; empty if it has none, or that is gone.
func (x index) treeOf(e entry) string {
	top := filepath.Join(x.dir(e.root), e.text)
	if !treePattern().MatchString(e.text) || !skilldir.Exists(filepath.Join(top, manifestName)) {
		return ""
	}
	return top
}

// lookUp returns the top of the tree that has what was wanted, and when the server last confirmed that.
// The top is empty if there is none.
func (x index) lookUp(w Wanted) (top string, checkedAt time.Time) {
	e := x.read(w.key())
	if e.text == "" && skill.ParseRef(w.Ref).IsID() { // as earlier releases keyed it
		w.Ref = skill.Slug(w.Ref)
		e = x.read(w.key())
	}
	if isIDKey(e.text) {
		return x.treeOf(x.read(e.text)), e.checkedAt
	}
	top = x.treeOf(e)
	if top != "" && !isIDKey(w.key()) { // an earlier release wrote the name, and the skill may have a newer copy
		if skills := heldIn(top); skills != nil {
			byID := x.read(Wanted{Ref: skills[0].ID, Revision: w.Revision}.key())
			top = cmp.Or(x.treeOf(byID), top)
		}
	}
	return top, e.checkedAt
}

// remember notes that what was wanted is s, which the tree at top has, and that the tree is in use.
// In a sandbox that may fail, which only ages the copy.
func (x index) remember(root string, w Wanted, s *client.Skill, top string) {
	touch(filepath.Join(top, manifestName))
	idKey := Wanted{Ref: s.Id, Revision: w.Revision}.key()
	folder := x.shared
	if slices.ContainsFunc(s.References, func(r client.Reference) bool { return r.Required }) {
		folder = x.own // another scope may give it other skills
	}
	x.write(x.path(root, folder, idKey), filepath.Base(top))

	if ref := skill.ParseRef(w.Ref); ref.Qualified {
		x.write(x.path(root, x.shared, w.key()), idKey)
	} else if !ref.IsID() {
		x.write(x.path(root, x.own, w.key()), idKey)
	}
	if !s.Archived && !skill.IsProposalID(s.Id) {
		qualified := skill.RefIn(cmp.Or(s.Collection(), skill.PrivateName), s.Name)
		x.write(x.path(root, x.shared, Wanted{Ref: qualified.String(), Revision: w.Revision}.key()), idKey)
	}
}

func (x index) write(file, text string) {
	if have, _ := os.ReadFile(file); string(have) == text {
		touch(file)
	} else {
		_ = x.writeNote(file, text)
	}
}

func touch(path string) {
	now := time.Now()
	_ = os.Chtimes(path, now, now)
}

// drop removes a key, and leaves its tree.
func (x index) drop(key string) {
	for _, root := range x.roots() {
		_ = os.Remove(x.path(root, x.own, key))
		_ = os.Remove(x.path(root, x.shared, key))
	}
}

// dropDeadNames removes the keys of all an account's scopes that lead to no tree.
func dropDeadNames(accountDir string) {
	files, _ := fs.Glob(os.DirFS(accountDir), namesFolder+"/*/*") // the pattern is valid
	live, aliases := map[string]bool{}, map[string]string{}
	for _, name := range files {
		file := filepath.Join(accountDir, name)
		data, _ := os.ReadFile(file)
		switch text := string(data); {
		case isIDKey(text):
			aliases[file] = text
		case !treePattern().MatchString(text): // a note of the prefetch
		case skilldir.Exists(filepath.Join(accountDir, text)):
			live[path.Base(name)] = true
		default:
			_ = os.Remove(file)
		}
	}
	for file, idKey := range aliases {
		if !live[idKey] {
			_ = os.Remove(file)
		}
	}
}
