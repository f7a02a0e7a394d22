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

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/server/embedder"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/server/webhook"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Options configures a Registry.
type Options struct {
	// Seeds are the built-ins that this binary ships. Unless SkipSeeding is set, Open seeds them.
	Seeds       skill.Seeds
	SkipSeeding bool
	// PublicRead lets callers without a token read all that is shared with everyone.
	PublicRead bool
	// LocalUser lets a caller without a token act as the local user, while no token was ever made.
	LocalUser bool
	// Quota is the most bytes that one user's private skills and proposals may take; 0 is no limit.
	Quota int64
	// MaxStale is how long private and members-only skills are served without word from the database; 0 is for ever.
	MaxStale time.Duration
	// KeepEndedTokens is how long a token is still listed after it has expired or was revoked; 0 is for ever.
	KeepEndedTokens time.Duration
	// PublicURL is where people reach the server; empty if that is not known.
	PublicURL string
	// Issuer is the sign-in provider; empty without one. Tokens that come of a sign-in last for SignInLifetime.
	Issuer         string
	SignInLifetime time.Duration
	// NoUsage turns counting off. KeepPrompts is how long the prompts of projects that agree are kept; 0 keeps none.
	NoUsage     bool
	KeepPrompts time.Duration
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
	model *embedder.Model
	// usage is nil with Options.NoUsage.
	usage *usage.Recorder

	state     atomic.Pointer[state]
	tokens    atomic.Pointer[tokenSet]
	tokenUses tokenUses
	// swapping is held while state is replaced.
	swapping sync.Mutex
	// advancing is held while the snapshot is brought up to date, and refreshing while the tokens are.
	advancing, refreshing lock
	// behind wakes the goroutine that follows other processes' writes.
	behind chan struct{}
	edits  editSignals
	// unknownTokens limits how often a token that is not known is looked for in the database.
	unknownTokens *rate.Limiter
	// reachedAt is when the database last answered, and currentAt when the snapshot was last current, in Unix nanoseconds.
	reachedAt, currentAt atomic.Int64
	// down says that the last poll failed, and stuck that the last try to follow did.
	down, stuck atomic.Bool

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
	// proposed is closed when a proposal has changed. Successive states share it until then.
	proposed chan struct{}
}

// Open seeds the database, loads it, and follows other processes' writes until Close.
func Open(ctx context.Context, db *store.Store, options Options) (*Registry, error) {
	r := &Registry{
		store: db, options: options, advancing: newLock(), refreshing: newLock(),
		behind: make(chan struct{}, 1), unknownTokens: rate.NewLimiter(10, 10),
	}
	r.state.Store(&state{Snapshot: catalog.Empty(), serial: 1, replaced: make(chan struct{}), proposed: make(chan struct{})})
	r.tokens.Store(newTokenSet())
	if err := r.load(ctx); err != nil {
		return nil, err
	}
	r.background, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.reachedAt.Store(time.Now().UnixNano())
	r.workers.Go(func() { db.Follow(r.background, options.Log, r.poll) })
	r.workers.Go(r.follow)
	r.workers.Go(r.tendTokens)
	r.workers.Go(r.watchStaleness)
	sender := &webhook.Sender{Store: db, PublicURL: options.PublicURL, Log: options.Log}
	r.workers.Go(func() { sender.Run(r.background, func() <-chan struct{} { return r.state.Load().proposed }) })
	if options.NoUsage {
		r.workers.Go(func() { _ = usage.Expire(r.background, db, 0) }) // tried again at the next start
	} else {
		r.usage = usage.New(usage.Options{Store: db, KeepPrompts: options.KeepPrompts, Log: options.Log})
		r.workers.Go(func() { r.usage.Run(r.background) })
	}
	if options.Embeddings != nil {
		r.model = embedder.New(options.Embeddings, options.Log)
		r.workers.Go(func() { r.model.Run(r.background, db, r.newest) })
	}
	return r, nil
}

func (r *Registry) newest() (*catalog.Snapshot, <-chan struct{}) {
	now := r.state.Load()
	return now.Snapshot, now.replaced
}

// load reads the database before it seeds it, since seeding asks the snapshot what reviewed skills deliver.
func (r *Registry) load(ctx context.Context) error {
	if err := r.advance(ctx); err != nil {
		return fmt.Errorf("load the registry: %w", err)
	}
	if r.options.SkipSeeding {
		return nil
	}
	if _, err := r.store.Write(ctx, skill.SeedAuthor, func(tx *store.Tx) error { return seed(r.publisher(ctx, tx, analyses{})) }); err != nil {
		return fmt.Errorf("seed the built-ins: %w", err)
	}
	return r.advance(ctx)
}

// Close stops following the database, and tells every connection that waits in Ended.
func (r *Registry) Close() {
	r.stop()
	r.workers.Wait()
}

// Health describes the registry to probes and metrics.
type Health struct {
	DatabaseUp bool
	// CurrentAt is when the snapshot was last known to be current.
	CurrentAt time.Time
	Position  int64
	Version   string
	Skills    int
	HasTokens bool
	// Embeddings is nil without an embedding model.
	Embeddings *EmbeddingStatus
}

// HasTokens reports whether a token was ever made.
func (r *Registry) HasTokens() bool { return r.tokens.Load().byHash.Len() > 0 }

// Health reports on the commons and the database, without touching the database.
func (r *Registry) Health() Health {
	now := r.state.Load()
	commons := now.View(skill.Viewer{})
	return Health{
		DatabaseUp: r.databaseUp() && r.store.Writable(), CurrentAt: time.Unix(0, r.currentAt.Load()),
		Position: now.Position(), Version: commons.Version(), Skills: commons.Len(), HasTokens: r.tokens.Load().byHash.Len() > 0,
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
