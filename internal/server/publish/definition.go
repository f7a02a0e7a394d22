package publish

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Redefinition is a change of one tool or schema. A side on which it does not exist is the zero value.
type Redefinition struct {
	Kind          skill.ProposalKind
	Name          string
	Before, After skill.Definition
}

// Redefine starts one that so far changes nothing.
func (p Tx) Redefine(kind skill.ProposalKind, name string) (*Redefinition, error) {
	now, err := loadDefinition(&p.Reader, kind, name)
	return &Redefinition{Kind: kind, Name: name, Before: now, After: now}, err
}

func loadDefinition(db *store.Reader, kind skill.ProposalKind, name string) (skill.Definition, error) {
	if kind == skill.ChangeTool {
		tool, err := db.Definitions.Tool(name)
		return skill.Definition{Tool: *cmp.Or(tool, &skill.Tool{})}, err
	}
	schema, err := db.Definitions.Schema(name)
	return skill.Definition{Schema: *cmp.Or(schema, &skill.EntitySchema{})}, err
}

// What names the change in a sentence.
func (r *Redefinition) What() string {
	return "this change of the " + strings.ToLower(string(r.Kind)) + " " + r.Name
}

// Action is what the change log calls the change.
func (r *Redefinition) Action() skill.Action {
	switch {
	case r.Before == skill.Definition{}:
		return skill.Created
	case r.After.Tool.Archived:
		return skill.Archived
	}
	return skill.Updated
}

// Define stores a change, if it is one. It sets the id of a new tool.
func (p Tx) Define(change *Redefinition, action skill.Action) error {
	switch {
	case change.Before == change.After:
		return nil
	case change.Kind == skill.ChangeTool:
		return p.Definitions.SaveTool(&change.After.Tool, action)
	case change.After == skill.Definition{}:
		return p.Definitions.DeleteSchema(change.Name)
	}
	return p.Definitions.SaveSchema(&change.After.Schema, action)
}

// ReviewersOf returns the reviewed collections in which a skill would deliver something else after a change,
// at any revision that can be pinned.
func (p Tx) ReviewersOf(change *Redefinition) (found []skill.CollectionID, _ error) {
	if change.Before == change.After ||
		change.Kind == skill.ChangeTool && change.Before.Tool.Command() == change.After.Tool.Command() {
		return nil, nil
	}
	reviewed, err := p.Collections.Reviewed()
	if err != nil || len(reviewed) == 0 {
		return nil, err
	}
	delta := &skill.Delta{}
	switch {
	case change.Kind == skill.ChangeTool:
		delta.Tools = []skill.Tool{change.After.Tool}
	case change.After == skill.Definition{}:
		delta.DeletedSchemas = []string{change.Name}
	default:
		delta.Schemas = []skill.EntitySchema{change.After.Schema}
	}
	if err := p.WithNewest(func(now *catalog.Snapshot) { found = now.ReviewedUsers(delta) }); err != nil {
		return nil, err
	}
	for _, id := range reviewed {
		if slices.Contains(found, id) {
			continue
		}
		if altered, err := p.altersEarlier(id, change.Name, delta); err != nil {
			return nil, err
		} else if altered {
			found = append(found, id)
		}
	}
	slices.Sort(found)
	return found, nil
}

// altersEarlier reports whether a delta changes what a collection's earlier revisions deliver.
func (p Tx) altersEarlier(id skill.CollectionID, name string, delta *skill.Delta) (altered bool, _ error) {
	const page = 50
	for offset := 0; !altered; offset += page {
		holders, err := p.EarlierHolders(id, name, offset, page)
		if err != nil || len(holders) == 0 {
			return false, err
		}
		if err := p.WithNewest(func(now *catalog.Snapshot) { altered = now.Alters(delta, holders) }); err != nil {
			return false, err
		}
	}
	return true, nil
}

// ProposeDefinition makes one batch of proposals for a change,
// in place of the actor's pending ones for the same tool or schema.
func (p Tx) ProposeDefinition(
	change *Redefinition, action skill.Action, reviewers []skill.CollectionID, note string,
) ([]skill.Proposal, error) {
	first := skill.Proposal{
		Kind: change.Kind, Subject: string(change.Kind) + "/" + change.Name, Name: change.Name, Action: action,
		Author: p.Actor(), Note: note,
		ProposalDetails: skill.ProposalDetails{Before: change.Before, After: change.After},
		Batch:           skill.BatchID(p.Actor(), rand.Text()),
	}
	own := store.ProposalFilter{Subjects: []string{first.Subject}, Author: first.Author, States: skill.PendingStates}
	pending, err := p.Proposals.List(own)
	if err != nil || len(pending) > 0 && pending[0].Asks(&first) && pending[0].Before == first.Before {
		return pending, err
	}
	if err := p.WithdrawAll(own); err != nil {
		return nil, err
	}
	return p.askEach(first, reviewers)
}

// askEach stores a copy of a proposal for each of some collections.
func (p Tx) askEach(model skill.Proposal, reviewers []skill.CollectionID) (made []skill.Proposal, _ error) {
	model.ID, model.DecidedBy = "", ""
	for _, model.Collection = range reviewers {
		sibling := model
		if err := p.saveOver(nil, &sibling); err != nil {
			return nil, err
		}
		made = append(made, sibling)
	}
	return made, nil
}

// defineIfApproved makes a proposal's change once every reviewed collection that it reaches has approved it.
// One that has begun to use the tool or schema meanwhile is asked now.
func (p Tx) defineIfApproved(proposal *skill.Proposal) error {
	siblings, err := p.Proposals.List(siblingsOf(proposal))
	if err != nil || firstPending(siblings) != nil {
		return err
	}
	change := &Redefinition{Kind: proposal.Kind, Name: proposal.Name, Before: proposal.Before, After: proposal.After}
	reviewers, err := p.ReviewersOf(change)
	if err != nil {
		return err
	}
	for _, sibling := range siblings {
		if sibling.State == skill.Approved {
			reviewers = slices.DeleteFunc(reviewers, func(id skill.CollectionID) bool {
				return id == sibling.Collection
			})
		}
	}
	if len(reviewers) > 0 {
		_, err := p.askEach(*proposal, reviewers)
		return err
	}
	return p.Define(change, proposal.Action)
}

// WithdrawSiblings closes the other proposals for the same change of a tool or schema, which can no longer take effect.
func (p Tx) WithdrawSiblings(proposal *skill.Proposal) error {
	if !proposal.OfDefinition() {
		return nil
	}
	return p.WithdrawAll(siblingsOf(proposal))
}

func siblingsOf(p *skill.Proposal) store.ProposalFilter {
	return store.ProposalFilter{Batch: p.Batch, Subjects: []string{p.Subject}}
}
