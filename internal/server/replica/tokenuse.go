package replica

import (
	"context"
	"sync"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// useResolution is how often a busy token's last use is written.
	useResolution = time.Minute
	useFlushEvery = 5 * time.Second
	dropEvery     = time.Hour
)

// tokenUses holds the uses of tokens, by id, that are yet to be stored.
type tokenUses struct {
	mu      sync.Mutex
	pending map[string]time.Time
}

// note takes the lock only once in useResolution for each token, since every request calls it.
func (u *tokenUses) note(token *heldToken, now time.Time) {
	if now.UnixNano()-token.notedAt.Load() < int64(useResolution) {
		return
	}
	token.notedAt.Store(now.UnixNano())
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.pending == nil {
		u.pending = map[string]time.Time{}
	}
	u.pending[token.ID] = now.UTC().Truncate(time.Second)
}

func (u *tokenUses) take() map[string]time.Time {
	u.mu.Lock()
	defer u.mu.Unlock()
	taken := u.pending
	u.pending = nil
	return taken
}

// FlushTokenUses stores them if it can. After a failure, a token's next use is noted a minute later.
func (r *Replica) FlushTokenUses(ctx context.Context) {
	if !r.databaseUp() {
		return
	}
	uses := r.tokenUses.take()
	if len(uses) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), briefWait)
	defer cancel()
	_, _ = r.store.Write(ctx, skill.Operator, func(tx *store.Tx) error { return tx.Accounts.NoteTokenUses(uses) })
}

// dropEndedTokens keeps the table of tokens, and so every replica's memory, from growing with each sign-in.
func (r *Replica) dropEndedTokens() {
	if r.options.KeepEndedTokens == 0 {
		return
	}
	_, err := r.store.Write(r.background, skill.Operator, func(tx *store.Tx) error {
		return tx.Accounts.DeleteTokensEndedBefore(tx.Now().Add(-r.options.KeepEndedTokens))
	})
	if err != nil && !skill.Is(err, skill.Unavailable) { // an outage is logged elsewhere
		r.options.Log.Error("ended tokens could not be dropped", "error", err)
	}
}

// tendTokens runs until the replica closes.
func (r *Replica) tendTokens() {
	r.dropEndedTokens()
	flushes := time.Tick(useFlushEvery)
	drops := time.Tick(dropEvery)
	for {
		select {
		case <-flushes:
			r.FlushTokenUses(r.background)
		case <-drops:
			r.dropEndedTokens()
		case <-r.background.Done():
			r.FlushTokenUses(r.background)
			return
		}
	}
}
