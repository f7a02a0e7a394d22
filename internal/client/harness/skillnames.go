package harness

import (
	"cmp"
	"encoding/json"
	"regexp"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	documentPath = lazy.Regexp(
		`\.(?:agents|claude|codex|cursor|pi)[/\\]+(?:agent[/\\]+)?skills[/\\]+([\w.-]+)[/\\]+SKILL\.md\b`,
	)
	dollarName = lazy.Regexp(`(?:^|\s)\$([a-z0-9][a-z0-9-]*)`)
)

// SkillNames returns the skills that a tool was asked to load, by name or by the path of their SKILL.md.
func (e *Event) SkillNames() []string {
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

// DollarNames returns the skills that the prompt names as Codex's users do: $name.
func (e *Event) DollarNames() []string { return firstGroups(dollarName(), e.Prompt) }

func firstGroups(pattern *regexp.Regexp, text string) (found []string) {
	const maxMatches = 10
	for _, match := range pattern.FindAllStringSubmatch(text, maxMatches) {
		found = append(found, match[1])
	}
	return skill.Distinct(found)
}
