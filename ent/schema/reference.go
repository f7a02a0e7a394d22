package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Reference joins a content to a name that its author declared.
type Reference struct{ ent.Schema }

// Annotations name the table, since REFERENCES is a word of SQL.
func (Reference) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Annotation{Table: "content_references"}}
}

// Fields of a reference.
func (Reference) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("content_id").Immutable(),
		field.String("symbol_id").Immutable(),
		field.Bool("required").Immutable(),
	}
}

// Edges of a reference.
func (Reference) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("content", Content.Type).Ref("references").Field("content_id").Unique().Required().Immutable(),
		edge.From("symbol", Symbol.Type).Ref("references").Field("symbol_id").Unique().Required().Immutable(),
	}
}

// Indexes of a reference.
func (Reference) Indexes() []ent.Index {
	return []ent.Index{index.Fields("content_id"), index.Fields("symbol_id")}
}

// Symbol is the name that a reference points at, whether or not anything has it. So either side can be written first.
type Symbol struct{ ent.Schema }

// Fields of a symbol.
func (Symbol) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("The kind and the name, as in TOOL/get_node or SKILL/release-notes."),
		field.String("tool_id").Optional(),
		field.String("rule_id").Optional(),
		field.String("entity_schema_id").Optional(),
	}
}

// Edges of a symbol. Each layer may have a skill under it.
func (Symbol) Edges() []ent.Edge {
	return []ent.Edge{
		edge.To("references", Reference.Type),
		edge.To("skills", Skill.Type),
		edge.From("tool", Tool.Type).Ref("known_as").Field("tool_id").Unique(),
		edge.From("rule", Rule.Type).Ref("known_as").Field("rule_id").Unique(),
		edge.From("entity_schema", EntitySchema.Type).Ref("known_as").Field("entity_schema_id").Unique(),
	}
}
