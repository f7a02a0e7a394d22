package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Collection is a named set of skills. A deleted one keeps its row, which says who may read its skills' history.
// The commons has a row only once its settings are changed, and no skill points at that.
type Collection struct{ ent.Schema }

// Fields of a collection.
func (Collection) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("Its name, a dot and a random part."),
		field.String("live_name").Optional().Nillable().Unique().Comment("Null once it is deleted."),
		field.String("description"),
		field.String("visibility"),
		field.Bool("review").Default(false),
		field.Time("reviewed_at").Optional().Comment("When review was last turned on, if that is known."),
		field.Bool("required").Default(false),
		field.String("managed_by").Default("").Comment("The only user who writes it; empty unless it is kept in git."),
		field.Bool("allow_executables").Default(false),
	}
}

// Edges of a collection.
func (Collection) Edges() []ent.Edge {
	return []ent.Edge{edge.To("skills", Skill.Type), edge.To("memberships", Membership.Type)}
}

// Membership lets a user see a collection, and a maintainer write it.
type Membership struct{ ent.Schema }

// Fields of a membership.
func (Membership) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("collection_id").Immutable(),
		field.String("user_name").Immutable(),
		field.Bool("maintainer"),
		field.Bool("from_group").Default(false),
	}
}

// Edges of a membership.
func (Membership) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("collection", Collection.Type).Ref("memberships").Field("collection_id").
			Unique().Required().Immutable(),
		edge.From("user", User.Type).Ref("memberships").Field("user_name").Unique().Required().Immutable(),
	}
}

// Indexes of a membership.
func (Membership) Indexes() []ent.Index { return []ent.Index{index.Fields("collection_id")} }
