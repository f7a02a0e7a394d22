package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
)

// Source is where an import read some skills, stored once under the hash of its fields.
type Source struct{ ent.Schema }

// Fields of a source.
func (Source) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("url").Immutable(),
		field.String("git_ref").Immutable(),
		field.String("dir").Immutable(),
		field.String("plugin").Immutable(),
	}
}

// Edges of a source.
func (Source) Edges() []ent.Edge { return []ent.Edge{edge.To("skills", Skill.Type)} }

// Checkpoint is what one collection remembers of its last imports.
type Checkpoint struct{ ent.Schema }

// Fields of a checkpoint.
func (Checkpoint) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("The collection's key."),
		field.Text("sources").Comment("The JSON form of skill.Checkpoints."),
	}
}
