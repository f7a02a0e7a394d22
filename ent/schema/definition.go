package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
)

// Tool is the base that every kind of tool shares.
type Tool struct{ ent.Schema }

// Fields of a tool.
func (Tool) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("name").Unique(),
		field.Text("description"),
		field.Text("parameter_schema"),
		field.Bool("archived"),
	}
}

// Edges of a tool.
func (Tool) Edges() []ent.Edge {
	return []ent.Edge{edge.To("native", ToolNative.Type).Unique(), edge.To("known_as", Symbol.Type).Unique()}
}

// ToolNative extends a tool, one to one, with how it runs on the agent's own machine.
type ToolNative struct{ ent.Schema }

// Fields of a native tool.
func (ToolNative) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("tool_id"),
		field.String("handler"),
		field.String("cli_command").Optional().Nillable(),
	}
}

// Edges of a native tool.
func (ToolNative) Edges() []ent.Edge {
	return []ent.Edge{edge.From("tool", Tool.Type).Ref("native").Field("tool_id").Unique().Required()}
}

// Rule is one step, worded for each audience.
type Rule struct{ ent.Schema }

// Fields of a rule.
func (Rule) Fields() []ent.Field {
	return []ent.Field{field.String("id").Immutable(), field.Text("agent"), field.Text("cli")}
}

// Edges of a rule.
func (Rule) Edges() []ent.Edge { return []ent.Edge{edge.To("known_as", Symbol.Type).Unique()} }

// EntitySchema is a JSON Schema. Its id is its name.
type EntitySchema struct{ ent.Schema }

// Fields of an entity schema.
func (EntitySchema) Fields() []ent.Field {
	return []ent.Field{field.String("id").Immutable(), field.Text("description"), field.Text("definition")}
}

// Edges of an entity schema.
func (EntitySchema) Edges() []ent.Edge { return []ent.Edge{edge.To("known_as", Symbol.Type).Unique()} }
