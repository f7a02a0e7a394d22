package harness

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// An installedPlugin is one of Claude Code's.
type installedPlugin struct{ name, dir string }

// enabledPlugins returns those that Claude Code loads when it works in a folder.
func enabledPlugins(dir string) (plugins []installedPlugin) {
	var settings struct{ EnabledPlugins map[string]any }
	type installation struct{ InstallPath, ProjectPath string }
	var installed struct{ Plugins map[string][]installation }
	places := claudeCode.PlacesFrom(dir)
	readSettings(filepath.Join(places[len(places)-1].Folder(), "plugins", "installed_plugins.json"), &installed)
	if len(installed.Plugins) == 0 {
		return nil
	}
	for _, p := range slices.Backward(places) { // the nearest has the last word
		readSettings(filepath.Join(p.Folder(), "settings.json"), &settings)
		readSettings(filepath.Join(p.Folder(), "settings.local.json"), &settings)
	}
	for _, id := range slices.Sorted(maps.Keys(installed.Plugins)) {
		name, _, _ := strings.Cut(id, "@")
		for _, i := range installed.Plugins[id] {
			appliesHere := i.ProjectPath == "" ||
				slices.ContainsFunc(places, func(p Place) bool { return p.Root == i.ProjectPath })
			if settings.EnabledPlugins[id] == true && appliesHere {
				plugins = append(plugins, installedPlugin{name, i.InstallPath})
			}
		}
	}
	return plugins
}

// skillFolders returns the plugin's folders that are skills, or that hold some.
// Where several plugins share a repository, each has only the skills that its marketplace gives it.
func (p installedPlugin) skillFolders() (folders []string) {
	type description struct {
		Name   string
		Skills any
	}
	var manifest description
	var marketplace struct{ Plugins []description }
	readSettings(filepath.Join(p.dir, ".claude-plugin", "plugin.json"), &manifest)
	readSettings(filepath.Join(p.dir, ".claude-plugin", "marketplace.json"), &marketplace)
	paths := []any{"skills", manifest.Skills}
	for _, entry := range marketplace.Plugins {
		if entry.Name == p.name && entry.Skills != nil {
			paths[0] = entry.Skills
		}
	}
	for _, value := range paths {
		list, _ := value.([]any)
		for _, item := range append(list, value) {
			if path, ok := item.(string); ok && filepath.IsLocal(path) {
				folders = append(folders, filepath.Join(p.dir, path))
			}
		}
	}
	return folders
}
