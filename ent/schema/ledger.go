package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// Change is an entry of the change log. Its id is its position: writes are serialized, so that is commit order.
type Change struct{ ent.Schema }

// Annotations name the table. A server of the first schema looks for "changes" before anything else,
// so it can write nothing here.
func (Change) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Annotation{Table: "change_log"}}
}

// Fields of a change.
func (Change) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("id").Immutable().Annotations(entsql.Annotation{Incremental: new(false)}),
		field.String("kind").Immutable(),
		field.String("action").Immutable(),
		field.String("key").Immutable(),
		field.String("name").Immutable(),
		field.String("owner").Immutable().Comment("Set when the change is to a private skill."),
		field.String("collection_id").Default("").Immutable().Comment("Set when it is to a skill of a collection."),
		field.String("actor").Immutable(),
		field.Time("at").Immutable(),
		field.Int64("nonce").
			Immutable().Comment(
			"Random. It tells this entry from one that a restored backup later got at the same position.",
		),
		field.String("was_name").Default("").Immutable().Comment("A skill's name before the change, if it was live."),
		field.Bool("was_user_only").Default(false).Immutable(),
	}
}

// Seed records what was last shipped of one built-in, and outlives the built-in so that a deleted one stays deleted.
type Seed struct{ ent.Schema }

// Fields of a seed.
func (Seed) Fields() []ent.Field {
	return []ent.Field{field.String("id").Immutable(), field.Int("generation"), field.String("fingerprint")}
}
