// Package webhook tells addresses of proposals and reports, with signed requests and retries.
//
// Each webhook has a position in the change log. A replica claims it for the time of one request,
// so that one replica sends each message, and another takes over if that one dies.
package webhook

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	requestTimeout = 15 * time.Second
	// lease is how long a claim holds the other replicas back.
	lease = 2 * requestTimeout
	// A failed message is tried again after firstRetry, then twice as long each time up to longestRetry,
	// until it is giveUpAfter old.
	firstRetry, longestRetry, giveUpAfter = time.Second, time.Hour, 24 * time.Hour
	// maxEvents bounds one message.
	maxEvents = 200
	never     = time.Duration(math.MaxInt64)
)

// Sender sends the messages of a database's webhooks.
type Sender struct {
	Store *store.Store
	// PublicURL is where people reach the server, for links; empty if that is not known.
	PublicURL string
	Log       *slog.Logger
}

// Run sends until ctx ends. news returns a channel that closes when a proposal or a report next changes.
func (s *Sender) Run(ctx context.Context, news func() <-chan struct{}) {
	client := newClient()
	defer client.CloseIdleConnections()
	// Each webhook has its own goroutine, so that a slow one holds up no other.
	var workers sync.WaitGroup
	defer workers.Wait()
	var running sync.Map
	for {
		changed := news()
		retry := never
		var hooks []skill.Webhook
		if s.Store.Read(ctx,
			func(db *store.Reader) (err error) { hooks, err = db.Accounts.Webhooks(); return err }) != nil {
			retry = lease
		}
		for _, hook := range hooks {
			if hook.Stopped {
				continue
			}
			if _, known := running.LoadOrStore(hook.ID, true); !known {
				workers.Go(func() {
					defer running.Delete(hook.ID)
					s.serve(ctx, client, hook.ID, news)
				})
			}
		}
		if !wait(ctx, changed, retry) {
			return
		}
	}
}

// wait reports whether to go on, after news or a delay.
func wait(ctx context.Context, news <-chan struct{}, delay time.Duration) bool {
	select {
	case <-news:
	case <-time.After(delay):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

var errEnded = errors.New("the webhook was deleted or stopped")

// serve sends one webhook's messages until it is deleted or stopped.
func (s *Sender) serve(ctx context.Context, client *http.Client, id string, news func() <-chan struct{}) {
	for {
		changed := news()
		delay, err := s.step(ctx, client, id)
		if err != nil {
			delay = lease
		}
		if errors.Is(err, errEnded) || !wait(ctx, changed, delay) {
			return
		}
	}
}

// step sends a webhook's next message if that is due, and says how long to wait before the next step.
func (s *Sender) step(ctx context.Context, client *http.Client, id string) (time.Duration, error) {
	var hook *skill.Webhook
	var next batch
	err := s.Store.Read(ctx, func(db *store.Reader) (err error) {
		hook, err = db.Accounts.Webhook(id)
		if hook == nil || hook.Stopped {
			if err != nil {
				return err
			}
			return errEnded
		}
		next, err = s.nextBatch(db, hook)
		return err
	})
	switch {
	case err != nil || next.end == hook.Position:
		return never, err
	case time.Until(hook.NotBefore) > 0:
		return time.Until(hook.NotBefore), nil
	}
	if won, err := s.claim(ctx, hook); !won {
		return 0, err
	}
	var failure error
	if next.message != nil {
		failure = post(ctx, client, hook, *next.message)
	}
	// A replica that is stopping still records what it has sent.
	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	_, err = s.Store.WriteUrgently(saving, skill.Operator, func(tx *store.Tx) error {
		if answer, _ := errors.AsType[refusal](failure); answer.status == http.StatusGone {
			s.Log.Error("a webhook's address is gone for good, so it was stopped", "webhook", hook.ID)
			return tx.Accounts.StopWebhook(hook, "it answered 410 Gone")
		}
		s.advance(hook, next, failure)
		return tx.Accounts.SaveProgress(hook)
	})
	return 0, err
}

// claim holds the other replicas back, unless one has moved the webhook since it was read.
func (s *Sender) claim(ctx context.Context, hook *skill.Webhook) (won bool, _ error) {
	_, err := s.Store.Write(ctx, skill.Operator, func(tx *store.Tx) error {
		now, err := tx.Accounts.Webhook(hook.ID)
		if err != nil || now == nil || now.Stopped || now.Position != hook.Position ||
			!now.NotBefore.Equal(hook.NotBefore) {
			return err
		}
		won = true
		hook.NotBefore = tx.Now().Add(lease)
		return tx.Accounts.SaveProgress(hook)
	})
	return won && err == nil, err
}

// advance moves a webhook past a batch, or after a failure, sets the time of the next try.
func (s *Sender) advance(hook *skill.Webhook, sent batch, failure error) {
	answer, _ := errors.AsType[refusal](failure)
	hook.NotBefore = time.Now().UTC().Add(answer.retryAfter)
	switch {
	case sent.message == nil:
		hook.Position = sent.end
	case failure == nil:
		hook.Position = sent.end
		hook.Failures = 0
		hook.LastError = ""
	case time.Since(sent.message.Timestamp) > giveUpAfter:
		hook.Position = sent.end
		hook.LastError = failure.Error()
		s.Log.Error("a webhook's message was dropped after a day of failures", "webhook", hook.ID, "error", failure)
	default:
		hook.NotBefore = time.Now().UTC().Add(max(answer.retryAfter, backoff(hook.Failures)))
		hook.Failures++
		hook.LastError = failure.Error()
		s.Log.Warn("a webhook failed, and will be tried again", "webhook", hook.ID, "error", failure)
	}
}

// backoff is the wait after a number of earlier failures. Up to a fifth more keeps retries from coming in step.
func backoff(failures int) time.Duration {
	wait := min(longestRetry, firstRetry<<min(failures, 20))
	return wait + rand.N(wait/5)
}
