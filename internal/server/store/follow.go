package store

import (
	"context"
	"log/slog"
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

// Follow calls check whenever the change log may have grown, and keeps Writable current, until ctx ends.
func (s *Store) Follow(ctx context.Context, log *slog.Logger, check func()) {
	notified := make(chan struct{}, 1)
	var workers sync.WaitGroup
	defer workers.Wait()
	workers.Go(func() {
		// After a failover the listener may be on the wrong server, so each recovery starts a new one.
		for ctx.Err() == nil {
			listening, stopListening := context.WithCancel(ctx)
			if s.source.dialect == dialect.Postgres {
				workers.Go(func() { s.listen(listening, notified) })
			}
			s.awaitRecovery(ctx, log)
			stopListening()
		}
	})
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
		case <-notified:
		}
		check()
	}
}

// listen signals other replicas' commits, and each reconnection, until ctx ends. Its failures need no handling:
// the listener reconnects by itself, and the poll covers the gap.
func (s *Store) listen(ctx context.Context, notified chan<- struct{}) {
	const (
		pingInterval = 20 * time.Second
		minRetry     = 100 * time.Millisecond
		maxRetry     = 2 * time.Second
	)
	listener := pq.NewDialListener(dialer{silence: 3 * pingInterval}, s.source.dsn, minRetry, maxRetry, nil)
	var workers sync.WaitGroup
	workers.Go(func() {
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
	go func() {
		for range listener.Notify { // until the listener has closed
			select {
			case notified <- struct{}{}:
			default:
			}
		}
	}()
	<-ctx.Done()
	_ = listener.Close()
	workers.Wait()
}
