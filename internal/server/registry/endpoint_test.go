package registry

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/server/replica"
)

// An endpoint stands in for an embedding server whose model knows a few synonyms.
// It refuses a text that holds "poison".
type endpoint struct {
	*httptest.Server
	mu       sync.Mutex
	received []string
	behavior behavior
	// budget is how long the matches of its registries wait. It is long unless a test is about that wait.
	budget time.Duration
}

type behavior struct {
	failing, hanging bool
	// status answers every text but a ping's, if it is set, and pingStatus that too.
	status, pingStatus int
	// mirrored makes it another model of the same width.
	mirrored bool
}

func newEndpoint(t *testing.T) *endpoint {
	e := &endpoint{budget: time.Minute}
	e.Server = httptest.NewServer(e)
	t.Cleanup(e.Close)
	return e
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	err := json.NewDecoder(r.Body).Decode(&request)
	e.mu.Lock()
	e.received = append(e.received, request.Input...)
	now := e.behavior
	e.mu.Unlock()
	switch {
	case now.hanging:
		<-r.Context().Done()
	case now.failing:
		w.WriteHeader(http.StatusServiceUnavailable)
	case now.pingStatus != 0:
		w.WriteHeader(now.pingStatus)
	case now.status != 0 && !slices.Contains(request.Input, embed.PingText):
		w.WriteHeader(now.status)
	case err != nil || strings.Contains(strings.Join(request.Input, ""), "poison"):
		w.WriteHeader(http.StatusBadRequest)
	default:
		var data []any
		for i, text := range request.Input {
			data = append(data, map[string]any{"index": i, "embedding": now.vector(text)})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}
}

func (b behavior) vector(text string) []int {
	vector := []int{0, 0, 0, 1}
	for axis, words := range [][]string{{"vehicle", "automobile"}, {"invoice", "bill"}, {"recipe", "cook"}} {
		for _, word := range words {
			vector[axis] += 10 * strings.Count(text, word)
		}
	}
	if b.mirrored {
		slices.Reverse(vector)
	}
	return vector
}

func (e *endpoint) behave(b behavior) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.behavior = b
}

// sent counts the texts received that hold a word.
func (e *endpoint) sent(word string) (count int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, text := range e.received {
		if strings.Contains(text, word) {
			count++
		}
	}
	return count
}

// serve starts a registry that uses the endpoint under a model's name.
func (e *endpoint) serve(t *testing.T, location, name string) *Session {
	t.Helper()
	client := must(embed.New(embed.Options{URL: e.URL, Model: name}))
	return must(start(t, location, Options{
		Options: replica.Options{LocalUser: true}, Embeddings: client, MeaningBudget: e.budget,
	}).Authenticate(""))
}

// settles waits for work in the background, which gives no signal of its own.
func settles(t *testing.T, what string, done func() bool) {
	t.Helper()
	tick, deadline := time.NewTicker(5*time.Millisecond), time.After(time.Minute)
	defer tick.Stop()
	for !done() {
		select {
		case <-tick.C:
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func awaitEmbedded(t *testing.T, s *Session, embedded int) {
	t.Helper()
	settles(t, "the skills are embedded", func() bool {
		status := must(s.Renew()).Status().Embeddings
		return status.EndpointUp && status.Embedded == embedded
	})
}

// matched describes a match in a new session: the names found, and what it went by.
func matched(t *testing.T, s *Session, task string) string {
	t.Helper()
	s = must(s.Renew())
	found := ""
	for _, match := range must(s.Match(t.Context(), catalog.MatchOptions{Task: task, First: 5})) {
		found += match.Item.Name + " "
	}
	return found + "by " + s.MatchedBy()
}
