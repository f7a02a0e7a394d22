package replica

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A tokenSet is every stored token, as of a mark. It never changes.
type tokenSet struct {
	mark   skill.Mark
	byHash *btree.Map[string, *heldToken]
	// recheck is closed when a credential may have ended. Successive sets share it until then.
	recheck chan struct{}
}

// A heldToken is a token with the time, in Unix nanoseconds, at which this process last noted its use.
type heldToken struct {
	skill.Token
	notedAt atomic.Int64
}

func newTokenSet() *tokenSet {
	return &tokenSet{byHash: &btree.Map[string, *heldToken]{}, recheck: make(chan struct{})}
}

// token returns the one whose secret has a hash, or nil.
func (t *tokenSet) token(hash string) *heldToken {
	token, _ := t.byHash.Get(hash)
	return token
}

func (t *tokenSet) after(delta skill.TokenDelta) *tokenSet {
	next := newTokenSet()
	next.mark = delta.Mark
	if !delta.Whole {
		next.byHash = t.byHash.Copy()
	}
	mayEnd := delta.Whole
	for _, token := range delta.Tokens {
		_, changed := next.byHash.Set(token.Hash, &heldToken{Token: token})
		mayEnd = mayEnd || changed || t.byHash.Len() == 0 // the first token ends the local user
	}
	if !mayEnd {
		next.recheck = t.recheck
	}
	return next
}

// refreshTokens brings the tokens up to the database.
func (r *Replica) refreshTokens(ctx context.Context) error {
	if err := r.refreshing.acquire(ctx); err != nil {
		return err
	}
	defer r.refreshing.release()
	old := r.tokens.Load()
	delta, err := store.Get(ctx, r.store, func(db *store.Reader) (skill.TokenDelta, error) {
		return db.TokensSince(old.mark)
	})
	if err != nil {
		return err
	}
	r.reachedAt.Store(time.Now().UnixNano())
	if delta.Mark != old.mark {
		next := old.after(delta)
		r.tokens.Store(next)
		if next.recheck != old.recheck {
			close(old.recheck)
		}
	}
	return nil
}
