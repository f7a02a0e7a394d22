// Package replica is one process's copy of the database: it follows the change log, holds the snapshot and the tokens,
// and tells subscribers of each change.
//
// A request reaches the data through a Session, which only Authenticate makes. Its reads see one immutable snapshot.
// Its writes are checked against the database, never against a snapshot that may lag.
package replica

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
)

// Options configures a Replica.
type Options struct {
	// PublicRead lets callers without a token read all that is shared with everyone.
	PublicRead bool
	// LocalUser lets a caller without a token act as the local user, while no token was ever made.
	LocalUser bool
	// MaxStale is how long private and members-only skills are served without word from the database; 0 is for ever.
	MaxStale time.Duration
	// KeepEndedTokens is how long a token is still listed after it has expired or was revoked; 0 is for ever.
	KeepEndedTokens time.Duration
	Log             *slog.Logger
}

// Replica follows one database.
type Replica struct {
	store   *store.Store
	options Options

	state     atomic.Pointer[state]
	tokens    atomic.Pointer[tokenSet]
	tokenUses tokenUses
	// id is the database's identity.
	id atomic.Value
	// advancing is held while the snapshot is brought up to date, and refreshing while the tokens are.
	advancing, refreshing lock
	// swapping is held while state is replaced.
	swapping sync.Mutex
	// behind wakes the goroutine that follows other processes' writes.
	behind chan struct{}
	edits  editSignals
	// unknownTokens limits how often a token that is not known is looked for in the database.
	unknownTokens *rate.Limiter
	// reachedAt is when the database last answered, and currentAt when the snapshot was last current,
	// in Unix nanoseconds.
	reachedAt, currentAt atomic.Int64
	// down says that the last poll failed, and stuck that the last try to follow did.
	down, stuck atomic.Bool

	// background ends when the replica closes.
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

// Open loads a database, and follows other processes' writes until Close.
func Open(ctx context.Context, db *store.Store, options Options) (*Replica, error) {
	r := &Replica{
		store: db, options: options, advancing: newLock(), refreshing: newLock(),
		behind: make(chan struct{}, 1), unknownTokens: rate.NewLimiter(10, 10),
	}
	r.state.Store(&state{
		Snapshot: catalog.Empty(), serial: 1, replaced: make(chan struct{}), proposed: make(chan struct{}),
	})
	r.tokens.Store(newTokenSet())
	if err := r.advance(ctx); err != nil {
		return nil, fmt.Errorf("load the registry: %w", err)
	}
	r.background, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.reachedAt.Store(time.Now().UnixNano())
	r.workers.Go(func() { db.Follow(r.background, options.Log, r.poll) })
	r.workers.Go(r.follow)
	r.workers.Go(r.tendTokens)
	r.workers.Go(r.watchStaleness)
	return r, nil
}

// Go runs work in the background. Close ends its context, and waits for it.
func (r *Replica) Go(work func(context.Context)) { r.workers.Go(func() { work(r.background) }) }

// Close stops following the database, and tells every connection that waits in Ended.
func (r *Replica) Close() {
	r.stop()
	r.workers.Wait()
}

// Store is the database, for work that is done for no caller.
func (r *Replica) Store() *store.Store { return r.store }

// Newest returns the snapshot, and a channel that closes when there is a newer one.
func (r *Replica) Newest() (*catalog.Snapshot, <-chan struct{}) {
	now := r.state.Load()
	return now.Snapshot, now.replaced
}

// ProposalNews returns a channel that closes when a proposal next changes.
func (r *Replica) ProposalNews() <-chan struct{} { return r.state.Load().proposed }

// ID tells the database from any other that is not a copy of it. It is empty until the first write.
func (r *Replica) ID() string {
	id, _ := r.id.Load().(string)
	return id
}

// HasTokens reports whether a token was ever made.
func (r *Replica) HasTokens() bool { return r.tokens.Load().byHash.Len() > 0 }

// Writable reports whether writes can be expected to work, without touching the database.
func (r *Replica) Writable() bool { return r.databaseUp() && r.store.Writable() }

// CurrentAt is when the snapshot was last known to be current.
func (r *Replica) CurrentAt() time.Time { return time.Unix(0, r.currentAt.Load()) }
