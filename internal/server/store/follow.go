package store

import (
	"context"
	"sync"
	"time"

	"entgo.io/ent/dialect"
	"github.com/lib/pq"
)

const (
	channel = "skillgraph_changes"
	// pollInterval bounds the delay of a change that no notification announces: a
	// write by another process to SQLite, a lost NOTIFY, a transaction pooler.
	pollInterval = 500 * time.Millisecond
)

// Follow calls check whenever the change log may have grown, until ctx ends.
func (s *Store) Follow(ctx context.Context, check func()) {
	var notified <-chan *pq.Notification
	if s.source.dialect == dialect.Postgres {
		var stop func()
		notified, stop = s.listen(ctx)
		defer stop()
	}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
		case <-notified: // also sent, as nil, after a reconnect
			for len(notified) > 0 {
				<-notified
			}
		}
		check()
	}
}

// listen subscribes to other replicas' commits. Its failures need no handling:
// the listener reconnects by itself, and the poll covers the gap.
func (s *Store) listen(ctx context.Context) (notified <-chan *pq.Notification, stop func()) {
	const pingInterval = 20 * time.Second
	listener := pq.NewDialListener(dialer{silence: 3 * pingInterval}, s.source.dsn, 100*time.Millisecond, 2*time.Second, nil)
	var pinger sync.WaitGroup
	pinger.Go(func() {
		_ = listener.Listen(channel)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pingInterval):
				_ = listener.Ping()
			}
		}
	})
	return listener.Notify, func() {
		go func() {
			for range listener.Notify { //nolint:revive // the listener cannot close while its channel is full
			}
		}()
		_ = listener.Close()
		pinger.Wait()
	}
}
