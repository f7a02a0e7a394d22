package proposal

import (
	"context"
	"slices"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Approval names a proposal, with the digest that it had when the reviewer saw it.
type Approval struct{ ID, Digest string }

// Approve carries out some proposals: all of them, or none.
func (q Queue) Approve(
	ctx context.Context, approvals []Approval, comment string,
) (approved []*skill.Proposal, err error) {
	if len(approvals) > skill.MaxApprovals {
		return nil, skill.Errorf(skill.TooLarge, "the request has %d approvals; the limit is %d", len(approvals),
			skill.MaxApprovals)
	}
	err = q.session.Writing(skill.Editor, func() error {
		known, err := q.analyzeProposed(ctx, approvals)
		if err != nil {
			return err
		}
		return q.config.Commit(ctx, q.session, known, func(tx publish.Tx) (err error) {
			if approved, err = q.checkApprovals(tx, approvals); err != nil {
				return err
			}
			for i := 0; i < len(approved) && err == nil; i++ {
				approved[i], err = tx.Approve(approved[i].ID, comment)
			}
			return err
		})
	})
	return approved, err
}

// analyzeProposed does the slow work of some approvals before they take the lock.
func (q Queue) analyzeProposed(ctx context.Context, approvals []Approval) (publish.Analyses, error) {
	known := publish.Analyses{}
	_, err := store.Get(ctx, q.session.Replica().Store(), func(db *store.Reader) (bool, error) {
		defer q.session.Meter.ChargeSince(time.Now())
		for _, a := range approvals {
			p, collection, err := q.Load(db, a.ID)
			if err == nil {
				err = q.checkDecision(collection, p)
			}
			if err != nil {
				return false, err
			}
			if _, done := known[p.ContentID]; done || p.ContentID == "" {
				continue
			}
			content, err := db.Content(p.ContentID)
			if err != nil {
				return false, err
			}
			known.Add(p.ContentID, content)
		}
		return true, nil
	})
	return known, err
}

// checkApprovals returns the proposals, each once, if the caller may approve all and each is as they saw it.
func (q Queue) checkApprovals(tx publish.Tx, approvals []Approval) (all []*skill.Proposal, _ error) {
	var view *catalog.View
	if err := tx.WithNewest(func(now *catalog.Snapshot) { view = now.View(q.session.Viewer()) }); err != nil {
		return nil, err
	}
	for _, a := range approvals {
		p, collection, err := q.Load(&tx.Reader, a.ID)
		if err != nil {
			return nil, err
		}
		if err := q.checkDecision(collection, p); err != nil {
			return nil, err
		}
		proposed, err := proposedSkill(&tx.Reader, view, p)
		if err != nil {
			return nil, err
		}
		if a.Digest != digestOf(p, proposed) {
			return nil, errChanged(p)
		}
		if !slices.ContainsFunc(all, func(other *skill.Proposal) bool { return other.ID == p.ID }) {
			all = append(all, p)
		}
	}
	return all, nil
}

// checkDecision fails unless the caller may decide on a proposal now.
func (q Queue) checkDecision(collection *skill.Collection, p *skill.Proposal) error {
	if err := q.session.RequireDecider(collection, p); err != nil {
		return err
	}
	return requirePending(p)
}

func errChanged(p *skill.Proposal) error {
	return skill.RemedyShowProposal.Of(p.ID).Errorf(skill.Conflict,
		"%s has changed since you saw it; look at it again", p.ID)
}
