package harness

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// SkillFolders returns those that a harness reads skills from by itself, nearest first.
func (h *Harness) SkillFolders(dir string) (folders []string) {
	for _, p := range h.PlacesFrom(dir) {
		folders = append(folders, p.SkillsDir(), filepath.Join(p.Folder(), "skills"))
		if h.readsClaudeSkills {
			folders = append(folders, filepath.Join(p.Root, claudeCode.home, "skills"))
		}
	}
	return slices.Compact(folders)
}

// NativeSkill returns the folder of the harness's own skill with a name; empty if it has none.
func (h *Harness) NativeSkill(dir, name string) string {
	plugin, bare, qualified := strings.Cut(name, ":")
	var folders []string
	if qualified {
		name = bare
	} else {
		plugin = ""
		folders = h.SkillFolders(dir)
	}
	if !filepath.IsLocal(name) {
		return ""
	}
	if h == claudeCode {
		folders = append(folders, pluginFolders(dir, plugin)...)
	}
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(folder, name, skill.DocumentName)); err == nil {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// pluginFolders returns the folders of skills in the plugins that Claude Code has enabled:
// in the one with a name, or in all.
func pluginFolders(dir, name string) (folders []string) {
	var settings struct{ EnabledPlugins map[string]any }
	type installation struct{ InstallPath, ProjectPath string }
	var installed struct{ Plugins map[string][]installation }
	read := func(p Place, file string, into any) {
		data, _ := os.ReadFile(filepath.Join(p.Folder(), file))
		_ = json.Unmarshal(data, into) // most are not there
	}
	places := claudeCode.PlacesFrom(dir)
	for _, p := range slices.Backward(places) { // the nearest has the last word
		read(p, "settings.json", &settings)
		read(p, "settings.local.json", &settings)
		read(p, "plugins/installed_plugins.json", &installed)
	}
	for _, id := range slices.Sorted(maps.Keys(installed.Plugins)) {
		if settings.EnabledPlugins[id] != true || name != "" && !strings.HasPrefix(id, name+"@") {
			continue
		}
		for _, i := range installed.Plugins[id] {
			if i.ProjectPath == "" ||
				slices.ContainsFunc(places, func(p Place) bool { return p.Root == i.ProjectPath }) {
				folders = append(folders, filepath.Join(i.InstallPath, "skills"))
			}
		}
	}
	return folders
}
