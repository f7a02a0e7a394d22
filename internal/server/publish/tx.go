// Package publish changes skills inside a transaction. Every revision is made by its Publish,
// and every proposal by its Propose. It does not ask who may: its callers have asked package access.
package publish

import (
	"context"
	"errors"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Config is what every write of a server shares.
type Config struct {
	// Seeds are the built-ins that this binary ships.
	Seeds *skill.Seeds
	// Quota is the most bytes that one user's private skills and proposals may take; 0 is no limit.
	Quota int64
}

// Tx is a write in progress.
type Tx struct {
	*store.Tx
	seeds    *skill.Seeds
	analyses Analyses
	quota    *quota
	folders  folders
	// settings remembers the collections that were asked about.
	settings map[skill.CollectionID]*skill.Collection
	// viewer is who writes, as far as that decides which recalls they may know of.
	viewer skill.Viewer
	// approved is the proposal that is being carried out; nil for a direct write.
	approved *skill.Proposal
	// WithNewest calls a function with a snapshot of the database as the write found it.
	WithNewest func(func(*catalog.Snapshot)) error
}

func (c Config) begin(ctx context.Context, r *replica.Replica, tx *store.Tx, known Analyses) Tx {
	return Tx{
		Tx: tx, seeds: c.Seeds, analyses: known, quota: &quota{limit: c.Quota},
		folders: folders{}, settings: map[skill.CollectionID]*skill.Collection{},
		WithNewest: func(fn func(*catalog.Snapshot)) error { return r.WithNewest(ctx, fn) },
	}
}

// Write runs fn as one transaction, for a caller with at least the needed role, and returns once reads see it.
// fn runs again, from the start, if it publishes a content that first has to be analyzed.
func (c Config) Write(ctx context.Context, s *replica.Session, needed skill.Role, fn func(Tx) error) error {
	return s.Writing(needed, func() error { return c.Commit(ctx, s, Analyses{}, fn) })
}

// Commit is Write inside Session.Writing, for a caller who may have analyzed some contents already.
func (c Config) Commit(ctx context.Context, s *replica.Session, known Analyses, fn func(Tx) error) error {
	for {
		err := s.Commit(ctx, func(tx *store.Tx) error {
			p := c.begin(ctx, s.Replica(), tx, known)
			p.viewer = s.Viewer()
			return fn(p)
		})
		lacking, ok := errors.AsType[notAnalyzed](err)
		if !ok {
			return err
		}
		began := time.Now()
		known.Add(lacking.id, lacking.content)
		s.Meter.ChargeSince(began)
	}
}

// Seed writes the built-ins that are new, and those that nobody has touched since an earlier generation.
func (c Config) Seed(ctx context.Context, r *replica.Replica) error {
	return r.WriteAs(ctx, skill.SeedAuthor, func(tx *store.Tx) error { return seed(c.begin(ctx, r, tx, Analyses{})) })
}
