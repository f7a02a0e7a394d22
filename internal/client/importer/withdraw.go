package importer

import (
	"cmp"
	"context"
	"fmt"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// withdrawLeft finds the new skills that an earlier run proposed, and that have since left the source.
// They would be approved with their batch, so it names them, and with Prune withdraws them.
func (b *batch) withdrawLeft(ctx context.Context, read []*candidate) error {
	if b.absent || b.Private || b.unread {
		return nil
	}
	pending, err := b.pendingProposals(ctx)
	if err != nil {
		return err
	}
	present := map[string]bool{}
	for _, c := range read {
		present[c.Slug()] = true
	}
	for _, p := range pending {
		if p.SkillId != nil || present[skill.Slug(p.Name)] {
			continue
		}
		outcome := "`skillgraph proposal withdraw " + p.Id + "` withdraws its proposal"
		if b.Prune && b.DryRun {
			outcome = p.Id + " would be withdrawn"
		} else if b.Prune {
			if _, err := client.WithdrawProposal(ctx, b.Client, p.Id); err != nil {
				return fmt.Errorf("withdraw %s: %w", p.Id, err)
			}
			outcome = p.Id + " is withdrawn"
		}
		b.Warnings = append(b.Warnings, skillmd.Finding{File: p.Name, Message: "it is no longer in the source; " + outcome})
	}
	return nil
}

// pendingProposals returns the caller's own in the batch.
func (b *batch) pendingProposals(ctx context.Context) ([]client.Proposal, error) {
	reviewed, err := b.Client.Reviewed(ctx, cmp.Or(b.collection, skill.CommonsName))
	if err != nil || !reviewed && !b.Propose {
		return nil, err
	}
	status, err := client.Status(ctx, b.Client)
	if err != nil || status.Viewer.User == nil {
		return nil, err
	}
	return b.Client.Proposals(ctx, client.ProposalFilter{States: client.PendingStates, Batch: skill.BatchID(*status.Viewer.User, b.key())})
}
