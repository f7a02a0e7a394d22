package webhook

import (
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A batch is the change log up to the position end. It has no message if the webhook hears nothing of that.
type batch struct {
	message *message
	end     int64
}

// nextBatch returns whichever comes first: a report, or a run of events of proposals.
func (s *Sender) nextBatch(db *store.Reader, hook *skill.Webhook) (batch, error) {
	events, err := db.Proposals.Events(hook.Position, maxEvents)
	if err != nil {
		return batch{}, err
	}
	reported, err := db.Reports.NextEvent(hook.Position)
	switch {
	case err != nil:
		return batch{}, err
	case reported != nil && (len(events) == 0 || reported.Position < events[0].Position):
		return s.reportBatch(db, hook, reported)
	case len(events) > 0:
		return s.proposalBatch(db, hook, events)
	}
	return batch{end: hook.Position}, nil
}

// proposalBatch takes the first events that one write made, with one action, in one collection.
func (s *Sender) proposalBatch(db *store.Reader, hook *skill.Webhook, events []skill.ProposalEvent) (batch, error) {
	first := events[0]
	for i, e := range events {
		if !e.At.Equal(first.At) || e.Action != first.Action || e.Proposal.Collection != first.Proposal.Collection {
			events = events[:i]
			break
		}
	}
	next := batch{end: events[len(events)-1].Position}
	collection, err := db.Collections.Get(first.Proposal.Collection)
	if err == nil && hook.Hears(collection) {
		next.message = new(newMessage(hook, events, s.PublicURL))
	}
	return next, err
}

// reportBatch goes by where the skill is now. No webhook hears of a private skill.
func (s *Sender) reportBatch(db *store.Reader, hook *skill.Webhook, event *skill.ReportEvent) (batch, error) {
	next := batch{end: event.Position}
	if event.Report == nil || event.Report.Owner != "" {
		return next, nil
	}
	collection, err := db.Collections.Get(event.Report.Collection)
	if err == nil && hook.Hears(collection) {
		next.message = new(newReportMessage(hook, event, s.PublicURL))
	}
	return next, err
}
