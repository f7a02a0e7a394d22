package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Recall bars one content of a skill from delivery. It has no key to the content, so that it outlives a purge.
type Recall struct{ ent.Schema }

// Fields of a recall.
func (Recall) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("A hash of the skill and the digest."),
		field.String("skill_id").Immutable(),
		field.String("digest").Immutable().Comment("The content's id."),
		field.String("name").Immutable().Comment("The name that the content gives the skill."),
		field.Text("revisions").Immutable().Comment("The numbers of those that had the content, as JSON."),
		field.Text("reason").Immutable(),
		field.String("actor").Immutable(),
		field.Time("at").Immutable(),
	}
}

// Edges of a recall.
func (Recall) Edges() []ent.Edge {
	return []ent.Edge{edge.From("skill", Skill.Type).Ref("recalls").Field("skill_id").Unique().Required().Immutable()}
}

// Indexes of a recall.
func (Recall) Indexes() []ent.Index {
	return []ent.Index{index.Fields("skill_id"), index.Fields("digest")}
}
