package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Content is what an author wrote, stored once under the hash of its canonical form.
type Content struct{ ent.Schema }

// Fields of a content.
func (Content) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		// Text, because PostgreSQL's jsonb would rewrite the frontmatter's numbers.
		field.Text("header").Immutable().Comment("The JSON form of skill.Content, without its body and files."),
		field.Text("body").Immutable(),
	}
}

// Edges of a content.
func (Content) Edges() []ent.Edge {
	return []ent.Edge{
		edge.To("files", File.Type),
		edge.To("references", Reference.Type),
		edge.To("revisions", Revision.Type),
		edge.To("proposals", Proposal.Type),
		edge.To("upstream_of", Proposal.Type),
		edge.To("imported_by", Skill.Type),
		edge.To("analysis", Analysis.Type).Unique().Annotations(entsql.OnDelete(entsql.Cascade)),
	}
}

// Analysis is what a snapshot needs of a content that is some skill's newest.
// It is a cache: a missing one is made again.
type Analysis struct{ ent.Schema }

// Fields of an analysis.
func (Analysis) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("That of its content."),
		field.String("content_id").Immutable(),
		field.Int("format"),
		field.Bytes("body"),
		field.Bytes("terms"),
		field.Bytes("skill_references").Optional().Comment("A skill.Outline, as JSON."),
	}
}

// Edges of an analysis.
func (Analysis) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("content", Content.Type).Ref("analysis").Field("content_id").Unique().Required().Immutable(),
	}
}

// File is a file that a content bundles.
type File struct{ ent.Schema }

// Fields of a file.
func (File) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("content_id").Immutable(),
		field.String("blob_id").Immutable(),
		field.String("path").Immutable(),
		field.Int("size").Immutable(),
		field.Bool("executable").Immutable(),
	}
}

// Edges of a file.
func (File) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("content", Content.Type).Ref("files").Field("content_id").Unique().Required().Immutable(),
		edge.From("blob", Blob.Type).Ref("files").Field("blob_id").Unique().Required().Immutable(),
	}
}

// Indexes of a file.
func (File) Indexes() []ent.Index {
	return []ent.Index{index.Fields("content_id"), index.Fields("blob_id")}
}

// Blob is the bytes of a file under their digest.
type Blob struct{ ent.Schema }

// Fields of a blob.
func (Blob) Fields() []ent.Field {
	return []ent.Field{field.String("id").Immutable(), field.Bytes("data").Immutable()}
}

// Edges of a blob.
func (Blob) Edges() []ent.Edge {
	return []ent.Edge{edge.To("files", File.Type)}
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
