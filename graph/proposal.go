package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/proposal"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Proposals(
	ctx context.Context, states []skill.ProposalState, collection, author, batch, skillID *string, first *int,
	after *string,
) (*proposal.Page, error) {
	filter := proposal.Filter{
		States: states, Collection: orZero(collection), Author: orZero(author), Batch: orZero(batch),
		SkillID: orZero(skillID),
	}
	return session(ctx).Proposals().List(ctx, filter, or(first, 50), orZero(after))
}

func (query) Proposal(ctx context.Context, id string) (*skill.Proposal, error) {
	return session(ctx).Proposals().Get(ctx, id)
}

func (subscription) ProposalsChanged(ctx context.Context) (<-chan *skill.ProposalEvent, error) {
	op := operationOf(ctx)
	op.ending = func() error {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // the client ended it
		}
		return skill.Errorf(skill.Unavailable, "the proposals cannot be followed now; subscribe again")
	}
	return proposal.Watch(ctx, op.credential.Credential, op.meter)
}

type proposalFields struct{}

func (proposalFields) Collection(_ context.Context, p *skill.Proposal) (string, error) {
	return p.Collection.Name(), nil
}

func (proposalFields) SkillID(_ context.Context, p *skill.Proposal) (*string, error) {
	return nullable(p.SkillID), nil
}

func (proposalFields) Batch(_ context.Context, p *skill.Proposal) (*string, error) {
	return nullable(p.Batch), nil
}

func (proposalFields) Rule(_ context.Context, p *skill.Proposal) (*string, error) {
	return nullable(p.Rule), nil
}

func (proposalFields) DecidedBy(_ context.Context, p *skill.Proposal) (*string, error) {
	return nullable(p.DecidedBy), nil
}

func (proposalFields) Digest(ctx context.Context, p *skill.Proposal) (string, error) {
	return session(ctx).Proposals().Digest(ctx, p)
}

func (proposalFields) Conflict(ctx context.Context, p *skill.Proposal) (*string, error) {
	conflict, err := session(ctx).Proposals().Conflict(ctx, p)
	return nullable(conflict), err
}

func (proposalFields) MayDecide(ctx context.Context, p *skill.Proposal) (bool, error) {
	return session(ctx).Proposals().MayDecide(p), nil
}

func (proposalFields) Skill(ctx context.Context, p *skill.Proposal) (*catalog.Entry, error) {
	return session(ctx).Proposals().ProposedSkill(ctx, p)
}

func (proposalFields) Comments(ctx context.Context, p *skill.Proposal) ([]skill.Comment, error) {
	return session(ctx).Proposals().Comments(ctx, p)
}

func (proposalFields) Review(ctx context.Context, p *skill.Proposal) (*proposal.Review, error) {
	return session(ctx).Proposals().Review(ctx, p)
}

type eventFields struct{}

func (eventFields) ID(_ context.Context, e *skill.ProposalEvent) (string, error) {
	return e.Proposal.ID, nil
}

func (eventFields) Title(_ context.Context, e *skill.ProposalEvent) (string, error) {
	return e.Proposal.Title(), nil
}

func (eventFields) Collection(_ context.Context, e *skill.ProposalEvent) (string, error) {
	return e.Proposal.Collection.Name(), nil
}

func (eventFields) State(_ context.Context, e *skill.ProposalEvent) (skill.ProposalState, error) {
	return e.Proposal.State, nil
}
