package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// User is a person or a program. Its id is the name that its private skills and revisions carry.
type User struct{ ent.Schema }

// Fields of a user.
func (User) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.Bool("disabled").Default(false),
		field.String("issuer").Optional().Comment("With subject, who they are at a sign-in provider."),
		field.String("subject").Optional(),
		field.String("fixed_role").Default("").
			Comment("A role that an admin set, which a sign-in gives in place of their groups'."),
	}
}

// Edges of a user.
func (User) Edges() []ent.Edge {
	return []ent.Edge{edge.To("tokens", Token.Type), edge.To("memberships", Membership.Type)}
}

// Indexes of a user.
func (User) Indexes() []ent.Index { return []ent.Index{index.Fields("issuer", "subject").Unique()} }

// Token is a credential. The last row is never deleted: once there is one, the server stays closed.
type Token struct{ ent.Schema }

// Fields of a token.
func (Token) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("hash").Unique().Immutable().Sensitive(),
		field.String("user_name").Immutable(),
		field.String("role"),
		field.Time("created_at").Immutable(),
		field.Time("expires_at").Optional().Nillable().Immutable(),
		field.Time("revoked_at").Optional().Nillable(),
		field.Bool("read_only").Default(false).Immutable(),
		field.String("only_collection").Default("").Immutable(),
		field.Bool("sso").Default(false).Immutable(),
		field.Bool("self_made").Default(false).Immutable(),
		field.String("label").Default("").Immutable(),
		field.String("created_by").Default("").Immutable(),
		field.String("parent_id").Default("").Immutable().Comment("The token that this one ends with."),
		field.Time("last_used_at").Optional().Nillable(),
	}
}

// Edges of a token.
func (Token) Edges() []ent.Edge {
	return []ent.Edge{edge.From("user", User.Type).Ref("tokens").Field("user_name").Unique().Required().Immutable()}
}

// Indexes of a token.
func (Token) Indexes() []ent.Index { return []ent.Index{index.Fields("user_name")} }

// Login is a terminal that waits for someone to approve its code in a browser.
type Login struct{ ent.Schema }

// Fields of a login.
func (Login) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("The hash of the secret that the terminal holds."),
		field.String("code").Unique().Immutable(),
		field.String("address").Immutable(),
		field.Time("expires_at").Immutable(),
		field.String("approved_with").Comment("The id of the approver's token."),
	}
}
