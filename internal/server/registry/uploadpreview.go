package registry

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/proposal"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/review"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file adds to the preview of an upload what it would replace.

// warnOfOwnProposals has a preview say which of the caller's open proposals would lose their content.
func (u *upload) warnOfOwnProposals(ctx context.Context) error {
	if !u.options.DryRun || !u.result.Proposes {
		return nil
	}
	own, err := u.session.Proposals().List(ctx, proposal.Filter{
		States: skill.PendingStates, Author: u.session.User,
		Collection: cmp.Or(u.options.Collection, skill.CommonsName),
	}, maxUploadedSkills, "")
	if err != nil {
		return err
	}
	for i, row := range u.result.Skills {
		isOfRow := func(p skill.Proposal) bool { return p.ContentID != "" && skill.Slug(p.Name) == row.Slug }
		if row.Outcome == Proposed && slices.ContainsFunc(own.Nodes, isOfRow) {
			u.result.Skills[i].Message = joinRemarks(row.Message, "it takes the place of your open proposal")
		}
	}
	return nil
}

// diff compares a bundle with the skill of an id. It is empty if the caller may read no such skill.
func (u *upload) diff(ctx context.Context, id string, bundle *skill.Bundle) (string, error) {
	s := u.session
	current := s.Unscoped().Newest(id)
	if current == nil || current.Recall != nil {
		return "", nil
	}
	const maxComparedBytes = 2 << 20
	size := current.Size() + len(bundle.Body) + bytesNotIn(current.Files, bundle.Files) +
		bytesNotIn(bundle.Files, current.Files)
	if u.comparedBytes+size > maxComparedBytes {
		return "", nil
	}
	u.comparedBytes += size
	change := &review.Change{
		Before: skill.Revision{Content: *current.Content()}, After: skill.Revision{Content: bundle.Content},
	}
	_, err := replica.Read(ctx, s.Session, func(db *store.Reader) (bool, error) {
		return true, change.LoadFiles(func(f skill.File) ([]byte, error) {
			if data, isNew := bundle.Blobs[f.Digest]; isNew {
				return data, nil
			}
			return db.Blob(f)
		}, s.Meter.Grow)
	})
	if err != nil {
		return "", err
	}
	s.trail.Delivered(current.Skill)
	diff := change.Diff()
	return diff, s.Hold(len(diff))
}

// bytesNotIn sums the sizes of those of some files that others lack.
func bytesNotIn(files, others []skill.File) (size int) {
	for _, f := range files {
		if !slices.Contains(others, f) {
			size += f.Size
		}
	}
	return size
}
