package usage

import (
	"context"
	"hash/maphash"
	"log/slog"
	"maps"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	flushEvery = time.Second
	// tidyEvery is how often what has expired is deleted, and the other replicas' counts are read into the popularity.
	tidyEvery   = 5 * time.Minute
	popularDays = 30
)

// Options configures a Recorder.
type Options struct {
	Store *store.Store
	// KeepPrompts is how long prompts are kept. With 0 none is, and any that are stored are erased.
	KeepPrompts time.Duration
	// LeavePrompts says not to erase the prompts that were kept before.
	LeavePrompts bool
	Log          *slog.Logger
}

// New returns a Recorder, which writes nothing until Run or Flush.
func New(options Options) *Recorder {
	r := &Recorder{options: options, seed: maphash.MakeSeed(), pending: newBatch(), flushing: make(chan struct{}, 1)}
	r.popularity.Store(noPopularity)
	return r
}

// Run writes until ctx ends, and once more then.
func (r *Recorder) Run(ctx context.Context) {
	flushes := time.Tick(flushEvery)
	tidies := time.Tick(tidyEvery)
	work := context.WithoutCancel(ctx) // a batch that is cut off at its commit would be lost
	for r.attempt(ctx, r.tidy); ; {
		select {
		case <-flushes:
			r.attempt(work, r.Flush)
		case <-tidies:
			r.attempt(ctx, r.tidy)
		case <-ctx.Done():
			r.attempt(work, r.Flush)
			return
		}
	}
}

func (r *Recorder) attempt(ctx context.Context, work func(context.Context) error) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// An outage is logged elsewhere.
	if err := work(ctx); err != nil && !skill.Is(err, skill.Unavailable) && ctx.Err() == nil {
		r.options.Log.Error("storing usage failed", "error", skill.AsError(err).Cause)
	}
}

// Flush stores what was counted. If that surely failed, it is tried again later.
// If it may have worked, it is not, so nothing counts twice.
func (r *Recorder) Flush(ctx context.Context) error {
	select {
	case r.flushing <- struct{}{}:
		defer func() { <-r.flushing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	batch := r.take()
	if len(batch.Tallies)+len(batch.Choices)+len(batch.Scopes)+len(batch.Tasks) == 0 {
		return nil
	}
	_, err := r.options.Store.Write(ctx, skill.SeedAuthor, func(tx *store.Tx) error { return tx.Usage.Add(&batch) })
	if store.SurelyUnsaved(err) {
		r.putBack(batch)
		return err
	}
	taken := maps.Clone(r.Popularity().Taken)
	for key, counts := range batch.Tallies {
		if counts.Taken() > 0 {
			taken[key.Skill] += counts.Taken()
		}
	}
	r.setPopularity(taken)
	return err
}

func (r *Recorder) setPopularity(taken map[string]int64) {
	if !maps.Equal(taken, r.Popularity().Taken) {
		r.popularity.Store(&skill.Popularity{Taken: taken})
	}
}

func (r *Recorder) tidy(ctx context.Context) error {
	if err := Expire(ctx, r.options); err != nil {
		return err
	}
	return r.options.Store.Read(ctx, func(db *store.Reader) error {
		sums, err := db.Usage.Sums(store.TallyFilter{Since: skill.DayOf(time.Now()) - popularDays})
		if err != nil {
			return err
		}
		taken := map[string]int64{}
		for id, counts := range sums.BySkill {
			if counts.Taken() > 0 {
				taken[id] = counts.Taken()
			}
		}
		r.setPopularity(taken)
		return nil
	})
}

// Expire deletes the counts and the prompts that are past their time.
func Expire(ctx context.Context, options Options) error {
	_, err := options.Store.Write(ctx, skill.SeedAuthor, func(tx *store.Tx) error {
		if err := tx.Usage.DeleteBefore(skill.DayOf(tx.Now()) - skill.UsageDays); err != nil || options.LeavePrompts {
			return err
		}
		return tx.Usage.DeleteTasksBefore(tx.Now().Add(-options.KeepPrompts))
	})
	return err
}
