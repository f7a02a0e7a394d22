package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Tally counts the uses of one revision of a skill, on one day, in one project, by one agent.
// None of this file is in the change log.
type Tally struct{ ent.Schema }

// Fields of a tally.
func (Tally) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("A hash of all but the counts."),
		field.Int("day").Comment("Days since 1970, in UTC."),
		field.String("skill_id"),
		field.Int("revision"),
		field.String("project"),
		field.String("project_key").Default(""),
		field.String("agent"),
		field.Int64("suggested"),
		field.Int64("fetched"),
		field.Int64("invoked"),
	}
}

// Edges of a tally.
func (Tally) Edges() []ent.Edge {
	return []ent.Edge{edge.To("skill", Skill.Type).Field("skill_id").Unique().Required()}
}

// Indexes of a tally.
func (Tally) Indexes() []ent.Index {
	return []ent.Index{index.Fields("day"), index.Fields("skill_id", "day")}
}

// Visit is the last day on which one person took one skill. It serves only to count people.
type Visit struct{ ent.Schema }

// Fields of a visit.
func (Visit) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("A hash of the person and the skill."),
		field.String("skill_id"),
		field.Int("day"),
	}
}

// Project is what a project pinned and named when it was last heard from.
type Project struct{ ent.Schema }

// Fields of a project.
func (Project) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("Its key, or its name if it has no key."),
		field.String("name").Default("").Comment("Empty if it has no key."),
		field.Text("pins").Comment("JSON."),
		field.Text("named").Default("").Comment("Skills' ids, with spaces between them."),
		field.Int("day"),
	}
}

// ProjectScope is a set of collections that a project has used. It decides who may see the project's name.
type ProjectScope struct{ ent.Schema }

// Fields of a project's scope.
func (ProjectScope) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable().Comment("A hash of the project and the collections."),
		field.String("project"),
		field.String("project_key").Default(""),
		field.Text("collections").Comment("Ids, with spaces between them."),
		field.Int("day").Comment("The last on which it was used."),
	}
}

// Task is a kept prompt, or a fetch that may have followed one.
type Task struct{ ent.Schema }

// Fields of a task.
func (Task) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").Immutable(),
		field.Time("at"),
		field.String("chain"),
		field.Text("text"),
		field.String("skill_id"),
		field.Bool("matched"),
		field.Text("collections").Comment("Ids, with spaces between them."),
	}
}

// Indexes of a task.
func (Task) Indexes() []ent.Index { return []ent.Index{index.Fields("at")} }
