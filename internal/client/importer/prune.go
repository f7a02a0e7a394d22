package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Left is a skill that is no longer in its source.
type Left struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Path string `json:"path"`
	// Archived says that it was pruned; in a dry run, that it would be.
	Archived bool `json:"archived"`
	// Proposed says that pruning it takes review. Proposal is then set, unless in a dry run.
	Proposed bool             `json:"proposed,omitempty"`
	Proposal *client.Proposal `json:"proposal,omitempty"`
	// Dependents still refer to it, now that it is archived.
	Dependents []client.Named `json:"dependents,omitempty"`
}

// leave names the skills that have left their source, and with Prune archives them.
// It prunes nothing if a location could not be read, since its skills would seem to have left.
func (b *batch) leave(ctx context.Context, left []client.Summary) error {
	prune := b.Prune && len(b.Refused) == 0
	for _, s := range left {
		gone := Left{ID: s.Id, Name: s.QualifiedName, Path: s.Provenance.Source.Path}
		gone.Archived = prune && !b.target.proposes
		gone.Proposed = prune && b.target.proposes
		if prune && !b.DryRun {
			if err := b.prune(ctx, &gone); err != nil {
				return fmt.Errorf("prune %q: %w", s.QualifiedName, err)
			}
		}
		gone.Dependents = slices.DeleteFunc(gone.Dependents, func(user client.Named) bool {
			return slices.ContainsFunc(left, func(s client.Summary) bool {
				return s.QualifiedName == user.QualifiedName
			})
		})
		b.Left = append(b.Left, gone)
	}
	return nil
}

func (b *batch) prune(ctx context.Context, gone *Left) error {
	if gone.Proposed {
		response, err := client.ProposeRetirement(ctx, b.Client, gone.ID,
			cmp.Or(b.Note, "It is no longer in its source, at "+gone.Path+"."), b.key())
		gone.Proposal = &response.ProposeRetirement
		return err
	}
	response, err := client.PruneSkill(ctx, b.Client, gone.ID)
	b.Version = response.PruneSkill.Version
	gone.Dependents = response.PruneSkill.Dependents
	return err
}

// withdrawLeft finds the new skills that an earlier run proposed, and that have since left the source.
// They would be approved with their batch, so it names them, and with Prune withdraws them.
func (b *batch) withdrawLeft(ctx context.Context, read []*candidate) error {
	if !b.target.proposes || b.unread {
		return nil
	}
	filter := client.ProposalFilter{States: client.PendingStates, Batch: skill.BatchID(b.target.user, b.key())}
	pending, err := b.Client.Proposals(ctx, filter)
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
		b.Warnings = append(b.Warnings, skillmd.Finding{
			File: p.Name, Message: "it is no longer in the source; " + outcome,
		})
	}
	return nil
}
