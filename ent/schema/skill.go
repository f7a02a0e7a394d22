// Package schema declares the tables. Every id is made by the application, so
// a database can be copied row by row, with no sequence to carry over.
package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Skill is a skill's identity and state. Its content is that of its head revision.
// A deleted skill keeps its row, for its history.
type Skill struct{ ent.Schema }

// Fields of a skill.
func (Skill) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("owner").Comment("Empty unless it is private."),
		field.String("collection_id").Optional().Comment("Null in the commons, and for a private skill."),
		field.String("name").Comment("The newest name. It outlives a purge."),
		field.String("slug_id"),
		field.String("live_slug").
			Optional().Nillable().Comment(
			"Null unless live, so that only live skills clash. It starts with any collection_id.",
		),
		field.String("live_token").Optional().Nillable().Comment("Likewise, and null unless user-facing."),
		field.String("state").Default("").Comment("A skill.State."),
		field.Time("named_at").Optional().Comment("When it last became the live holder of its name, if that is known."),
		field.String("seed"),
		field.String("imported_id").Optional().Comment("The content that an import last brought."),
		field.String("source_id").Optional(),
		field.String("source_path").Default(""),
		field.String("imported_into").Default("").
			Comment("The collection that its source is imported into, which a move does not change."),
		field.Text("teaching").Default("").Comment("Its example tasks, as JSON."),
		field.Int64("stored_bytes").Default(0).
			Comment("What a private skill takes of its owner's quota: its revisions' bytes, and its files'."),
	}
}

// Edges of a skill.
func (Skill) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("slug", Symbol.Type).Ref("skills").Field("slug_id").Unique().Required(),
		edge.To("revisions", Revision.Type),
		edge.To("proposals", Proposal.Type),
		edge.To("recalls", Recall.Type),
		// The revision holds this key, so that no two tables point at each other.
		edge.To("head", Revision.Type).Unique(),
		edge.From("imported", Content.Type).Ref("imported_by").Field("imported_id").Unique(),
		edge.From("collection", Collection.Type).Ref("skills").Field("collection_id").Unique(),
		edge.From("source", Source.Type).Ref("skills").Field("source_id").Unique(),
	}
}

// Indexes of a skill.
func (Skill) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("owner", "live_slug").Unique(),
		index.Fields("owner", "live_token").Unique(),
		index.Fields("slug_id", "owner"),
		index.Fields("imported_id"),
	}
}

// Revision fixes all the content that a fetch delivers. A purged one has no content and no rule texts.
type Revision struct{ ent.Schema }

// Fields of a revision.
func (Revision) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("skill_id").Immutable(),
		field.String("head_of_id").Optional().Comment("The skill's id, while this is its newest revision."),
		field.String("content_id").Optional(),
		field.Int("number").Immutable(),
		field.String("action").Immutable(),
		field.String("origin").Immutable(),
		field.String("author").Immutable(),
		field.String("approver").Default("").Immutable(),
		field.Time("created_at").Immutable(),
		field.String("purged_by").Optional(),
		field.String("source_commit").Default(""),
		field.Int64("bytes").Default(0).
			Immutable().Comment("What a private revision adds to its skill's stored_bytes, without files."),
	}
}

// Edges of a revision.
func (Revision) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("skill", Skill.Type).Ref("revisions").Field("skill_id").Unique().Required().Immutable(),
		edge.From("head_of", Skill.Type).Ref("head").Field("head_of_id").Unique(),
		edge.From("content", Content.Type).Ref("revisions").Field("content_id").Unique(),
		edge.To("rule_texts", RuleText.Type),
	}
}

// Indexes of a revision.
func (Revision) Indexes() []ent.Index {
	return []ent.Index{index.Fields("skill_id", "number").Unique(), index.Fields("content_id")}
}

// RuleText is a rule as it was worded at one time, stored once under its fingerprint.
type RuleText struct{ ent.Schema }

// Fields of a rule text.
func (RuleText) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("rule").Immutable(),
		field.Text("agent").Immutable(),
		field.Text("cli").Immutable(),
	}
}

// Edges of a rule text.
func (RuleText) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("revisions", Revision.Type).Ref("rule_texts"),
		edge.From("proposals", Proposal.Type).Ref("rule_texts"),
	}
}
