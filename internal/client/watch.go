package client

import (
	"context"
	"errors"
)

// ListChange is one event of the subscription. The first after each connection names no skills.
type ListChange struct {
	Version       string   `json:"version"`
	ContentDigest string   `json:"contentDigest"`
	Added         []string `json:"added"`
	Changed       []string `json:"changed"`
	Removed       []string `json:"removed"`
}

// Watcher says what to follow, and what to do about it.
type Watcher struct {
	IncludeReferences bool
	// OnChange gets each event that differs from the one before. Its error ends the watch, unless that is UNAVAILABLE.
	OnChange func(ListChange) error
	// OnLost is told once each time that the server goes out of reach.
	OnLost func(error)
}

// Watch follows the skill list until ctx ends or the server refuses the caller. It reconnects by itself.
func (c *Client) Watch(ctx context.Context, w Watcher) error {
	var last ListChange
	return follow(ctx, c, c.listChanges(w.IncludeReferences, func(change ListChange) error {
		if change.Version != last.Version || w.IncludeReferences && change.ContentDigest != last.ContentDigest {
			if err := w.OnChange(change); err != nil {
				return err
			}
		}
		last = change
		return nil
	}), w.OnLost)
}

// CheckWatch fails unless a subscription gets its first event.
func (c *Client) CheckWatch(ctx context.Context) error {
	heard := errors.New("heard")
	if err := c.listChanges(false, func(ListChange) error { return heard }).run(ctx, c); !errors.Is(err, heard) {
		return err
	}
	return nil
}

func (c *Client) listChanges(references bool, onEvent func(ListChange) error) subscription[ListChange] {
	const query = `subscription ($references: Boolean, $scope: Scope) {
		event: skillsChanged(includeReferences: $references, scope: $scope) {
			version contentDigest added changed removed
		}
	}`
	return subscription[ListChange]{
		query: query, variables: map[string]any{"references": references, "scope": c.Scope()}, onEvent: onEvent,
	}
}
