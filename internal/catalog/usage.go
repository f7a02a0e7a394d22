package catalog

import (
	"maps"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// ToolUsage maps a tool's name to the skills that use it, in order of name. It
// covers known tools that a body mentions and every name on a whitelist, known or not.
// It reads every skill, so it is for people's pages and not for agents' calls.
func (v *View) ToolUsage() map[string][]*Entry {
	mentions := skill.NewMentions(slices.Collect(maps.Keys(v.snapshot.references.tools)))
	usage := map[string][]*Entry{}
	for e := range v.Skills() {
		for _, name := range skill.Distinct(append(mentions.In(e.Instructions(skill.CLI)), e.ListedTools()...)) {
			usage[name] = append(usage[name], e)
		}
	}
	return usage
}
