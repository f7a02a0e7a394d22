package registry

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Watch sends the list's version at once, and then each change of it.
//
// Nothing is queued for a slow reader: when it is ready again, it gets the
// newest state as one change. The channel closes when ctx ends, when the caller's
// token is revoked, or at the first change after it expires. A transport learns of
// an expiry at once, and of the registry closing, from Ended.
func (c *Credential) Watch(ctx context.Context, includeReferences bool) <-chan *catalog.ListChange {
	changes := make(chan *catalog.ListChange)
	go func() {
		defer close(changes)
		var sent *catalog.Stack
		for tokens := c.registry.tokens.Load(); c.check() == nil; tokens = c.registry.tokens.Load() {
			commonsEdited, ownEdited := c.registry.edits.next(""), c.registry.edits.next(c.User) // first, so that no edit is missed
			view := c.registry.state.Load().View(c.User).Stack
			var ready chan<- *catalog.ListChange
			var change *catalog.ListChange
			switch {
			case sent == nil:
				ready, change = changes, view.Since(view, false)
			case view.Version() != sent.Version(), includeReferences && view.ContentDigest() != sent.ContentDigest():
				ready, change = changes, view.Since(sent, includeReferences)
			default:
				sent = view // the same to this reader, and it lets the old layers go
			}
			select {
			case ready <- change:
				sent = view
			case <-commonsEdited:
			case <-ownEdited:
			case <-tokens.recheck:
			case <-ctx.Done():
				return
			}
		}
	}()
	return changes
}

// Ended waits until the credential is no longer good, the registry closes or ctx ends, and says which.
func (c *Credential) Ended(ctx context.Context) error {
	for {
		now := c.registry.tokens.Load()
		if err := c.check(); err != nil {
			return err
		}
		var expiry <-chan time.Time
		if token := now.token(c.hash); token != nil && token.ExpiresAt != nil {
			expiry = time.After(time.Until(*token.ExpiresAt))
		}
		select {
		case <-now.recheck:
		case <-expiry:
		case <-ctx.Done():
			return ctx.Err()
		case <-c.registry.background.Done():
			return skill.Errorf(skill.Unavailable, "the server is shutting down")
		}
	}
}

// editSignals wakes those who watch a layer, and nobody else.
type editSignals struct {
	mu      sync.Mutex
	byOwner map[string]chan struct{}
}

// next is closed at the next edit of an owner's layer.
func (s *editSignals) next(owner string) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byOwner == nil {
		s.byOwner = map[string]chan struct{}{}
	}
	if s.byOwner[owner] == nil {
		s.byOwner[owner] = make(chan struct{})
	}
	return s.byOwner[owner]
}

// signal tells of edits to the layers of some owners, or of all.
func (s *editSignals) signal(owners []string, all bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if all {
		owners = slices.Collect(maps.Keys(s.byOwner))
	}
	for _, owner := range owners {
		if edited := s.byOwner[owner]; edited != nil {
			close(edited)
			delete(s.byOwner, owner)
		}
	}
}
