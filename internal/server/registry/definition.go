package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Definitions changes the tools, rules and schemas that skills refer to.
type Definitions struct{ session *Session }

// DefinitionChange is a change to one tool or schema.
type DefinitionChange struct {
	kind skill.ProposalKind
	name string
	// apply changes the tool or the schema, which is the zero value if it does not exist.
	apply func(*skill.Definition) error
}

// PutTool applies edit to the named tool, creating or unarchiving it.
func PutTool(name string, edit func(*skill.Tool)) DefinitionChange {
	return DefinitionChange{skill.ChangeTool, name, func(d *skill.Definition) error {
		edit(&d.Tool)
		d.Tool.Name = name
		d.Tool.Archived = false
		d.Tool.Normalize()
		return d.Tool.Validate()
	}}
}

// ArchiveTool stops a tool's command from being delivered.
func ArchiveTool(name string) DefinitionChange {
	return DefinitionChange{skill.ChangeTool, name, func(d *skill.Definition) error {
		if d.Tool.Name == "" {
			return errNoSuch("tool", name)
		}
		d.Tool.Archived = true
		return nil
	}}
}

// PutSchema creates or replaces an entity schema.
func PutSchema(schema skill.EntitySchema) DefinitionChange {
	return DefinitionChange{skill.ChangeSchema, schema.Name, func(d *skill.Definition) error {
		d.Schema = schema
		return schema.Validate()
	}}
}

// DeleteSchema deletes an entity schema. Skills that apply to it keep the name.
func DeleteSchema(name string) DefinitionChange {
	return DefinitionChange{skill.ChangeSchema, name, func(d *skill.Definition) error {
		if d.Schema.Name == "" {
			return errNoSuch("schema", name)
		}
		d.Schema = skill.EntitySchema{}
		return nil
	}}
}

// Redefined is what became of a DefinitionChange.
type Redefined struct {
	Before, After skill.Definition
	// Waits says that the change waits for review.
	Waits bool
	// Proposals are those that the caller may see. Each reviewed collection whose
	// skills deliver the tool or the schema gets one, and the change takes effect when all have approved.
	Proposals []skill.Proposal
}

// Submit is Session.Submit for a tool or a schema. Its result is never nil.
func (d Definitions) Submit(
	ctx context.Context, c DefinitionChange, review access.Review, note string,
) (*Redefined, error) {
	result := &Redefined{}
	err := d.write(ctx, strings.ToLower(string(c.kind))+" name", c.name, func(tx publish.Tx) error {
		change, err := tx.Redefine(c.kind, c.name)
		if err != nil {
			return err
		}
		if err := c.apply(&change.After); err != nil {
			return err
		}
		result.Proposals, err = d.writeOrPropose(tx, change, review, note)
		result.Before, result.After = change.Before, change.After
		return err
	})
	result.Waits = len(result.Proposals) > 0
	hidden := func(p skill.Proposal) bool { return !d.session.View().Sees(p.Location()) }
	result.Proposals = slices.DeleteFunc(result.Proposals, hidden)
	return result, err
}

func (d Definitions) writeOrPropose(
	tx publish.Tx, change *publish.Redefinition, review access.Review, note string,
) ([]skill.Proposal, error) {
	reviewers, err := tx.ReviewersOf(change)
	if err != nil {
		return nil, err
	}
	switch route, err := access.DecideDefinition(d.session.Caller, len(reviewers) > 0, review, change.What()); route {
	case access.Refuse:
		return nil, err
	case access.Write:
		return nil, tx.Define(change, change.Action())
	}
	if err := skill.ValidateNote("note", note); err != nil {
		return nil, err
	}
	return tx.ProposeDefinition(change, change.Action(), reviewers, strings.TrimSpace(note))
}

// PutRule creates or replaces a rule.
// That makes a revision of each live skill that uses it, or if that skill is reviewed, a proposal.
func (d Definitions) PutRule(ctx context.Context, rule *skill.Rule) error {
	return d.write(ctx, "rule id", rule.ID, func(tx publish.Tx) error {
		if err := rule.Validate(); err != nil {
			return err
		}
		switch current, err := tx.Definitions.Rule(rule.ID); {
		case err != nil:
			return err
		case current == nil:
			return tx.SaveRule(rule, skill.Created)
		case *current != *rule:
			return tx.SaveRule(rule, skill.Updated)
		}
		return tx.RepublishUsers(rule.ID) // a skill may have been approved with an older text
	})
}

// DeleteRule deletes a rule. Skills that use it deliver their marker as it is.
func (d Definitions) DeleteRule(ctx context.Context, id string) (rule *skill.Rule, err error) {
	err = d.write(ctx, "rule id", id, func(tx publish.Tx) error {
		if rule, err = tx.Definitions.Rule(id); err != nil {
			return err
		}
		if rule == nil {
			return errNoSuch("rule", id)
		}
		if err := tx.Definitions.DeleteRule(id); err != nil {
			return err
		}
		return tx.RepublishUsers(id)
	})
	return rule, err
}

// write changes the tool, rule or schema with a name.
func (d Definitions) write(ctx context.Context, what, name string, fn func(publish.Tx) error) error {
	if err := d.session.RequireDefiner(); err != nil {
		return err
	}
	if err := skill.ValidateIdentifier(what, name); err != nil {
		return err
	}
	return d.session.write(ctx, skill.Editor, fn)
}

func errNoSuch(what, name string) error {
	return skill.Errorf(skill.NotFound, "no %s is named %q", what, name)
}
