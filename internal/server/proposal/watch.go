package proposal

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Watch sends what happens from now on to the proposals that the caller made or may review.
// The channel closes as replica.Watch.Changes does, and when the database cannot be read. The work is charged to meter.
func Watch(ctx context.Context, c *replica.Credential, meter *budget.Meter) (<-chan *skill.ProposalEvent, error) {
	if err := c.Require(skill.Reader); err != nil {
		return nil, err
	}
	now, _ := c.Replica().Newest()
	events := make(chan *skill.ProposalEvent)
	position := now.Position()
	go func() {
		defer close(events)
		for c.Check() == nil {
			news := c.Replica().ProposalNews()
			recheck := c.Recheck()
			next, err := sendEvents(ctx, c, meter, position, events)
			if err != nil {
				return
			} else if next != position {
				position = next
				continue
			}
			select {
			case <-news:
			case <-recheck:
			case <-ctx.Done():
				return
			}
		}
	}()
	return events, nil
}

// sendEvents sends some of the events after a position, and returns the position that it reached.
func sendEvents(
	ctx context.Context, c *replica.Credential, meter *budget.Meter, position int64, to chan<- *skill.ProposalEvent,
) (int64, error) {
	const page = 100
	visible, err := store.Get(ctx, c.Replica().Store(),
		func(db *store.Reader) (visible []*skill.ProposalEvent, _ error) {
			defer meter.ChargeSince(time.Now())
			events, err := db.Proposals.Events(position, page)
			var collection *skill.Collection
			for i, e := range events {
				position = e.Position
				if collection == nil || collection.ID != e.Proposal.Collection {
					if collection, err = db.Collections.Get(e.Proposal.Collection); err != nil {
						return nil, err
					}
				}
				if c.SeesProposal(collection, e.Proposal) {
					visible = append(visible, &events[i])
				}
			}
			return visible, err
		})
	for _, e := range visible {
		select {
		case to <- e:
		case <-ctx.Done():
			return position, ctx.Err()
		}
	}
	return position, err
}
