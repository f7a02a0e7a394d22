package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A Shelf is a folder from which a harness tells its model of skills by itself.
type Shelf struct {
	Dir string
	// Plugin names the plugin that has the folder; empty if none does.
	Plugin string
	// Nested says that skills may lie deeper than in the folder's own subfolders.
	Nested bool
	// Shows reports whether the harness tells its model of a skill that lies there.
	Shows func(NativeDocument) bool
}

// A NativeDocument is what decides whether a harness shows the SKILL.md in a folder to its model.
type NativeDocument struct {
	Folder string `json:"-"`
	Name   string `json:"name"`
	// Strict says that it is a regular file that every harness can parse.
	Strict bool `json:"strict,omitempty"`
	// ForPaths says that it has the key paths, for which Claude Code holds it back until such a file is touched.
	ForPaths bool `json:"forPaths,omitempty"`
}

// Shelves returns those of the agent that sent an event.
// It has none for a subagent that may lack the tool for skills.
func (h *Harness) Shelves(e *Event) (shelves []Shelf) {
	h = cmp.Or(h.Borrower(e), h)
	withAllTools := []string{"", "default", "general-purpose", "Explore", "Plan"}
	if e.Occasion == Delegated && !slices.Contains(withAllTools, cmp.Or(e.AgentType, e.AgentName)) {
		return nil
	}
	places := h.skillPlaces(e.Dir)
	switches := sync.OnceValue(func() switches { return h.readSwitches(places) })
	add := func(dir, plugin string) {
		shows := func(d NativeDocument) bool {
			if h == claudeCode && d.ForPaths || h != claudeCode && !d.Strict {
				return false
			}
			return !switches().hide(d, plugin)
		}
		if !slices.ContainsFunc(shelves, func(s Shelf) bool { return s.Dir == dir && s.Plugin == plugin }) {
			shelves = append(shelves, Shelf{Dir: dir, Plugin: plugin, Nested: h.nestsSkills, Shows: shows})
		}
	}
	for _, p := range places {
		for _, dir := range p.skillFolders() {
			add(dir, "")
		}
	}
	if h == claudeCode {
		for _, plugin := range enabledPlugins(e.Dir) {
			for _, dir := range plugin.skillFolders() {
				add(dir, plugin.name)
			}
		}
	}
	return shelves
}

// skillPlaces returns the places whose skills a harness is sure to read when it works in a folder.
// The home folder and those above it are not a project's.
func (h *Harness) skillPlaces(dir string) []Place {
	places := h.PlacesFrom(dir)
	home, _ := os.UserHomeDir()
	here := places[0].Root
	inRepository := slices.ContainsFunc(places, func(p Place) bool {
		_, err := os.Lstat(filepath.Join(p.Root, ".git"))
		return p.Project && err == nil
	})
	staysHere := h == gemini || !inRepository && h != claudeCode && h != pi && h != openCode
	return slices.DeleteFunc(places, func(p Place) bool {
		toHome, err := filepath.Rel(p.Root, home)
		holdsHome := err == nil && filepath.IsLocal(toHome)
		return p.Project && (holdsHome || staysHere && p.Root != here)
	})
}
