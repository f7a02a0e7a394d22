package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// ToolUsage maps a tool's name to the skills that use it, in order of name. It
// covers known tools that a body mentions and every name on a whitelist, known or not.
// It may read every skill, so it is for people's pages and not for agents' calls.
func (v *View) ToolUsage() map[string][]*Entry {
	// Entries already know the tools that have a command. For a few others, a plain search rules out most skills quickly.
	const few = 16
	references := v.snapshot.references
	others := slices.DeleteFunc(slices.Collect(maps.Keys(references.tools)), func(name string) bool { return references.commands[name] != "" })
	mentions, usage := skill.NewMentions(others), map[string][]*Entry{}
	for e := range v.Skills() {
		names, text := e.ListedTools(), e.Instructions(skill.CLI)
		for _, command := range e.ToolCommands {
			names = append(names, command.Tool)
		}
		if len(others) > few || slices.ContainsFunc(others, func(name string) bool { return strings.Contains(text, name) }) {
			names = append(names, mentions.In(text)...)
		}
		for _, name := range skill.Distinct(names) {
			usage[name] = append(usage[name], e)
		}
	}
	return usage
}
