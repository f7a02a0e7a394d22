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

// skillFolders returns those that a harness reads skills from by itself, nearest first.
func (h *Harness) skillFolders(dir string) (folders []string) {
	for _, t := range h.TargetsFrom(dir) {
		folders = append(folders, t.skillsDir(), filepath.Join(t.folder(), "skills"))
		if h.readsClaudeSkills {
			folders = append(folders, filepath.Join(t.Root, claudeCode.home, "skills"))
		}
	}
	return slices.Compact(folders)
}

// nativeSkill returns the folder of the harness's own skill with a name; empty if it has none.
func (h *Harness) nativeSkill(dir, name string) string {
	plugin, bare, qualified := strings.Cut(name, ":")
	var folders []string
	if qualified {
		name = bare
	} else {
		plugin, folders = "", h.skillFolders(dir)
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

// pluginFolders returns the folders of skills in the plugins that Claude Code has enabled: in the one with a name, or in all.
func pluginFolders(dir, name string) (folders []string) {
	var settings struct{ EnabledPlugins map[string]any }
	type installation struct{ InstallPath, ProjectPath string }
	var installed struct{ Plugins map[string][]installation }
	read := func(t Target, file string, into any) {
		data, _ := os.ReadFile(filepath.Join(t.folder(), file))
		_ = json.Unmarshal(data, into) // most are not there
	}
	targets := claudeCode.TargetsFrom(dir)
	for _, t := range slices.Backward(targets) { // the nearest has the last word
		read(t, "settings.json", &settings)
		read(t, "settings.local.json", &settings)
		read(t, "plugins/installed_plugins.json", &installed)
	}
	for _, id := range slices.Sorted(maps.Keys(installed.Plugins)) {
		if settings.EnabledPlugins[id] != true || name != "" && !strings.HasPrefix(id, name+"@") {
			continue
		}
		for _, i := range installed.Plugins[id] {
			if i.ProjectPath == "" || slices.ContainsFunc(targets, func(t Target) bool { return t.Root == i.ProjectPath }) {
				folders = append(folders, filepath.Join(i.InstallPath, "skills"))
			}
		}
	}
	return folders
}
