package registry

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// WatchProposals sends what happens from now on to the proposals that the caller made or may review.
// The channel closes as Watch.Changes does, and when the database cannot be read. The work is charged to meter.
func (c *Credential) WatchProposals(ctx context.Context, meter *budget.Meter) (<-chan *skill.ProposalEvent, error) {
	if err := c.require(skill.Reader); err != nil {
		return nil, err
	}
	events, position := make(chan *skill.ProposalEvent), c.registry.state.Load().Position()
	go func() {
		defer close(events)
		for c.check() == nil {
			news, recheck := c.registry.state.Load().proposed, c.registry.tokens.Load().recheck
			next, err := c.sendEvents(ctx, meter, position, events)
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
func (c *Credential) sendEvents(ctx context.Context, meter *budget.Meter, position int64, to chan<- *skill.ProposalEvent) (int64, error) {
	const page = 100
	visible, err := read(ctx, c.registry.store, func(db *store.Reader) (visible []*skill.ProposalEvent, _ error) {
		defer meter.ChargeSince(time.Now())
		events, err := db.Proposals.Events(position, page)
		var collection *skill.Collection
		for i, e := range events {
			if position = e.Position; collection == nil || collection.ID != e.Proposal.Collection {
				if collection, err = db.Collections.Get(e.Proposal.Collection); err != nil {
					return nil, err
				}
			}
			if c.sees(collection, e.Proposal) {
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
