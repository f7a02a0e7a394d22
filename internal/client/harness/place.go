package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Place is a harness as set up for one user or for one project.
type Place struct {
	*Harness
	// Root is the user's home, or the project's folder.
	Root    string
	Project bool
}

// Folder is the harness's own, wherever the environment has moved it.
func (p Place) Folder() string {
	if p.Project {
		return filepath.Join(p.Root, p.projectFolder)
	}
	folder := filepath.Join(cmp.Or(p.movedRoot(), p.Root), p.home)
	if rest, ok := strings.CutPrefix(p.home, ".config/"); ok && os.Getenv("XDG_CONFIG_HOME") != "" {
		folder = filepath.Join(os.Getenv("XDG_CONFIG_HOME"), rest)
	}
	return cmp.Or(os.Getenv(p.homeVariable), folder)
}

// ExtensionPath is the file through which it runs the hook.
func (p Place) ExtensionPath() string { return filepath.Join(p.Folder(), p.extension) }

// SkillsDir is where a skill is put for it to read.
func (p Place) SkillsDir() string {
	if p.ownSkills {
		return filepath.Join(p.Folder(), "skills")
	}
	return filepath.Join(cmp.Or(p.movedRoot(), p.Root), sharedSkills)
}

// HasPlugin reports whether its extension is code, and not settings.
func (p Place) HasPlugin() bool { return filepath.Ext(p.extension) == ".ts" }

func (p Place) movedRoot() string {
	if p.Project {
		return ""
	}
	return os.Getenv(p.rootVariable)
}

// Found returns the harnesses that are on the PATH, or that have been run by the user with this home.
func Found(home string) (found []*Harness) {
	for _, h := range All {
		_, notOnPath := exec.LookPath(h.program)
		_, neverRun := os.Stat(Place{Harness: h, Root: home}.Folder())
		if notOnPath == nil || neverRun == nil {
			found = append(found, h)
		}
	}
	return found
}

// PlacesFrom returns the places that a harness reads when it works in a folder:
// that one, those above it up to the repository's root, and the user's.
func (h *Harness) PlacesFrom(dir string) (places []Place) {
	for dir, _ = filepath.Abs(dir); ; dir = filepath.Dir(dir) {
		places = append(places, Place{h, dir, true})
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		places = append(places, Place{h, home, false})
	}
	return places
}
