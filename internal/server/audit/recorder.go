// Package audit records who was delivered which revision of a shared skill, and tells admins.
// Recording never waits for the database.
package audit

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	flushEvery  = time.Second
	expireEvery = 5 * time.Minute
	// maxPending bounds the receipts that wait for the database, to about 30 MB.
	maxPending = 100_000
	// perWrite is few enough that other writes do not wait long.
	perWrite = 1000
	// patience is how long one write may take.
	patience = 5 * time.Second
)

// Options configures a Recorder.
type Options struct {
	Store *store.Store
	// Keep is how long a delivery stays on record. With 0 none is recorded,
	// and those on record stay for as long as they were to.
	Keep time.Duration
	Log  *slog.Logger
}

// Recorder records for one server.
type Recorder struct {
	options Options
	// room is the most receipts that may be pending.
	room int

	mu sync.Mutex
	// A receipt is pending until a write that has all of its deliveries has succeeded.
	pending map[skill.ReceiptKey]span
	lost    int64

	// flushing is held while receipts are written.
	flushing chan struct{}
}

// A span is the first and the last of some deliveries, in milliseconds since 1970.
type span struct{ first, last int64 }

// New returns a Recorder, which writes nothing until Run.
func New(options Options) *Recorder {
	return &Recorder{
		options: options, room: maxPending, pending: map[skill.ReceiptKey]span{}, flushing: make(chan struct{}, 1),
	}
}

// Keeps is how long a delivery stays on record; 0 if none is recorded.
func (r *Recorder) Keeps() time.Duration { return r.options.Keep }

// Lost counts the deliveries that this process had no room to record.
func (r *Recorder) Lost() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lost
}

func (r *Recorder) record(caller *access.Caller, revisions []Revision) {
	now := time.Now().UnixMilli()
	hour := now / time.Hour.Milliseconds()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, revision := range revisions {
		key := skill.ReceiptKey{
			Skill: revision.Skill, Revision: revision.Number, User: caller.User, TokenID: caller.TokenID, Hour: hour,
		}
		known, waiting := r.pending[key]
		if !waiting && len(r.pending) >= r.room {
			r.lost++
			key = skill.ReceiptKey{Hour: hour} // so that reports can say that there is a gap
			known, waiting = r.pending[key]
		}
		if !waiting {
			known = span{now, now}
		}
		r.pending[key] = span{min(known.first, now), max(known.last, now)}
	}
}

// Run writes receipts and deletes those that have expired until ctx ends, and writes once more then.
func (r *Recorder) Run(ctx context.Context) {
	var expiring sync.WaitGroup
	defer expiring.Wait()
	expiring.Go(func() { r.keepExpiring(ctx) })
	if r.Keeps() == 0 {
		return
	}
	flushes := time.Tick(flushEvery)
	for {
		select {
		case <-flushes:
			r.logFailure(ctx, r.flush(ctx))
		case <-ctx.Done():
			if err := r.flush(context.WithoutCancel(ctx)); err != nil {
				r.options.Log.Error("the audit's last receipts could not be stored, and are lost",
					"receipts", len(r.waiting()), "error", err)
			}
			return
		}
	}
}

func (r *Recorder) logFailure(ctx context.Context, err error) {
	if err != nil && !skill.Is(err, skill.Unavailable) && ctx.Err() == nil { // an outage is logged elsewhere
		r.options.Log.Error("storing the audit failed", "error", skill.AsError(err).Cause)
	}
}

// flush stores what is pending. What fails, or may have, stays pending, since to store it twice does no harm.
func (r *Recorder) flush(ctx context.Context) error {
	select {
	case r.flushing <- struct{}{}:
		defer func() { <-r.flushing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for all := r.waiting(); len(all) > 0; {
		some := all[:min(len(all), perWrite)]
		err := r.write(ctx, func(tx *store.Tx) error { return tx.Usage.AddReceipts(some, r.Keeps()) })
		if err != nil {
			return err
		}
		r.forget(some)
		all = all[len(some):]
	}
	return nil
}

func (r *Recorder) write(ctx context.Context, fn func(*store.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := r.options.Store.Write(ctx, skill.SeedAuthor, fn)
	return err
}

func (r *Recorder) waiting() []skill.Receipt {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := make([]skill.Receipt, 0, len(r.pending))
	for key, s := range r.pending {
		all = append(all, skill.Receipt{
			ReceiptKey: key, FirstAt: time.UnixMilli(s.first), LastAt: time.UnixMilli(s.last),
		})
	}
	return all
}

// forget drops the receipts that were stored, unless they have had another delivery meanwhile.
func (r *Recorder) forget(stored []skill.Receipt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, receipt := range stored {
		if r.pending[receipt.ReceiptKey] == (span{receipt.FirstAt.UnixMilli(), receipt.LastAt.UnixMilli()}) {
			delete(r.pending, receipt.ReceiptKey)
		}
	}
}

func (r *Recorder) keepExpiring(ctx context.Context) {
	for ticks := time.Tick(expireEvery); ; {
		r.logFailure(ctx, r.expire(ctx))
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// expire deletes the receipts that are past their time, a few in each write.
func (r *Recorder) expire(ctx context.Context) error {
	for {
		ids, err := store.Get(ctx, r.options.Store, func(db *store.Reader) ([]string, error) {
			return db.Usage.ExpiredReceipts()
		})
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := r.write(ctx, func(tx *store.Tx) error { return tx.Usage.DeleteReceipts(ids) }); err != nil {
			return err
		}
	}
}
