package catalog

import (
	"slices"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// definitions is what skills can name. Its copies share their nodes until one is written.
type definitions struct {
	tools   *btree.Map[string, skill.Tool]
	rules   *btree.Map[string, skill.Rule]
	schemas *btree.Map[string, skill.EntitySchema]
	// mentions finds the names of all tools.
	mentions skill.Mentions
}

func newDefinitions() *definitions {
	return &definitions{
		tools: &btree.Map[string, skill.Tool]{}, rules: &btree.Map[string, skill.Rule]{},
		schemas: &btree.Map[string, skill.EntitySchema]{},
	}
}

// after returns the definitions as a delta leaves them.
func (d *definitions) after(delta *skill.Delta) *definitions {
	if len(delta.Tools)+len(delta.Rules)+len(delta.Schemas)+len(delta.DeletedRules)+len(delta.DeletedSchemas) == 0 {
		return d
	}
	next := &definitions{tools: d.tools.Copy(), rules: d.rules.Copy(), schemas: d.schemas.Copy(), mentions: d.mentions}
	var newTools []string
	for _, tool := range delta.Tools {
		if _, known := next.tools.Set(tool.Name, tool); !known {
			newTools = append(newTools, tool.Name)
		}
	}
	if newTools != nil {
		next.mentions = d.mentions.With(newTools...)
	}
	for _, id := range delta.DeletedRules {
		next.rules.Delete(id)
	}
	for _, rule := range delta.Rules {
		next.rules.Set(rule.ID, rule)
	}
	for _, name := range delta.DeletedSchemas {
		next.schemas.Delete(name)
	}
	for _, schema := range delta.Schemas {
		next.schemas.Set(schema.Name, schema)
	}
	return next
}

// resolve returns an entry with the tools and schemas that a fetch of it delivers.
// body is its body, which may be left out if it has no rules and names no tool.
// Clients hold the version and the digest, so how they are made must not change.
func (d *definitions) resolve(e Entry, body string) *Entry {
	hashed := []string{e.ContentID.Fingerprint(), string(e.Layer())}
	if e.Collection != "" {
		hashed = append(hashed, e.Collection.Name())
	}
	for _, id := range e.RuleMarkers {
		if rule := skill.FindRule(e.Rules, id); rule != nil {
			hashed = append(hashed, rule.Fingerprint())
		}
	}
	e.version = skill.HashOf(hashed...)

	e.tools, e.ToolCommands, e.Schemas = d.toolsOf(&e, body), nil, nil
	for _, name := range e.tools {
		if tool, _ := d.tools.Get(name); tool.Command() != "" {
			e.ToolCommands = append(e.ToolCommands, skill.ToolCommand{Tool: name, Command: tool.CLICommand})
			hashed = append(hashed, name, tool.CLICommand)
		}
	}
	for _, name := range e.AppliesTo {
		if schema, ok := d.schemas.Get(name); ok {
			e.Schemas = append(e.Schemas, schema)
			hashed = append(hashed, schema.Fingerprint())
		}
	}
	e.digest = skill.HashOf(append(hashed, e.Subagents...)...)
	return &e
}

// toolSieve returns a test that is true of each skill that names a tool. It is true of few others,
// if there are enough skills to repay the work. That spares a start from unpacking most bodies.
func (d *definitions) toolSieve(skills int) func(search.Terms) bool {
	if skills < d.tools.Len() {
		return func(search.Terms) bool { return true }
	}
	return search.NewSieve(d.tools.Keys()).Catches
}

func (d *definitions) toolsOf(e *Entry, body string) []string {
	names := d.mentions.In(skill.Render(body, e.Rules, skill.CLI))
	for _, name := range e.ListedTools() {
		if _, known := d.tools.Get(name); known {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Tools returns the live or the archived tools, sorted by name.
func (d Dictionary) Tools(archived bool) []skill.Tool {
	return slices.DeleteFunc(d.view.snapshot.definitions.tools.Values(), func(t skill.Tool) bool {
		return t.Archived != archived
	})
}

// Tool returns the tool with a name, archived or not.
func (d Dictionary) Tool(name string) (skill.Tool, error) {
	return named(d.view, d.view.snapshot.definitions.tools, "tool", name)
}

// Rules returns the rules, sorted by id.
func (d Dictionary) Rules() []skill.Rule { return d.view.snapshot.definitions.rules.Values() }

// Rule returns the rule with an id.
func (d Dictionary) Rule(id string) (skill.Rule, error) {
	return named(d.view, d.view.snapshot.definitions.rules, "rule", id)
}

// RulesNamedBy returns today's text of each rule that a body has a marker for.
func (d Dictionary) RulesNamedBy(body string) (rules []skill.Rule) {
	for _, id := range skill.RuleIDs(body) {
		if rule, ok := d.view.snapshot.definitions.rules.Get(id); ok {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Schemas returns the entity schemas, sorted by name.
func (d Dictionary) Schemas() []skill.EntitySchema {
	return d.view.snapshot.definitions.schemas.Values()
}

// Schema returns the entity schema with a name.
func (d Dictionary) Schema(name string) (skill.EntitySchema, error) {
	return named(d.view, d.view.snapshot.definitions.schemas, "schema", name)
}

func named[V any](v *View, all *btree.Map[string, V], what, name string) (V, error) {
	value, ok := all.Get(name)
	if ok {
		return value, nil
	}
	return value, v.hinter().unknown(what, name, func(yield func(slug, name string) bool) {
		all.Scan(func(name string, _ V) bool { return yield(skill.Slug(name), name) })
	})
}
