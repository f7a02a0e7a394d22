// Package embedder keeps vectors for the skills, and gets one for each task. A model that fails holds nothing up.
package embedder

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/server/store"
)

// New returns the model behind a client. It gives no vector until it runs.
// A match waits at most budget for its vector; 0 means the usual time.
func New(client *embed.Client, budget time.Duration, log *slog.Logger) *Model {
	return &Model{
		client: client, budget: cmp.Or(budget, usualBudget), log: log,
		failures: make(chan error, 1), pings: make(chan []float32, 1),
	}
}

// Newest returns the newest snapshot, and a channel that is closed when another replaces it.
type Newest func() (now *catalog.Snapshot, replaced <-chan struct{})

// Run watches the model, and embeds the skills of each snapshot, until ctx ends.
func (m *Model) Run(ctx context.Context, db *store.Store, newest Newest) {
	var watcher sync.WaitGroup
	watcher.Go(func() { m.watch(ctx) })
	(&worker{Model: m, store: db}).follow(ctx, newest)
	watcher.Wait()
	m.client.Close()
}

// InProcess reports whether a task's vector takes this server's own time.
func (m *Model) InProcess() bool { return m.client.InProcess() }

// Up reports whether the model answers soon enough for a match.
func (m *Model) Up() bool { return m.up.Load() }

// Problem says what is wrong with the model; nil if nothing is.
func (m *Model) Problem() *string { return cmp.Or(m.pingProblem.Load(), m.batchProblem.Load()) }
