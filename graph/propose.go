package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (mutation) ProposeEdit(ctx context.Context, id, markdown string, expectedRevision *int, note *string) (*skill.Proposal, error) {
	return session(ctx).ProposeEdit(ctx, id, expectedRevision, markdown, orZero(note))
}

func (mutation) ProposeCopy(ctx context.Context, id string, revision *int, collection, note *string) (*skill.Proposal, error) {
	return session(ctx).ProposeCopy(ctx, id, revision, orZero(collection), orZero(note))
}

func (mutation) ProposeRetirement(ctx context.Context, id string, note, batch *string) (*skill.Proposal, error) {
	return session(ctx).ProposeRetirement(ctx, id, orZero(note), orZero(batch))
}

func (mutation) ProposeTool(ctx context.Context, in model.ToolNativeInput, archive bool, note *string) ([]skill.Proposal, error) {
	if archive {
		return session(ctx).ProposeTool(ctx, in.Name, nil, orZero(note))
	}
	return session(ctx).ProposeTool(ctx, in.Name, toolEdit(in), orZero(note))
}

func (mutation) ProposeSchema(ctx context.Context, name, description string, definition *skill.JSON, note *string) ([]skill.Proposal, error) {
	if definition == nil {
		return session(ctx).ProposeSchema(ctx, name, nil, orZero(note))
	}
	return session(ctx).ProposeSchema(ctx, name, &skill.EntitySchema{Name: name, Description: description, Definition: *definition}, orZero(note))
}

func (mutation) UpdateProposal(ctx context.Context, id string, markdown, note *string) (*skill.Proposal, error) {
	return session(ctx).UpdateProposal(ctx, id, markdown, note)
}

func (mutation) WithdrawProposal(ctx context.Context, id string) (*skill.Proposal, error) {
	return session(ctx).WithdrawProposal(ctx, id)
}

func (mutation) CommentOnProposal(ctx context.Context, id, text string, requestChanges bool) (*skill.Proposal, error) {
	return session(ctx).CommentOnProposal(ctx, id, text, requestChanges)
}

func (mutation) ApproveProposals(ctx context.Context, approvals []registry.Approval, comment *string) (all []skill.Proposal, _ error) {
	approved, err := session(ctx).Approve(ctx, approvals, orZero(comment))
	if err != nil {
		return nil, err
	}
	for _, p := range approved {
		all = append(all, *p)
	}
	return all, nil
}

func (mutation) RejectProposal(ctx context.Context, id string, comment *string) (*skill.Proposal, error) {
	return session(ctx).RejectProposal(ctx, id, orZero(comment))
}
