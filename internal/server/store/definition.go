package store

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/entityschema"
	"github.com/skillgraph/skillgraph/ent/reference"
	"github.com/skillgraph/skillgraph/ent/rule"
	"github.com/skillgraph/skillgraph/ent/tool"
	"github.com/skillgraph/skillgraph/ent/toolnative"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// definitionKeys returns the name of every tool, rule and schema.
func (r DefinitionReader) definitionKeys() (keys map[skill.Kind][]string, err error) {
	keys = map[skill.Kind][]string{}
	if keys[skill.KindTool], err = r.ent.Tool.Query().Select(tool.FieldName).Strings(r.ctx); err != nil {
		return nil, err
	}
	if keys[skill.KindRule], err = r.ent.Rule.Query().IDs(r.ctx); err != nil {
		return nil, err
	}
	keys[skill.KindSchema], err = r.ent.EntitySchema.Query().IDs(r.ctx)
	return keys, err
}

// loadDefinitions puts the named tools, rules and schemas in a delta. One that is missing was deleted.
func (r DefinitionReader) loadDefinitions(delta *skill.Delta, keys map[skill.Kind][]string) (err error) {
	delta.Tools, err = byKeys(keys[skill.KindTool], toTool, func(some []string) ([]*ent.Tool, error) {
		return r.ent.Tool.Query().Where(tool.NameIn(some...)).WithNative().All(r.ctx)
	})
	if err != nil {
		return err
	}
	delta.Rules, err = byKeys(keys[skill.KindRule], toRule, func(some []string) ([]*ent.Rule, error) {
		return r.ent.Rule.Query().Where(rule.IDIn(some...)).All(r.ctx)
	})
	if err != nil {
		return err
	}
	delta.Schemas, err = byKeys(keys[skill.KindSchema], toSchema, func(some []string) ([]*ent.EntitySchema, error) {
		return r.ent.EntitySchema.Query().Where(entityschema.IDIn(some...)).All(r.ctx)
	})
	delta.DeletedRules = missing(keys[skill.KindRule], delta.Rules, func(r skill.Rule) string { return r.ID })
	delta.DeletedSchemas = missing(keys[skill.KindSchema], delta.Schemas, func(s skill.EntitySchema) string {
		return s.Name
	})
	return err
}

// missing returns the keys that no value has.
func missing[T any](keys []string, values []T, keyOf func(T) string) []string {
	held := map[string]bool{}
	for _, value := range values {
		held[keyOf(value)] = true
	}
	return slices.DeleteFunc(skill.Distinct(keys), func(key string) bool { return held[key] })
}

// Tool returns the tool with a name, archived or not.
func (r DefinitionReader) Tool(name string) (*skill.Tool, error) {
	row, err := r.ent.Tool.Query().Where(tool.Name(name)).WithNative().Only(r.ctx)
	return found(row, err, toTool)
}

// SaveTool stores t with its native extension, and sets its id if it is new.
func (tx DefinitionWriter) SaveTool(t *skill.Tool, action skill.Action) error {
	if t.ID == "" {
		t.ID = newID("tl")
	}
	err := tx.ent.Tool.Create().SetID(t.ID).SetName(t.Name).SetDescription(t.Description).
		SetParameterSchema(string(t.ParameterSchema)).SetArchived(t.Archived).
		OnConflictColumns(tool.FieldID).UpdateNewValues().Exec(tx.ctx)
	if err != nil {
		return err
	}
	err = tx.ent.ToolNative.Create().SetID(t.ID).SetToolID(t.ID).SetHandler(t.Handler).
		SetNillableCliCommand(nullable(t.CLICommand)).
		OnConflictColumns(toolnative.FieldID).UpdateNewValues().UpdateCliCommand().Exec(tx.ctx)
	if err != nil {
		return err
	}
	if err := tx.whole.bindSymbol(skill.KindTool, t.Name, tx.ent.Symbol.Create().SetToolID(t.ID)); err != nil {
		return err
	}
	return tx.log(skill.KindTool, action, t.Name, t.Name)
}

// Rule returns the rule with an id.
func (r DefinitionReader) Rule(id string) (*skill.Rule, error) {
	row, err := r.ent.Rule.Get(r.ctx, id)
	return found(row, err, toRule)
}

// RulesOf returns the present text of each rule that a stored content refers to, sorted by id.
func (r DefinitionReader) RulesOf(id skill.ContentID) ([]skill.Rule, error) {
	rows, err := r.ent.Reference.Query().Where(reference.ContentID(string(id))).QuerySymbol().QueryRule().All(r.ctx)
	rules := convertAll(rows, toRule)
	return slices.SortedFunc(slices.Values(rules), func(a, b skill.Rule) int {
		return strings.Compare(a.ID, b.ID)
	}), err
}

// SaveRule stores r.
func (tx DefinitionWriter) SaveRule(r *skill.Rule, action skill.Action) error {
	err := tx.ent.Rule.Create().SetID(r.ID).SetAgent(r.Agent).SetCli(r.CLI).
		OnConflictColumns(rule.FieldID).UpdateNewValues().Exec(tx.ctx)
	if err != nil {
		return err
	}
	if err := tx.whole.bindSymbol(skill.KindRule, r.ID, tx.ent.Symbol.Create().SetRuleID(r.ID)); err != nil {
		return err
	}
	return tx.log(skill.KindRule, action, r.ID, r.ID)
}

// DeleteRule deletes a rule that exists.
func (tx DefinitionWriter) DeleteRule(id string) error {
	if err := tx.ent.Rule.DeleteOneID(id).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindRule, skill.Deleted, id, id)
}

// Schema returns the entity schema with a name.
func (r DefinitionReader) Schema(name string) (*skill.EntitySchema, error) {
	row, err := r.ent.EntitySchema.Get(r.ctx, name)
	return found(row, err, toSchema)
}

// SaveSchema stores s.
func (tx DefinitionWriter) SaveSchema(s *skill.EntitySchema, action skill.Action) error {
	err := tx.ent.EntitySchema.Create().SetID(s.Name).SetDescription(s.Description).SetDefinition(string(s.Definition)).
		OnConflictColumns(entityschema.FieldID).UpdateNewValues().Exec(tx.ctx)
	if err != nil {
		return err
	}
	if err := tx.whole.bindSymbol(skill.KindSchema, s.Name,
		tx.ent.Symbol.Create().SetEntitySchemaID(s.Name)); err != nil {
		return err
	}
	return tx.log(skill.KindSchema, action, s.Name, s.Name)
}

// DeleteSchema deletes an entity schema that exists.
func (tx DefinitionWriter) DeleteSchema(name string) error {
	if err := tx.ent.EntitySchema.DeleteOneID(name).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindSchema, skill.Deleted, name, name)
}
