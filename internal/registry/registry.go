// Package registry holds the use cases: authorize, validate, commit, advance the snapshot, notify.
//
// Every transport reaches the data through a Session, which only Authenticate
// makes, so none can skip the check. Reads see one immutable snapshot. A write
// is checked against the database, never against a snapshot that may lag.
package registry

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/embed"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/store"
)

// briefWait is the longest that a read waits for the snapshot to catch up with the database.
const briefWait = 2 * time.Second

// Options configures a Registry.
type Options struct {
	// Seeds are the built-ins that this binary ships. Unless SkipSeeding is set, Open seeds them.
	Seeds       skill.Seeds
	SkipSeeding bool
	// PublicRead lets callers without a token read the commons.
	PublicRead bool
	// LocalUser lets a caller without a token act as the local user, while no token was ever made.
	LocalUser bool
	// Release names this binary to clients.
	Release string
	// Embeddings is the model that matches by meaning; nil to match by words alone.
	Embeddings *embed.Client
	Log        *slog.Logger
}

// Registry serves one database.
type Registry struct {
	store   *store.Store
	options Options
	// model is nil without Options.Embeddings.
	model *model

	state atomic.Pointer[state]
	// advancing is held while the snapshot is brought up to date.
	advancing chan struct{}
	// unknownTokens limits how often a token that the snapshot lacks is looked for in the database.
	unknownTokens *rate.Limiter
	// reachedAt is when the database last answered, in Unix nanoseconds; down, that it has failed since.
	reachedAt atomic.Int64
	down      atomic.Bool

	// background ends when the registry closes.
	background context.Context
	stop       context.CancelFunc
	workers    sync.WaitGroup
}

// A state is a snapshot, and the signal that a newer one has replaced it.
type state struct {
	*catalog.Snapshot
	// serial rises with every swap, even if the database goes back to an earlier position.
	serial   uint64
	replaced chan struct{}
	// tokensChanged is shared by successive states, so that an edit does not wake every connection twice.
	tokensChanged chan struct{}
}

// Open seeds the database, loads it, and follows other processes' writes until Close.
func Open(ctx context.Context, db *store.Store, options Options) (*Registry, error) {
	r := &Registry{store: db, options: options, advancing: make(chan struct{}, 1), unknownTokens: rate.NewLimiter(10, 10)}
	r.state.Store(&state{Snapshot: catalog.Empty(), serial: 1, replaced: make(chan struct{}), tokensChanged: make(chan struct{})})
	if !options.SkipSeeding {
		if _, err := db.Write(ctx, skill.SeedAuthor, func(tx *store.Tx) error { return seed(publisher{tx, &r.options.Seeds}) }); err != nil {
			return nil, fmt.Errorf("seed the built-ins: %w", err)
		}
	}
	if err := r.advance(ctx); err != nil {
		return nil, fmt.Errorf("load the registry: %w", err)
	}
	r.background, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.workers.Go(func() { db.Follow(r.background, r.poll) })
	if options.Embeddings != nil {
		r.model = newModel(options.Embeddings, options.Log)
		r.workers.Go(func() { r.model.watch(r.background) })
		r.workers.Go(func() { (&embedder{model: r.model, store: db}).follow(r.background, &r.state) })
	}
	return r, nil
}

// Close stops following the database, and tells every connection that waits in Ended.
func (r *Registry) Close() {
	r.stop()
	r.workers.Wait()
	if r.model != nil {
		r.model.client.Close()
	}
}

func (r *Registry) poll() {
	err := r.advance(r.background)
	switch wasDown := r.down.Swap(err != nil); {
	case r.background.Err() != nil:
	case err != nil && !wasDown:
		r.options.Log.Error("the database is unavailable; reads go on from the snapshot", "error", err)
	case err == nil && wasDown:
		r.options.Log.Info("the database is back")
	}
}

// advance brings the snapshot up to the database and tells subscribers. This
// process's writes and every other's arrive by this one path.
func (r *Registry) advance(ctx context.Context) error {
	select {
	case r.advancing <- struct{}{}:
		defer func() { <-r.advancing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	old := r.state.Load()
	delta, err := read(ctx, r.store, func(db *store.Reader) (skill.Delta, error) { return db.Since(old.Mark()) })
	if err != nil {
		return err
	}
	defer func() { r.reachedAt.Store(time.Now().UnixNano()) }() // at the end, so that a long build does not look like a database that is down
	if delta.Mark == old.Mark() {
		return nil
	}
	next := &state{Snapshot: old.Advance(delta), serial: old.serial + 1, replaced: make(chan struct{}), tokensChanged: old.tokensChanged}
	if delta.Tokens != nil {
		next.tokensChanged = make(chan struct{})
		defer close(old.tokensChanged)
	}
	r.state.Store(next)
	close(old.replaced)
	return nil
}

// advanceBriefly is advance for a caller that cannot wait on a silent database.
func (r *Registry) advanceBriefly() error {
	if r.down.Load() {
		return errDown
	}
	return r.advanceWithinWait()
}

// checkDatabase fails within briefWait if the database is known to be down or silent, and still is.
func (r *Registry) checkDatabase() error {
	if r.databaseUp() || r.advanceWithinWait() == nil {
		return nil
	}
	return errDown
}

func (r *Registry) databaseUp() bool {
	const silence = 3 * time.Second // several polls
	return !r.down.Load() && time.Since(time.Unix(0, r.reachedAt.Load())) < silence
}

func (r *Registry) advanceWithinWait() error {
	ctx, cancel := context.WithTimeout(r.background, briefWait)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- r.advance(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

var errDown = skill.Errorf(skill.Unavailable, "the database is unavailable; try again shortly")

// Reach returns once reads will see the write at a position of the change log.
// A position that the database has never reached came from another one, and is ignored.
func (r *Registry) Reach(position int64) error {
	if r.state.Load().Position() >= position {
		return nil
	}
	if err := r.advanceBriefly(); err != nil && r.state.Load().Position() < position {
		return &skill.Error{Code: skill.Unavailable, Message: "this replica has not yet seen your last write; try again shortly", Cause: err}
	}
	return nil
}

// Health describes the registry to probes and metrics.
type Health struct {
	DatabaseUp bool
	// ReachedAt is when the snapshot was last known to be current.
	ReachedAt time.Time
	Position  int64
	Version   string
	Skills    int
	HasTokens bool
	// Embeddings is nil without an embedding model.
	Embeddings *EmbeddingStatus
}

// Health reports on the commons and the database, without touching the database.
func (r *Registry) Health() Health {
	now := r.state.Load()
	commons, reachedAt := now.View(""), time.Unix(0, r.reachedAt.Load())
	return Health{
		DatabaseUp: r.databaseUp(), ReachedAt: reachedAt,
		Position: now.Position(), Version: commons.Version(), Skills: commons.Len(), HasTokens: len(now.Tokens()) > 0,
		Embeddings: r.embeddingStatus(commons),
	}
}

func read[T any](ctx context.Context, from *store.Store, fn func(*store.Reader) (T, error)) (value T, err error) {
	err = from.Read(ctx, func(db *store.Reader) error {
		value, err = fn(db)
		return err
	})
	return value, err
}
