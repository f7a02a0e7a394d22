package embedder

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/dustin/go-humanize"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// usualBudget is the longest that a match waits for its task's vector. A hook has one second in all.
const usualBudget = 400 * time.Millisecond

// A Model gives matches their task's vector, behind a circuit breaker. After a failure no match asks the
// endpoint, until a ping in the background is answered in time.
type Model struct {
	client   *embed.Client
	budget   time.Duration
	log      *slog.Logger
	baseline search.Baseline

	up atomic.Bool
	// served is set when a match gets its vector. An endpoint that answers only pings is tried less and less often.
	served atomic.Bool
	// failures asks for a ping, and says why.
	failures chan error
	// pingProblem says why the last ping failed, and batchProblem why skills could not be embedded.
	// Each is nil if all is well.
	pingProblem, batchProblem atomic.Pointer[string]
	// pings hands the newest answer to a ping to the worker.
	pings chan []float32
}

// MeaningOf returns nil when the task must be matched by words alone. typed says that it is a person's prompt.
func (m *Model) MeaningOf(ctx context.Context, task string, typed bool) *search.Meaning {
	task = search.Request(task)
	if !m.up.Load() || strings.TrimSpace(task) == "" {
		return nil
	}
	budget, cancel := context.WithTimeout(ctx, m.budget)
	defer cancel()
	values, err := m.client.Query(budget, task, typed)
	if err != nil {
		// A caller who left says nothing about the endpoint, nor does a busy moment about a model in this process.
		if ctx.Err() == nil && !m.InProcess() {
			m.trip(err)
		}
		return nil
	}
	vector := search.NewVector("", values)
	if _, ok := m.baseline.Cosine(vector); !ok {
		m.askForPing(nil) // the baseline is not embedded yet, or the endpoint now serves another model
		return nil
	}
	m.served.Store(true)
	return &search.Meaning{Task: vector, Baseline: &m.baseline}
}

// trip stops matches from asking, after a failed request.
// One text that is refused does not take meaning from other matches.
func (m *Model) trip(err error) {
	if !errors.Is(err, embed.ErrRefused) {
		m.up.Store(false)
	}
	m.askForPing(err)
}

func (m *Model) askForPing(cause error) {
	select {
	case m.failures <- cause:
	default:
	}
}

// watch pings at the start and after each failure, until ctx ends.
func (m *Model) watch(ctx context.Context) {
	defer m.up.Store(false)
	pauses := newPauses()
	for logged := false; ; {
		err := m.ping(ctx)
		if ctx.Err() != nil {
			return
		}
		m.pingProblem.Store(problemOf(err))
		m.up.Store(err == nil)
		switch {
		case err != nil && !logged:
			m.log.Warn("matching by words alone until the embedding model answers", "error", err)
		case err == nil && logged:
			m.log.Info("the embedding model is back")
		}
		logged = err != nil
		if err == nil {
			select {
			case err = <-m.failures:
			case <-ctx.Done():
				return
			}
		}
		if m.served.Swap(false) {
			pauses.Reset()
		}
		select {
		case <-time.After(max(pauses.NextBackOff(), embed.RetryAfter(err))):
		case <-ctx.Done():
			return
		}
	}
}

// ping waits beyond the budget, because a server may give up loading its model when the caller leaves.
func (m *Model) ping(ctx context.Context) error {
	select {
	case <-m.failures: // this ping settles it
	default:
	}
	if err := m.client.Prepare(ctx, m.showDownload); err != nil {
		return err
	}
	began := time.Now()
	values, err := m.client.Ping(ctx)
	if err != nil {
		return err
	}
	select {
	case <-m.pings:
	default:
	}
	m.pings <- values
	if time.Since(began) > m.budget && !m.InProcess() {
		return errors.New("the embeddings endpoint takes longer than " + m.budget.String() +
			" to answer, which a match cannot wait; use a smaller model or a faster machine")
	}
	return nil
}

func (m *Model) showDownload(percent int, totalBytes int64) {
	progress := fmt.Sprintf("%d%% of %s", percent, humanize.Bytes(uint64(totalBytes))) //nolint:gosec // a size
	m.log.Info("downloading the embedding model", "model", m.client.Model(), "progress", progress)
	m.pingProblem.Store(new("matching goes by words while the model is downloaded (" + progress + ")"))
}

func newPauses() *backoff.ExponentialBackOff {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	pauses.MaxInterval = 15 * time.Second
	return pauses
}

// problemOf words a failure for any reader of the status; nil for none.
func problemOf(err error) *string {
	if failure, ok := errors.AsType[*embed.LoadError](err); ok {
		return &failure.Problem
	}
	switch known, ours := errors.AsType[*skill.Error](err); {
	case err == nil:
		return nil
	case ours:
		return &known.Message
	case errors.Is(err, embed.ErrUnreachable): // its cause has the endpoint's address
		return new(embed.ErrUnreachable.Error() + "; check --embeddings-url and the server's log")
	}
	return new(err.Error())
}
