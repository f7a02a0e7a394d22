package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Receipt says that one token was delivered one revision of a skill, once or more, within one hour.
// It is not in the change log, and it outlasts its user, its token and a purge of its skill.
type Receipt struct{ ent.Schema }

// Fields of a receipt. Its times are milliseconds since 1970, which both engines compare alike.
func (Receipt) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("A hash of the skill, the revision, the user, the token and the hour."),
		field.String("skill_id").Comment("Empty in a row that stands for deliveries which could not be recorded."),
		field.Int("revision"),
		field.String("user_name"),
		field.String("token_id"),
		field.Int64("first_at"),
		field.Int64("last_at"),
		field.Int64("expires_at"),
	}
}

// Indexes of a receipt.
func (Receipt) Indexes() []ent.Index {
	return []ent.Index{index.Fields("skill_id", "first_at"), index.Fields("expires_at")}
}
