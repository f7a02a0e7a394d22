package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// SkillFolders returns those that a harness reads skills from by itself, nearest first.
func (h *Harness) SkillFolders(dir string) (folders []string) {
	for _, p := range h.PlacesFrom(dir) {
		folders = append(folders, p.skillFolders()...)
	}
	return slices.Compact(folders)
}

func (p Place) skillFolders() []string {
	own := filepath.Join(p.Folder(), "skills")
	if p.Harness == openCode && os.Getenv("OPENCODE_DISABLE_EXTERNAL_SKILLS") != "" {
		return []string{own}
	}
	folders := []string{p.SkillsDir(), own}
	if p.readsClaudeFolder() {
		folders = append(folders, filepath.Join(p.Root, claudeCode.home, "skills"))
	}
	if p.Harness == cursor {
		folders = append(folders, filepath.Join(p.Root, codex.home, "skills"))
	}
	return folders
}

func (p Place) readsClaudeFolder() bool {
	switch p.Harness {
	case copilot:
		return p.Project
	case openCode:
		return os.Getenv("OPENCODE_DISABLE_CLAUDE_CODE")+os.Getenv("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS") == ""
	}
	return p.Harness == cursor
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
		for _, p := range enabledPlugins(dir) {
			if plugin == "" || plugin == p.name {
				folders = append(folders, filepath.Join(p.dir, "skills"))
			}
		}
	}
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(folder, name, skill.DocumentName)); err == nil {
			return filepath.Join(folder, name)
		}
	}
	return ""
}
