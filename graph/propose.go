package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/proposal"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// propose submits a change as a proposal.
func propose(ctx context.Context, change registry.Change, note *string) (*skill.Proposal, error) {
	change.Review = access.Always
	change.Note = orZero(note)
	result, err := submit(ctx, change)
	if err != nil {
		return nil, err
	}
	return result.Proposal, nil
}

func (mutation) ProposeEdit(
	ctx context.Context, id, markdown string, expected *int, note *string,
) (*skill.Proposal, error) {
	edit := registry.Edit{Markdown: &markdown}
	return propose(ctx, registry.Change{ID: id, Action: skill.Updated, Edit: edit, Expected: expected}, note)
}

func (mutation) ProposeCopy(
	ctx context.Context, id string, revision *int, collection, note *string,
) (*skill.Proposal, error) {
	return session(ctx).ProposeCopy(ctx, id, revision, orZero(collection), orZero(note))
}

func (mutation) ProposeRetirement(ctx context.Context, id string, note, batch *string) (*skill.Proposal, error) {
	change := registry.Change{ID: id, Action: skill.Archived, Batch: orZero(batch)}
	if change.Batch != "" {
		change.Action = skill.Pruned
	}
	return propose(ctx, change, note)
}

func (mutation) ProposeTool(
	ctx context.Context, in model.ToolNativeInput, archive bool, note *string,
) ([]skill.Proposal, error) {
	change := registry.PutTool(in.Name, toolEdit(in))
	if archive {
		change = registry.ArchiveTool(in.Name)
	}
	result, err := session(ctx).Definitions().Submit(ctx, change, access.Always, orZero(note))
	return result.Proposals, err
}

func (mutation) ProposeSchema(
	ctx context.Context, name, description string, definition *skill.JSON, note *string,
) ([]skill.Proposal, error) {
	change := registry.DeleteSchema(name)
	if definition != nil {
		change = registry.PutSchema(skill.EntitySchema{Name: name, Description: description, Definition: *definition})
	}
	result, err := session(ctx).Definitions().Submit(ctx, change, access.Always, orZero(note))
	return result.Proposals, err
}

func (mutation) UpdateProposal(ctx context.Context, id string, markdown, note *string) (*skill.Proposal, error) {
	if markdown == nil || !skill.IsProposalID(id) { // which then finds no such proposal
		return session(ctx).Proposals().SetNote(ctx, id, note)
	}
	return propose(ctx, registry.Change{ID: id, Action: skill.Updated, Edit: registry.Edit{Markdown: markdown}}, note)
}

func (mutation) WithdrawProposal(ctx context.Context, id string) (*skill.Proposal, error) {
	return session(ctx).Proposals().Withdraw(ctx, id)
}

func (mutation) CommentOnProposal(ctx context.Context, id, text string, requestChanges bool) (*skill.Proposal, error) {
	return session(ctx).Proposals().Comment(ctx, id, text, requestChanges)
}

func (mutation) ApproveProposals(
	ctx context.Context, approvals []proposal.Approval, comment *string,
) (all []skill.Proposal, _ error) {
	approved, err := session(ctx).Proposals().Approve(ctx, approvals, orZero(comment))
	if err != nil {
		return nil, err
	}
	for _, p := range approved {
		all = append(all, *p)
	}
	return all, nil
}

func (mutation) RejectProposal(ctx context.Context, id string, comment *string) (*skill.Proposal, error) {
	return session(ctx).Proposals().Reject(ctx, id, orZero(comment))
}
