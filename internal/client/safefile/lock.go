package safefile

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// lockStandIn locks a file in the user's cache folder, in place of a folder that cannot be locked itself.
func lockStandIn(dir string) (unlock func(), _ error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	locks := filepath.Join(cache, "skillgraph", "locks")
	if err := os.MkdirAll(locks, 0o700); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(locks, skill.HashOf(dir).String())).Lock()
}
