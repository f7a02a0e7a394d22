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
// The home folder is no project, and the search for one ends there.
func (h *Harness) skillPlaces(dir string) []Place {
	home, _ := os.UserHomeDir()
	all := h.PlacesFrom(dir)
	projects := slices.DeleteFunc(slices.Clone(all), func(p Place) bool { return !p.Project })
	users := all[len(projects):]
	_, noRepository := os.Lstat(filepath.Join(projects[len(projects)-1].Root, ".git"))
	if h == gemini || noRepository != nil && (h == codex || h == cursor) {
		projects = projects[:1]
	}
	if at := slices.IndexFunc(projects, func(p Place) bool { return p.Root == home }); at >= 0 {
		projects = projects[:at]
	}
	return append(projects, users...)
}
