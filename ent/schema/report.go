package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Report says what failed in one revision of a skill. Closing one deletes it.
type Report struct{ ent.Schema }

// Fields of a report.
func (Report) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("skill_id").Immutable(),
		field.Int("revision").Immutable(),
		field.Text("text").Immutable(),
		field.String("author").Immutable(),
		field.Time("created_at").Immutable(),
	}
}

// Edges of a report.
func (Report) Edges() []ent.Edge {
	return []ent.Edge{edge.To("skill", Skill.Type).Field("skill_id").Unique().Required().Immutable()}
}

// Indexes of a report.
func (Report) Indexes() []ent.Index {
	return []ent.Index{index.Fields("skill_id"), index.Fields("author", "created_at")}
}
