package catalog

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// definitions is what skills can name.
type definitions struct {
	tools   map[string]skill.Tool
	rules   map[string]skill.Rule
	schemas map[string]skill.EntitySchema
	// commands holds the live tools that have a command.
	commands map[string]string
	// mentions finds the names of all tools.
	mentions skill.Mentions
}

func newDefinitions(all *skill.Definitions) *definitions {
	r := &definitions{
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
	r.mentions = skill.NewMentions(slices.Collect(maps.Keys(r.tools)))
	return r
}

// resolve works out what a fetch of s delivers. Clients hold the version and the digest, so how they are made must not change.
func (r *definitions) resolve(s *skill.Skill) *Entry {
	e := &Entry{Skill: s, slug: s.Slug(), command: s.Command(), RuleMarkers: skill.RuleIDs(s.Body), references: referencesOf(s)}
	hashed := []string{s.ContentID.Fingerprint(), string(s.Layer())}
	for _, id := range e.RuleMarkers {
		if rule := skill.FindRule(s.Rules, id); rule != nil {
			hashed = append(hashed, rule.Fingerprint())
		}
	}
	e.version = skill.HashOf(hashed...)

	e.tools = r.toolsOf(e)
	for _, name := range e.tools {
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

func (r *definitions) toolsOf(e *Entry) []string {
	names := r.mentions.In(e.Instructions(skill.CLI))
	for _, name := range e.ListedTools() {
		if _, known := r.tools[name]; known {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// affectedBy yields the skills that may resolve differently under other definitions. One may come twice.
func (s *Snapshot) affectedBy(next *definitions) iter.Seq[*Entry] {
	old := s.definitions
	return func(yield func(*Entry) bool) {
		for _, name := range differingKeys(next.commands, old.commands) {
			s.links.to(skill.KindTool, name)(yield)
		}
		for _, name := range differingKeys(next.schemas, old.schemas) {
			s.links.to(skill.KindSchema, name)(yield)
		}
		tools, schemas := newKeys(next.tools, old.tools), newKeys(next.schemas, old.schemas)
		if len(tools)+len(schemas) == 0 {
			return
		}
		s.byID.Scan(func(_ string, e *Entry) bool {
			instructions := e.Instructions(skill.CLI)
			named := slices.ContainsFunc(tools, func(name string) bool { return strings.Contains(instructions, name) })
			return !named && !overlap(e.ListedTools(), tools) && !overlap(e.AppliesTo, schemas) || yield(e)
		})
	}
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

func newKeys[V any](next, old map[string]V) (keys []string) {
	for key := range next {
		if _, ok := old[key]; !ok {
			keys = append(keys, key)
		}
	}
	return keys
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
	return slices.DeleteFunc(sortedValues(v.snapshot.definitions.tools), func(t skill.Tool) bool { return t.Archived != archived })
}

// Tool returns the tool with a name, archived or not.
func (v *View) Tool(name string) (skill.Tool, error) {
	return named(v.snapshot.definitions.tools, "tool", name)
}

// Rules returns the rules, sorted by id.
func (v *View) Rules() []skill.Rule { return sortedValues(v.snapshot.definitions.rules) }

// Rule returns the rule with an id.
func (v *View) Rule(id string) (skill.Rule, error) {
	return named(v.snapshot.definitions.rules, "rule", id)
}

// RulesNamedBy returns today's text of each rule that a body has a marker for.
func (v *View) RulesNamedBy(body string) (rules []skill.Rule) {
	for _, id := range skill.RuleIDs(body) {
		if rule, ok := v.snapshot.definitions.rules[id]; ok {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Schemas returns the entity schemas, sorted by name.
func (v *View) Schemas() []skill.EntitySchema { return sortedValues(v.snapshot.definitions.schemas) }

// Schema returns the entity schema with a name.
func (v *View) Schema(name string) (skill.EntitySchema, error) {
	return named(v.snapshot.definitions.schemas, "schema", name)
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
