package registry

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Watch sends the list's version at once, and then each change of it.
//
// Nothing is queued for a slow reader: when it is ready again, it gets the
// newest state as one change. The channel closes when ctx ends, or at the first
// change after the caller's token is revoked or expires. A transport learns of
// that sooner, and of the registry closing, from Ended.
func (c *Credential) Watch(ctx context.Context, includeReferences bool) <-chan *catalog.ListChange {
	changes := make(chan *catalog.ListChange)
	go func() {
		defer close(changes)
		var sent *catalog.View
		for now := c.registry.state.Load(); c.check(now) == nil; now = c.registry.state.Load() {
			view := now.View(c.User)
			var ready chan<- *catalog.ListChange
			var change *catalog.ListChange
			switch {
			case sent == nil:
				ready, change = changes, view.Since(view, false)
			case view.Version() != sent.Version(), includeReferences && view.ContentDigest() != sent.ContentDigest():
				ready, change = changes, view.Since(sent, includeReferences)
			default:
				sent = view // the same to this reader, and it lets the old snapshot go
			}
			select {
			case ready <- change:
				sent = view
			case <-now.replaced:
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
		now := c.registry.state.Load()
		if err := c.check(now); err != nil {
			return err
		}
		var expiry <-chan time.Time
		if token := now.Token(c.hash); token != nil && token.ExpiresAt != nil {
			expiry = time.After(time.Until(*token.ExpiresAt))
		}
		select {
		case <-now.tokensChanged:
		case <-expiry:
		case <-ctx.Done():
			return ctx.Err()
		case <-c.registry.background.Done():
			return skill.Errorf(skill.Unavailable, "the server is shutting down")
		}
	}
}
