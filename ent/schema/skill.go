// Package schema declares the tables. Every id is made by the application, so
// a database can be copied row by row, with no sequence to carry over.
package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Skill is a skill's present state. A deleted one keeps its row, for its history.
type Skill struct{ ent.Schema }

// Fields of a skill.
func (Skill) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("owner").Comment("Empty in the commons."),
		field.String("name"),
		field.String("slug"),
		field.String("live_slug").Optional().Nillable().Comment("Null unless live, so that only live skills clash."),
		field.String("live_token").Optional().Nillable().Comment("Null unless live and user-facing."),
		field.Text("description"),
		field.Text("not_for"),
		field.Strings("tool_whitelist"),
		field.Strings("applies_to"),
		field.Bool("user_facing"),
		field.Bool("user_only"),
		field.String("slash"),
		field.Text("frontmatter").Comment("JSON kept as text: PostgreSQL's jsonb would rewrite it."),
		field.Bool("archived"),
		field.Bool("deleted"),
		field.String("origin"),
		field.String("author"),
		field.Int("revision"),
		field.Time("updated_at"),
		field.String("seed"),
		field.String("imported"),
		field.Text("body"),
	}
}

// Edges of a skill.
func (Skill) Edges() []ent.Edge {
	return []ent.Edge{edge.To("files", File.Type), edge.To("revisions", Revision.Type)}
}

// Indexes of a skill.
func (Skill) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("owner", "live_slug").Unique(),
		index.Fields("owner", "live_token").Unique(),
		index.Fields("slug", "owner"),
	}
}

// File is a file that a skill bundles now.
type File struct{ ent.Schema }

// Fields of a file.
func (File) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("skill_id"),
		field.String("blob_id"),
		field.String("path"),
		field.Int("size"),
		field.Bool("executable"),
	}
}

// Edges of a file.
func (File) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("skill", Skill.Type).Ref("files").Field("skill_id").Unique().Required(),
		edge.To("blob", Blob.Type).Field("blob_id").Unique().Required(),
	}
}

// Indexes of a file.
func (File) Indexes() []ent.Index {
	return []ent.Index{index.Fields("skill_id", "path").Unique()}
}

// Blob is the bytes of a file under their digest. Revisions refer to blobs, so none is ever deleted.
type Blob struct{ ent.Schema }

// Fields of a blob.
func (Blob) Fields() []ent.Field {
	return []ent.Field{field.String("id").Immutable(), field.Bytes("data").Immutable()}
}

// Revision is a skill as one change left it.
type Revision struct{ ent.Schema }

// Fields of a revision.
func (Revision) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("skill_id").Immutable(),
		field.Int("number").Immutable(),
		field.String("action").Immutable(),
		field.String("author").Immutable(),
		field.Time("created_at").Immutable(),
		field.Text("content").Immutable().Comment("The JSON form of skill.Content."),
	}
}

// Edges of a revision.
func (Revision) Edges() []ent.Edge {
	return []ent.Edge{edge.From("skill", Skill.Type).Ref("revisions").Field("skill_id").Unique().Required().Immutable()}
}

// Indexes of a revision.
func (Revision) Indexes() []ent.Index {
	return []ent.Index{index.Fields("skill_id", "number").Unique()}
}

// Embedding is the vector of one text under one model.
type Embedding struct{ ent.Schema }

// Fields of an embedding.
func (Embedding) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("A hash of the model's name and the text."),
		field.Bytes("vector").Comment("Little-endian float32 values."),
	}
}
