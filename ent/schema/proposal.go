package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Proposal is a change that waits for a reviewer, or did.
type Proposal struct{ ent.Schema }

// Fields of a proposal.
func (Proposal) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("collection_id").Immutable().Comment("Empty for the commons, which may have no row."),
		field.String("kind"),
		field.String("subject").Comment("What it would change. An author has one open proposal for each."),
		field.String("name"),
		field.String("skill_id").Optional(),
		field.Int("base").Comment("The revision that it was made against."),
		field.String("content_id").Optional(),
		field.String("upstream_id").Optional().
			Comment("What an import read, if the content is that merged with changes made in the registry."),
		field.Text("details").Comment("The JSON form of skill.ProposalDetails."),
		field.String("action"),
		field.String("batch"),
		field.String("author"),
		field.Text("note"),
		field.String("state"),
		field.Int("version"),
		field.String("decided_by"),
		field.Int64("bytes").Comment("What it takes of its author's quota."),
		field.Time("created_at").Immutable(),
		field.Time("updated_at"),
	}
}

// Edges of a proposal.
func (Proposal) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("skill", Skill.Type).Ref("proposals").Field("skill_id").Unique(),
		edge.From("content", Content.Type).Ref("proposals").Field("content_id").Unique(),
		edge.From("upstream", Content.Type).Ref("upstream_of").Field("upstream_id").Unique(),
		edge.To("rule_texts", RuleText.Type),
		edge.To("comments", Comment.Type),
	}
}

// Indexes of a proposal.
func (Proposal) Indexes() []ent.Index {
	return []ent.Index{
		// SQLite takes the index that matches the most columns, so this one has all that a new proposal looks for.
		index.Fields("subject", "state", "collection_id", "author"),
		// This one lets the quota pass over the approved proposals.
		index.Fields("author", "bytes"),
		index.Fields("skill_id"), index.Fields("content_id"), index.Fields("batch"),
		index.Fields("state", "collection_id"), index.Fields("upstream_id"),
	}
}

// Comment is what someone said of a proposal.
type Comment struct{ ent.Schema }

// Fields of a comment.
func (Comment) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("proposal_id").Immutable(),
		field.String("author").Immutable(),
		field.String("action").Immutable(),
		field.Text("text").Immutable(),
		field.Int64("bytes").Immutable(),
		field.Time("created_at").Immutable(),
	}
}

// Edges of a comment.
func (Comment) Edges() []ent.Edge {
	return []ent.Edge{
		edge.From("proposal", Proposal.Type).Ref("comments").Field("proposal_id").Unique().Required().Immutable(),
	}
}

// Indexes of a comment.
func (Comment) Indexes() []ent.Index {
	return []ent.Index{index.Fields("proposal_id"), index.Fields("author")}
}

// Webhook is an address that is told of proposals. The change log is its queue.
type Webhook struct{ ent.Schema }

// Fields of a webhook.
func (Webhook) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.String("url").Immutable().Sensitive(),
		field.String("secret").Immutable().Sensitive(),
		field.String("only_collection").Immutable(),
		field.Time("created_at").Immutable(),
		field.Int64("position").Comment("The last entry of the change log that it is done with."),
		field.Time("not_before").Comment("No replica sends before this: one is sending, or a retry waits."),
		field.Int("failures"),
		field.String("last_error"),
		field.String("created_by").Default("").Immutable(),
		field.Bool("stopped").Default(false).Comment("Nothing is sent to it any more, and last_error says why."),
	}
}
