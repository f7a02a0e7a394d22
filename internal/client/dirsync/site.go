package dirsync

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/skilldir"
)

// A site is where a folder of skills lies.
type site struct {
	// place is the path that stands for it in skills.
	// In a git repository it starts at the root, so that every clone can use it.
	place string
	// shared says that others may get the folder. An agent's own, such as ~/.claude/skills, is not.
	shared bool
	inGit  bool
}

func siteOf(dir string) site {
	dir, _ = filepath.Abs(dir) // it was just written to
	agentsOwn := IsAgentsOwn(dir)
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if !skilldir.Exists(filepath.Join(root, ".git")) {
			continue
		}
		if fromRoot, err := filepath.Rel(root, dir); err == nil && !agentsOwn {
			return site{place: filepath.ToSlash(fromRoot), shared: true, inGit: true}
		}
		// Dotfiles, which an agent reads from any folder.
		return site{place: filepath.ToSlash(dir), shared: true, inGit: true}
	}
	return site{place: filepath.ToSlash(dir), shared: !agentsOwn}
}

// IsAgentsOwn reports whether a folder lies in a hidden one under the user's home, where it serves all their projects.
func IsAgentsOwn(dir string) bool {
	dir, _ = filepath.Abs(dir)
	home, _ := os.UserHomeDir()
	fromHome, err := filepath.Rel(home, dir)
	return err == nil && filepath.IsLocal(fromHome) && fromHome != "." && strings.HasPrefix(fromHome, ".")
}
