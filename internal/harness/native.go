package harness

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/mirror"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// skillFolders returns those that a harness reads skills from by itself, nearest first.
func (h *Harness) skillFolders(dir string) (folders []string) {
	for _, t := range h.targetsFrom(dir) {
		folders = append(folders, t.skillsDir(), filepath.Join(t.folder(), "skills"))
		if h.readsClaudeSkills {
			folders = append(folders, filepath.Join(t.Root, claudeCode.home, "skills"))
		}
	}
	return slices.Compact(folders)
}

// nativeSkill returns the folder of the harness's own skill with a name; empty if it has none.
func (h *Harness) nativeSkill(dir, name string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	plugin, bare, qualified := strings.Cut(name, ":")
	var folders []string
	if qualified {
		name = bare
	} else {
		plugin, folders = "", h.skillFolders(dir)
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
	var installed struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	for _, t := range slices.Backward(claudeCode.targetsFrom(dir)) { // the nearest has the last word
		for file, into := range map[string]any{"settings.json": &settings, "plugins/installed_plugins.json": &installed} {
			data, _ := os.ReadFile(filepath.Join(t.folder(), file))
			_ = json.Unmarshal(data, into) // most are not there
		}
	}
	for id, copies := range installed.Plugins {
		if settings.EnabledPlugins[id] == true && len(copies) > 0 && (name == "" || strings.HasPrefix(id, name+"@")) {
			folders = append(folders, filepath.Join(copies[0].InstallPath, "skills"))
		}
	}
	return folders
}

var (
	documentPath = regexp.MustCompile(`([\w.-]+)[/\\]+SKILL\.md\b`)
	dollarName   = regexp.MustCompile(`(?:^|\s)\$([a-z0-9][a-z0-9-]*)`)
)

// skillNames returns the skills that a tool was asked to load, by name or by the path of their SKILL.md.
func (e *event) skillNames() []string {
	data := e.ToolInput
	if text := ""; json.Unmarshal(data, &text) == nil { // JSON in a string
		data = []byte(text)
	}
	var input struct {
		Skill, Name, Command, Path string
		FilePath                   string `json:"file_path"`
	}
	_ = json.Unmarshal(data, &input)
	if name := cmp.Or(input.Skill, input.Name); name != "" {
		return []string{name}
	}
	return firstGroups(documentPath, cmp.Or(input.Command, input.Path, input.FilePath))
}

func firstGroups(pattern *regexp.Regexp, text string) (found []string) {
	const most = 10
	for _, match := range pattern.FindAllStringSubmatch(text, most) {
		found = append(found, match[1])
	}
	return skill.Distinct(found)
}

// countNative counts the synced skills that the harness has loaded by itself.
func (r *reply) countNative(e *event) {
	kind := skill.Fetched
	if e.occasion == ranSkill {
		kind = skill.Invoked
	}
	names := e.skillNames()
	if len(names) > 0 && r.Agent != "" && r.claim(e) && r.enter(e.Dir) == nil {
		r.leaveUses(kind, e.Dir, names)
	}
}

// leaveUses leaves the counting to the process that outlives the hook. The server never hears of a skill that sync did not write.
func (r *reply) leaveUses(kind skill.UseKind, dir string, names []string) {
	for _, name := range names {
		if use, synced := mirror.UseOf(r.Harness.nativeSkill(dir, name), kind); synced {
			r.Leave(use)
			r.prefetch.Usage = r.Agent != ""
		}
	}
}

// unexpanded returns the prompt, or nothing if the harness runs it as a command of its own.
func (r *reply) unexpanded(e *event) string {
	if r.Harness.nativeCommand == "$" {
		r.leaveUses(skill.Invoked, e.Dir, firstGroups(dollarName, e.Prompt))
	}
	name, _, isCommand := skill.SplitCommand(e.Prompt)
	if isCommand && r.Harness.nativeCommand == "/" && !strings.Contains(name, "/") && r.Harness.nativeSkill(e.Dir, name) != "" {
		r.leaveUses(skill.Invoked, e.Dir, []string{name})
		return ""
	}
	return e.Prompt
}
