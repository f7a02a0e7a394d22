package registry

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// ProposeTool is PutTool, or with a nil edit ArchiveTool, as a proposal to each reviewed collection whose skills deliver the tool's command.
// The change takes effect when all of them have approved it.
func (s *Session) ProposeTool(ctx context.Context, name string, edit func(*skill.Tool), note string) ([]skill.Proposal, error) {
	if edit == nil {
		return s.proposeDefinition(ctx, skill.ChangeTool, name, archivingTool(name), note)
	}
	return s.proposeDefinition(ctx, skill.ChangeTool, name, puttingTool(name, edit), note)
}

// ProposeSchema is ProposeTool for PutSchema, or with a nil schema for DeleteSchema.
func (s *Session) ProposeSchema(ctx context.Context, name string, schema *skill.EntitySchema, note string) ([]skill.Proposal, error) {
	if schema == nil {
		return s.proposeDefinition(ctx, skill.ChangeSchema, name, deletingSchema(name), note)
	}
	return s.proposeDefinition(ctx, skill.ChangeSchema, name, puttingSchema(schema), note)
}

// proposeDefinition returns those of its proposals that the caller may see.
func (s *Session) proposeDefinition(ctx context.Context, kind skill.ProposalKind, name string, mutate mutation, note string) (made []skill.Proposal, err error) {
	_, err = s.planDefinition(ctx, kind, name, mutate, func(tx publisher, change *redefinition, reviewers []skill.CollectionID) (err error) {
		if len(reviewers) == 0 {
			return skill.Errorf(skill.Invalid, "%s changes nothing that a reviewed skill delivers, so it needs no proposal; make it directly", change.what())
		}
		if err := skill.ValidateNote("note", note); err != nil {
			return err
		}
		made, err = tx.proposeDefinition(change, change.action(), reviewers, strings.TrimSpace(note))
		return err
	})
	return slices.DeleteFunc(made, func(p skill.Proposal) bool { return !s.View().Sees(p.Location()) }), err
}

// reviewersOf returns the reviewed collections in which a skill would deliver something else after a change, at any revision that can be pinned.
func (p publisher) reviewersOf(change *redefinition) (found []skill.CollectionID, _ error) {
	if change.before == change.after || change.kind == skill.ChangeTool && change.before.Tool.Command() == change.after.Tool.Command() {
		return nil, nil
	}
	reviewed, err := p.Collections.Reviewed()
	if err != nil || len(reviewed) == 0 {
		return nil, err
	}
	delta := &skill.Delta{}
	switch {
	case change.kind == skill.ChangeTool:
		delta.Tools = []skill.Tool{change.after.Tool}
	case change.after == skill.Definition{}:
		delta.DeletedSchemas = []string{change.name}
	default:
		delta.Schemas = []skill.EntitySchema{change.after.Schema}
	}
	if err := p.withNewest(func(now *catalog.Snapshot) { found = now.ReviewedUsers(delta) }); err != nil {
		return nil, err
	}
	for _, id := range reviewed {
		if slices.Contains(found, id) {
			continue
		}
		if altered, err := p.altersEarlier(id, change.name, delta); err != nil {
			return nil, err
		} else if altered {
			found = append(found, id)
		}
	}
	slices.Sort(found)
	return found, nil
}

// altersEarlier reports whether a delta changes what a collection's earlier revisions deliver.
func (p publisher) altersEarlier(id skill.CollectionID, name string, delta *skill.Delta) (altered bool, _ error) {
	const page = 50
	for offset := 0; !altered; offset += page {
		holders, err := p.EarlierHolders(id, name, offset, page)
		if err != nil || len(holders) == 0 {
			return false, err
		}
		if err := p.withNewest(func(now *catalog.Snapshot) { altered = now.Alters(delta, holders) }); err != nil {
			return false, err
		}
	}
	return true, nil
}

// proposeDefinition makes one batch of proposals for a change, in place of the actor's pending ones for the same tool or schema.
func (p publisher) proposeDefinition(change *redefinition, action skill.Action, reviewers []skill.CollectionID, note string) ([]skill.Proposal, error) {
	first := skill.Proposal{
		Kind: change.kind, Subject: string(change.kind) + "/" + change.name, Name: change.name, Action: action, Author: p.Actor(), Note: note,
		ProposalDetails: skill.ProposalDetails{Before: change.before, After: change.after}, Batch: skill.BatchID(p.Actor(), rand.Text()),
	}
	own := store.ProposalFilter{Subjects: []string{first.Subject}, Author: first.Author, States: skill.PendingStates}
	pending, err := p.Proposals.List(own)
	if err != nil || len(pending) > 0 && pending[0].Asks(&first) && pending[0].Before == first.Before {
		return pending, err
	}
	if err := p.withdrawAll(own); err != nil {
		return nil, err
	}
	return p.askEach(first, reviewers)
}

// askEach stores a copy of a proposal for each of some collections.
func (p publisher) askEach(model skill.Proposal, reviewers []skill.CollectionID) (made []skill.Proposal, _ error) {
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
func (p publisher) defineIfApproved(proposal *skill.Proposal) error {
	siblings, err := p.Proposals.List(siblingsOf(proposal))
	if err != nil || firstPending(siblings) != nil {
		return err
	}
	change := &redefinition{kind: proposal.Kind, name: proposal.Name, before: proposal.Before, after: proposal.After}
	reviewers, err := p.reviewersOf(change)
	if err != nil {
		return err
	}
	for _, sibling := range siblings {
		if sibling.State == skill.Approved {
			reviewers = slices.DeleteFunc(reviewers, func(id skill.CollectionID) bool { return id == sibling.Collection })
		}
	}
	if len(reviewers) > 0 {
		_, err := p.askEach(*proposal, reviewers)
		return err
	}
	return p.define(change, proposal.Action)
}

// withdrawSiblings closes the other proposals for the same change of a tool or schema, which can no longer take effect.
func (p publisher) withdrawSiblings(proposal *skill.Proposal) error {
	if !proposal.OfDefinition() {
		return nil
	}
	return p.withdrawAll(siblingsOf(proposal))
}

func siblingsOf(p *skill.Proposal) store.ProposalFilter {
	return store.ProposalFilter{Batch: p.Batch, Subjects: []string{p.Subject}}
}
