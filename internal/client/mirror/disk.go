package mirror

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// DefaultLimit holds some thousands of usual skills.
const DefaultLimit = 256 << 20

// unusedFor is how long a tree that nobody gets is kept.
const unusedFor = 30 * 24 * time.Hour

// Disk is where the caches of all accounts lie.
type Disk struct {
	// Root is the usual place. Spare is in the temporary folder, for a sandbox that may write nowhere else.
	Root, Spare string
	// Limit is about the most bytes that the trees under either take.
	Limit int64
}

// roots returns the places to read. Another user could have made the spare one.
func (d Disk) roots() []string {
	if info, err := os.Lstat(d.Spare); err == nil && info.IsDir() && isPrivate(info) {
		return []string{d.Root, d.Spare}
	}
	return []string{d.Root}
}

// writableRoot returns the first place that can be written.
func (d Disk) writableRoot() (string, error) {
	err := prepareRoot(d.Root)
	if err == nil {
		return d.Root, nil
	}
	if d.Spare != "" && os.MkdirAll(d.Spare, 0o700) == nil && len(d.roots()) > 1 && prepareRoot(d.Spare) == nil {
		return d.Spare, nil
	}
	return "", err
}

func prepareRoot(root string) error {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(root); err == nil && !isPrivate(info) {
		if err := os.Chmod(root, 0o700); err != nil { //nolint:gosec // a folder
			return err
		}
	}
	lock, err := os.OpenFile(lockPath(root), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return lock.Close()
}

func lockPath(root string) string { return filepath.Join(root, skillmd.WorkingPrefix+"lock") }

// lockRoot keeps out others who write or trim.
func lockRoot(root string) (unlock func(), err error) {
	return lockedfile.MutexAt(lockPath(root)).Lock()
}

// Clear removes the caches of all accounts.
func (d Disk) Clear() (err error) {
	for _, root := range d.roots() {
		err = errors.Join(err, os.RemoveAll(root))
	}
	return err
}

type storedTree struct {
	top    string
	size   int64
	usedAt time.Time
}

// trim removes the trees that were used longest ago, until the rest fit the limit. The one that is named stays.
func (d Disk) trim(spared string) {
	root, err := d.writableRoot()
	if err != nil {
		return
	}
	unlock, err := lockRoot(root)
	if err != nil {
		return
	}
	defer unlock()
	trees := treesIn(root)
	slices.SortFunc(trees, func(a, b storedTree) int { return b.usedAt.Compare(a.usedAt) })
	room, removed := d.Limit, false
	for _, t := range trees {
		if room -= t.size; filepath.Base(t.top) != spared && (room < 0 || time.Since(t.usedAt) > unusedFor) {
			removed = removeTree(t.top) == nil || removed
		}
	}
	if removed {
		dropDeadNames(root)
	}
}

// treesIn takes a tree without a manifest, which a killed process left, for the oldest.
func treesIn(root string) (trees []storedTree) {
	names, _ := fs.Glob(os.DirFS(root), "*/*") // the pattern is valid
	for _, name := range names {
		if !treePattern().MatchString(path.Base(name)) {
			continue
		}
		stored := storedTree{top: filepath.Join(root, name)}
		var t tree
		if info, err := os.Stat(filepath.Join(stored.top, manifestName)); err == nil && readJSON(filepath.Join(stored.top, manifestName), &t) == nil {
			stored.size, stored.usedAt = t.size(), info.ModTime()
		}
		trees = append(trees, stored)
	}
	return trees
}

func dropDeadNames(root string) {
	names, _ := fs.Glob(os.DirFS(root), "*/"+namesFolder+"/*/*")
	for _, name := range names {
		account, _, _ := strings.Cut(name, "/")
		if tree, _ := os.ReadFile(filepath.Join(root, name)); treePattern().Match(tree) && !exists(filepath.Join(root, account, string(tree))) {
			_ = os.Remove(filepath.Join(root, name))
		}
	}
}
