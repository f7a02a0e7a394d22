package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// references is what skills can name.
type references struct {
	tools   map[string]skill.Tool
	rules   map[string]skill.Rule
	schemas map[string]skill.EntitySchema
	// commands holds the live tools that have a command; mentions finds their names.
	commands map[string]string
	mentions skill.Mentions
}

func newReferences(all *skill.References) *references {
	r := &references{
		tools: map[string]skill.Tool{}, rules: map[string]skill.Rule{},
		schemas: map[string]skill.EntitySchema{}, commands: map[string]string{},
	}
	for _, tool := range all.Tools {
		r.tools[tool.Name] = tool
		if !tool.Archived && tool.CLICommand != "" {
			r.commands[tool.Name] = tool.CLICommand
		}
	}
	for _, rule := range all.Rules {
		r.rules[rule.ID] = rule
	}
	for _, schema := range all.Schemas {
		r.schemas[schema.Name] = schema
	}
	r.mentions = skill.NewMentions(slices.Collect(maps.Keys(r.commands)))
	return r
}

// resolve works out what a fetch of s delivers.
func (r *references) resolve(s *skill.Skill) *Entry {
	e := &Entry{Skill: s, slug: s.Slug(), token: s.Token(), ruleIDs: skill.RuleIDs(s.Body)}
	hashed := []string{s.Fingerprint(), string(s.Layer())}
	for _, id := range e.ruleIDs {
		if rule, ok := r.rules[id]; ok {
			if e.rules == nil {
				e.rules = map[string]skill.Rule{}
			}
			e.rules[id] = rule
			hashed = append(hashed, rule.Fingerprint())
		}
	}
	e.version = skill.HashOf(hashed...)

	names := append(r.mentions.In(e.Instructions(skill.CLI)), s.ListedTools()...)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if command, ok := r.commands[name]; ok {
			e.ToolCommands = append(e.ToolCommands, skill.ToolCommand{Tool: name, Command: command})
			hashed = append(hashed, name, command)
		}
	}
	for _, name := range s.AppliesTo {
		if schema, ok := r.schemas[name]; ok {
			e.Schemas = append(e.Schemas, schema)
			hashed = append(hashed, schema.Fingerprint())
		}
	}
	e.digest = skill.HashOf(hashed...)
	return e
}

// differences names what differs between two sets of references.
type differences struct{ commands, rules, schemas []string }

func (r *references) differences(old *references) differences {
	return differences{differingKeys(r.commands, old.commands), differingKeys(r.rules, old.rules), differingKeys(r.schemas, old.schemas)}
}

// touch reports whether e may resolve differently. A plain search for a name
// can say yes wrongly, and is many times faster than resolving every skill.
func (d differences) touch(e *Entry) bool {
	instructions := e.Instructions(skill.CLI)
	return overlap(e.ruleIDs, d.rules) || overlap(e.AppliesTo, d.schemas) || overlap(e.ListedTools(), d.commands) ||
		slices.ContainsFunc(d.commands, func(name string) bool { return strings.Contains(instructions, name) })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

func differingKeys[V comparable](a, b map[string]V) (keys []string) {
	for key, value := range a {
		if other, ok := b[key]; !ok || other != value {
			keys = append(keys, key)
		}
	}
	for key := range b {
		if _, ok := a[key]; !ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// Tools returns the live or the archived tools, sorted by name.
func (v *View) Tools(archived bool) []skill.Tool {
	return slices.DeleteFunc(sortedValues(v.snapshot.references.tools), func(t skill.Tool) bool { return t.Archived != archived })
}

// Tool returns the tool with a name, archived or not.
func (v *View) Tool(name string) (skill.Tool, error) {
	return named(v.snapshot.references.tools, "tool", name)
}

// Rules returns the rules, sorted by id.
func (v *View) Rules() []skill.Rule { return sortedValues(v.snapshot.references.rules) }

// Rule returns the rule with an id.
func (v *View) Rule(id string) (skill.Rule, error) {
	return named(v.snapshot.references.rules, "rule", id)
}

// Schemas returns the entity schemas, sorted by name.
func (v *View) Schemas() []skill.EntitySchema { return sortedValues(v.snapshot.references.schemas) }

// Schema returns the entity schema with a name.
func (v *View) Schema(name string) (skill.EntitySchema, error) {
	return named(v.snapshot.references.schemas, "schema", name)
}

func named[V any](all map[string]V, what, name string) (V, error) {
	value, ok := all[name]
	if !ok {
		return value, notFound(what, name, maps.Keys(all))
	}
	return value, nil
}

func sortedValues[V any](all map[string]V) []V {
	values := make([]V, 0, len(all))
	for _, key := range slices.Sorted(maps.Keys(all)) {
		values = append(values, all[key])
	}
	return values
}
