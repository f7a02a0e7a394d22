package mirror

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

const namesFolder = "names"

func (c Cache) accountDir(root string) string { return filepath.Join(root, c.Client.Account()) }

func (c Cache) namesDir(root string) string { return filepath.Join(c.accountDir(root), namesFolder) }

// ownNames is the folder of the names that mean something to this cache's reader, in their scope.
func (c Cache) ownNames(root string) string {
	return filepath.Join(c.namesDir(root), strings.ToLower(string(c.Audience))+c.Client.ScopeKey())
}

// A lead is the tree that a name gives.
type lead struct {
	top       string
	checkedAt time.Time
}

var treePattern = lazy.Regexp(`^[0-9a-f]{16}$`)

// lookUp returns the tree that the server confirmed last for a name.
func (c Cache) lookUp(name string) (newest lead, cached bool) {
	for _, root := range c.roots() {
		file := filepath.Join(c.ownNames(root), name)
		tree, _ := os.ReadFile(file)
		info, err := os.Stat(file)
		top := filepath.Join(c.accountDir(root), string(tree))
		if err == nil && treePattern().Match(tree) && info.ModTime().After(newest.checkedAt) && exists(filepath.Join(top, manifestName)) {
			newest, cached = lead{top, info.ModTime()}, true
		}
	}
	return newest, cached
}

// remember notes that some names give a tree now, and that it is in use. In a sandbox that may fail, which only ages the copy.
func (c Cache) remember(root string, names []string, top string) {
	now := time.Now()
	_ = os.Chtimes(filepath.Join(top, manifestName), now, now)
	for _, name := range names {
		file := filepath.Join(c.ownNames(root), name)
		if tree, _ := os.ReadFile(file); string(tree) == filepath.Base(top) {
			_ = os.Chtimes(file, now, now)
		} else {
			_ = replaceFile(file, filepath.Base(top))
		}
	}
}

// replaceFile does not sync: a name that a crash has emptied reads as none.
func replaceFile(path, text string) error {
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(draft, []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// forget drops a name, and the tree that it gives.
func (c Cache) forget(name string) {
	for found, cached := c.lookUp(name); cached; found, cached = c.lookUp(name) {
		if removeTree(found.top) != nil {
			return
		}
	}
}

// forgetName drops a name, and the others of this scope that give its tree. The tree may serve other scopes.
func (c Cache) forgetName(name string, among []os.DirEntry) {
	dir := c.ownNames(c.Root)
	tree, _ := os.ReadFile(filepath.Join(dir, name))
	for _, entry := range among {
		if other, _ := os.ReadFile(filepath.Join(dir, entry.Name())); len(tree) > 0 && bytes.Equal(other, tree) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// removeTree takes the manifest first, so that a tree that is half gone is none.
func removeTree(top string) error {
	if err := os.RemoveAll(filepath.Join(top, manifestName)); err != nil {
		return err
	}
	return os.RemoveAll(top)
}
