package replica

import (
	"context"
	"maps"
	"runtime"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// briefWait is the longest that a read waits for this process to catch up with the database.
const briefWait = 2 * time.Second

// A lock is a mutex that one can give up waiting for.
type lock chan struct{}

func newLock() lock { return make(lock, 1) }

func (l lock) acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l lock) release() { <-l }

// poll is quick whatever was written: it reads the tokens, and leaves the rest to follow.
func (r *Replica) poll() {
	err := r.refreshTokens(r.background)
	switch wasDown := r.down.Swap(err != nil); {
	case r.background.Err() != nil:
	case err != nil && !wasDown:
		r.options.Log.Error("the database is unavailable; reads go on from the snapshot", "error", err)
	case err == nil && wasDown:
		r.options.Log.Info("the database is back")
	}
	if err != nil {
		return
	}
	if now := r.state.Load(); r.tokens.Load().mark == now.Mark() && !now.Restricted() {
		r.noteCurrent()
		return
	}
	select {
	case r.behind <- struct{}{}:
	default:
	}
}

func (r *Replica) noteCurrent() {
	r.currentAt.Store(time.Now().UnixNano())
	r.stuck.Store(false)
}

// follow advances the snapshot whenever a poll finds it behind, until the replica closes.
func (r *Replica) follow() {
	for {
		select {
		case <-r.behind:
		case <-r.background.Done():
			return
		}
		if err := r.advance(r.background); err != nil && r.background.Err() == nil && !r.stuck.Swap(true) {
			r.options.Log.Error("the newest writes could not be read; reads go on from the snapshot", "error", err)
		}
	}
}

// advance brings the snapshot up to the database and tells subscribers. This
// process's writes and every other's arrive by this one path.
func (r *Replica) advance(ctx context.Context) error { return r.advanceFor(ctx, nil) }

// advanceFor is advance at the cost of the caller who wrote.
func (r *Replica) advanceFor(ctx context.Context, writer *budget.Meter) error {
	if err := r.advancing.acquire(ctx); err != nil {
		return err
	}
	defer r.advancing.release()
	defer writer.ChargeSince(time.Now())
	old := r.state.Load()
	next := old.Snapshot
	changed := news{}
	err := r.eachDelta(ctx, old.Mark(), func(delta skill.Delta) {
		r.completeAnalyses(ctx, &delta)
		next = next.Advance(delta)
		changed.add(&delta)
		if delta.Whole {
			r.id.Store(delta.Registry)
		}
	})
	if err == nil && changed.tokens { // so that the tokens are never older than the snapshot
		err = r.refreshTokens(ctx)
	}
	if err != nil {
		return err
	}
	r.swapping.Lock()
	defer r.swapping.Unlock()
	r.noteCurrent()
	if r.state.Load().Restricted() {
		next = next.WithRestriction(false)
		changed.everything = true
	}
	if next != old.Snapshot {
		r.swap(next, changed)
	}
	return nil
}

// news says what has changed beside the skills that a snapshot reports as edited.
type news struct{ everything, tokens, proposals bool }

func (n *news) add(delta *skill.Delta) {
	n.everything = n.everything || delta.Whole
	n.tokens = n.tokens || delta.TokensChanged
	n.proposals = n.proposals || delta.ProposalsChanged
}

// swap serves another snapshot, and wakes whom that concerns. It needs the lock swapping.
func (r *Replica) swap(next *catalog.Snapshot, changed news) {
	old := r.state.Load()
	now := &state{Snapshot: next, serial: old.serial + 1, replaced: make(chan struct{}), proposed: old.proposed}
	if changed.proposals || changed.everything {
		now.proposed = make(chan struct{})
		defer close(old.proposed)
	}
	r.state.Store(now)
	close(old.replaced)
	edited, all := next.Edited()
	r.edits.signal(edited, all || changed.everything)
}

// WithNewest calls fn with a snapshot that has every committed write, and that does not advance meanwhile.
// Inside a write, that is the database as the write found it.
func (r *Replica) WithNewest(ctx context.Context, fn func(*catalog.Snapshot)) error {
	if err := r.advance(ctx); err != nil {
		return err
	}
	if err := r.advancing.acquire(ctx); err != nil {
		return err
	}
	defer r.advancing.release()
	fn(r.state.Load().Snapshot)
	return nil
}

// eachDelta applies what has changed since a mark. It reads the next delta meanwhile.
func (r *Replica) eachDelta(ctx context.Context, mark skill.Mark, apply func(skill.Delta)) (err error) {
	deltas := make(chan skill.Delta)
	go func() {
		defer close(deltas)
		err = r.store.Read(ctx, func(db *store.Reader) error {
			return db.Since(mark, catalog.AnalysisFormat, func(delta skill.Delta) { deltas <- delta })
		})
	}()
	for delta := range deltas {
		apply(delta)
	}
	return err
}

// completeAnalyses makes those that a delta lacks, as after an upgrade, and stores them for the next start.
func (r *Replica) completeAnalyses(ctx context.Context, delta *skill.Delta) {
	missing := map[skill.ContentID]*skill.Content{}
	for i, sk := range delta.Skills {
		if _, known := delta.Analyses[sk.ContentID]; !known && !sk.Deleted() {
			missing[sk.ContentID] = &delta.Skills[i].Content
		}
	}
	if len(missing) == 0 {
		return
	}
	made := catalog.AnalyzeAll(missing, runtime.NumCPU())
	maps.Copy(delta.Analyses, made)
	if err := r.store.SaveAnalyses(ctx, catalog.AnalysisFormat, made); err != nil {
		r.options.Log.Warn("some skills' analyses could not be stored, so the next start makes them again", "error",
			err)
	}
}

// withinBriefWait runs a catching up for a caller that cannot wait on a silent database.
func (r *Replica) withinBriefWait(catchUp func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(r.background, briefWait)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- catchUp(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// unlessDown is withinBriefWait, but it does not try a database that is known to be down.
func (r *Replica) unlessDown(catchUp func(context.Context) error) error {
	if r.down.Load() {
		return errDown
	}
	return r.withinBriefWait(catchUp)
}

// CheckDatabase fails within briefWait if the database is known to be down or silent, and still is.
func (r *Replica) CheckDatabase() error {
	if r.databaseUp() || r.withinBriefWait(r.refreshTokens) == nil {
		return nil
	}
	return errDown
}

func (r *Replica) databaseUp() bool {
	const silence = 3 * time.Second // several polls
	return !r.down.Load() && !r.stuck.Load() && time.Since(time.Unix(0, r.reachedAt.Load())) < silence
}

var errDown = skill.Errorf(skill.Unavailable, "the database is unavailable; try again shortly")

// Reach returns once reads will see the write at a position of the change log.
// A position that the database has never reached came from another one, and is ignored.
func (r *Replica) Reach(position int64, meter *budget.Meter) error {
	if r.state.Load().Position() >= position {
		return nil
	}
	err := meter.In(budget.Database, func() error { return r.unlessDown(r.advance) })
	if err != nil && r.state.Load().Position() < position {
		return &skill.Error{
			Code: skill.Unavailable, Message: "this replica has not yet seen your last write; try again shortly",
			Cause: err,
		}
	}
	return nil
}
