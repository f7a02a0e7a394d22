package harness

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/mirror"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	documentPath = lazy.Regexp(`\.(?:agents|claude|codex|cursor|pi)[/\\]+(?:agent[/\\]+)?skills[/\\]+([\w.-]+)[/\\]+SKILL\.md\b`)
	dollarName   = lazy.Regexp(`(?:^|\s)\$([a-z0-9][a-z0-9-]*)`)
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
	return firstGroups(documentPath(), cmp.Or(input.Command, input.Path, input.FilePath))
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
		r.leaveUses(skill.Invoked, e.Dir, firstGroups(dollarName(), e.Prompt))
	}
	name, _, isCommand := skill.SplitCommand(e.Prompt)
	if isCommand && r.Harness.nativeCommand == "/" && !strings.Contains(name, "/") && r.Harness.nativeSkill(e.Dir, name) != "" {
		r.leaveUses(skill.Invoked, e.Dir, []string{name})
		return ""
	}
	return e.Prompt
}
