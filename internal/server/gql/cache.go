package gql

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skillgraph/skillgraph/internal/server/audit"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	cacheBytes        = 16 << 20
	cachedAnswerBytes = 1 << 20
	// cacheEntryBytes is about what an entry takes beside its request and its body.
	cacheEntryBytes = 256
	revisionBytes   = 24
)

// An answer is a response as it is sent. Only one to a GET has an ETag.
type answer struct {
	body []byte
	etag string
	// popularity is the counts of use that it depends on; nil if it depends on none.
	popularity *skill.Popularity
	// delivers has the revisions that the audit is to record whenever it is sent.
	delivers []audit.Revision
}

func newAnswer(r *http.Request, body []byte) *answer {
	a := &answer{body: body}
	if r.Method != http.MethodPost {
		sum := sha256.Sum256(body)
		a.etag = fmt.Sprintf(`"%x"`, sum[:12])
	}
	return a
}

func (a *answer) send(w http.ResponseWriter, r *http.Request) {
	if a.etag != "" {
		w.Header().Set("Etag", a.etag)
		w.Header().Set("Cache-Control", "private, no-cache")
		if wanted := r.Header.Get("If-None-Match"); wanted == "*" || strings.Contains(wanted, a.etag) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	reply(w, r, http.StatusOK, a.body)
}

// A cache holds answers from the newest snapshot, by the view that gave them
// and the request's own bytes, so a hit parses nothing. It is emptied as soon as
// there is a newer snapshot, since that may have come from a purge.
type cache struct {
	hits atomic.Int64
	// closing ends the wait for a newer snapshot.
	closing <-chan struct{}

	mu      sync.RWMutex
	serial  uint64
	answers map[cacheKey]*answer
	bytes   int
}

type cacheKey struct {
	view            *catalog.View
	method, request string
}

func (k cacheKey) cost(a *answer) int {
	return cacheEntryBytes + len(k.request) + cap(a.body) + revisionBytes*cap(a.delivers)
}

func (c *cache) get(session *registry.Session, method string, request []byte) *answer {
	if len(request) > cachedAnswerBytes {
		return nil
	}
	view := session.Unscoped()
	c.mu.RLock()
	a := c.answers[cacheKey{view, method, string(request)}]
	c.mu.RUnlock()
	if a == nil || a.popularity != nil && a.popularity != session.Popularity() {
		return nil
	}
	c.hits.Add(1)
	return a
}

func (c *cache) put(session *registry.Session, method string, request []byte, a *answer) {
	if len(request)+len(a.body) > cachedAnswerBytes {
		return
	}
	key := cacheKey{session.Unscoped(), method, string(request)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if session.Serial() > c.serial {
		c.serial = session.Serial()
		c.answers = map[cacheKey]*answer{}
		c.bytes = 0
		go c.emptyAfter(session.Outdated(), c.serial)
	}
	if session.Serial() < c.serial || c.answers == nil {
		return
	}
	if old := c.answers[key]; old != nil {
		c.bytes -= key.cost(old)
		delete(c.answers, key)
	}
	a.popularity = session.PopularityUsed()
	a.delivers = session.Audit().Revisions()
	c.bytes += key.cost(a)
	for other, evicted := range c.answers { // in random order, which needs no bookkeeping on a hit
		if c.bytes <= cacheBytes {
			break
		}
		c.bytes -= other.cost(evicted)
		delete(c.answers, other)
	}
	c.answers[key] = a
}

func (c *cache) emptyAfter(outdated <-chan struct{}, serial uint64) {
	select {
	case <-outdated:
	case <-c.closing:
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.serial == serial {
		c.answers, c.bytes = nil, 0
	}
}

func (c *cache) size() int64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return int64(c.bytes)
}
