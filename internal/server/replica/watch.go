package replica

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A Watch follows the list of one scope.
// Nothing is queued for a slow reader: when it is ready again, it gets the newest state as one change.
type Watch struct {
	// Changes closes when the context ends, when the caller's token is revoked, at the first change after it expires,
	// or when the scope can no longer be served.
	// A transport learns of an expiry at once, and of the replica closing, from Ended.
	Changes <-chan *catalog.ListChange
	failure atomic.Pointer[error]
}

// Err says why the scope could not be served; nil if Changes closed for another reason.
func (w *Watch) Err() error {
	if err := w.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Watch sends the list's version at once, and then each change of it. Making the views is charged to meter.
func (c *Credential) Watch(
	ctx context.Context, meter *budget.Meter, scope *skill.Scope, includeReferences bool,
) *Watch {
	changes := make(chan *catalog.ListChange)
	w := &Watch{Changes: changes}
	go func() {
		defer close(changes)
		if err := c.follow(ctx, meter, scope, includeReferences, changes); err != nil && ctx.Err() == nil {
			w.failure.Store(&err)
		}
	}()
	return w
}

// stack returns the layers of a scope in the newest snapshot, and the signal that there is a newer one.
func (c *Credential) stack(ctx context.Context, scope *skill.Scope) (*catalog.Stack, <-chan struct{}, error) {
	session := &Session{Credential: c} // without the meter, whose slots and memory belong to another goroutine
	session.state.Store(c.replica.state.Load())
	if err := session.Use(ctx, scope); err != nil {
		return nil, nil, err
	}
	return session.View().Stack, session.Outdated(), nil
}

func (c *Credential) follow(
	ctx context.Context, meter *budget.Meter, scope *skill.Scope, includeReferences bool,
	changes chan<- *catalog.ListChange,
) error {
	listener := &listener{edited: make(chan struct{}, 1)}
	defer c.replica.edits.listen(listener, nil)
	var sent *catalog.Stack
	for tokens := c.replica.tokens.Load(); c.Check() == nil; tokens = c.replica.tokens.Load() {
		began := time.Now()
		view, outdated, err := c.stack(ctx, scope)
		if !scope.IsDefault() {
			meter.ChargeSince(began)
		}
		if err != nil {
			return err
		}
		// Until a user has a private skill, their view is a shared one that does not watch their layer.
		c.replica.edits.listen(listener, append(slices.Clip(view.Watched()), skill.Location{Owner: c.User}))
		select {
		case <-outdated: // an edit may have come before the listening began
			listener.wake()
		default:
		}
		var ready chan<- *catalog.ListChange
		var change *catalog.ListChange
		switch {
		case sent == nil:
			ready, change = changes, &catalog.ListChange{Version: view.Version(), ContentDigest: view.ContentDigest()}
		case view.Version() != sent.Version(), includeReferences && view.ContentDigest() != sent.ContentDigest():
			ready, change = changes, view.Since(sent, includeReferences)
		default:
			sent = view // the same to this reader, and it lets the old layers go
		}
		select {
		case ready <- change:
			sent = view
		case <-listener.edited:
		case <-tokens.recheck:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// Ended waits until the credential is no longer good, the replica closes or ctx ends, and says which.
func (c *Credential) Ended(ctx context.Context) error {
	for {
		now := c.replica.tokens.Load()
		if err := c.Check(); err != nil {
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
		case <-c.replica.background.Done():
			return skill.Errorf(skill.Unavailable, "the server is shutting down")
		}
	}
}
