// Package budget shares a server among its callers. Each has one budget of requests,
// work, memory and connections, which every surface draws on through a Meter.
//
// docs/limits.md states the limits.
package budget

import (
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// The memory that requests may hold: all together, and those of one caller.
	totalBytes  = 320 << 20
	callerBytes = 96 << 20
	// A caller may use minShare of a core, or sharePerRequest for each request a second if that is more.
	// They may run ahead of that share by burstSeconds.
	minShare, sharePerRequest = 0.5, 0.0025
	burstSeconds              = 10
)

// Options sets the limits that an operator may choose.
type Options struct {
	// Rate is the requests a second for each caller. With 0, neither requests nor work are counted.
	Rate float64
	// Connections is for all callers together.
	Connections int
}

// Budgets holds every caller's budget.
type Budgets struct {
	rate                float64
	memory, connections *pool
	accounts            *lru.Cache[string, *account]
	// owner is the account of the one user of a server without tokens.
	owner    *account
	admitted atomic.Int64
}

// New returns the budgets of one server.
func New(options Options) *Budgets {
	const remembered = 20_000
	b := &Budgets{
		rate:        options.Rate,
		memory:      newPool(totalBytes, callerBytes),
		connections: newPool(int64(options.Connections), math.MaxInt64),
	}
	b.accounts, _ = lru.New[string, *account](remembered) // fails only for a size below 1
	b.owner = newAccount(0)
	b.owner.memory.alone, b.owner.connections.alone = true, true
	return b
}

// Owner is the caller who has the server to themselves, and is held only to what the whole server can bear.
const Owner = ""

// Connect starts the meter of a request or a websocket: something that occupies a connection until Close.
func (b *Budgets) Connect(ctx context.Context, caller string) (*Meter, error) {
	m, err := b.Open(ctx, caller)
	if err != nil {
		return nil, err
	}
	m.connected, _ = b.connections.take(&m.account.connections, 1)
	if !m.connected {
		m.Close()
		return nil, Exhausted{"open connections", time.Second}
	}
	b.admitted.Add(1)
	return m, nil
}

// Admitted counts the requests and websockets that Connect has let in.
func (b *Budgets) Admitted() int64 { return b.admitted.Load() }

// Open starts the meter of an operation on a connection that is counted already.
func (b *Budgets) Open(ctx context.Context, caller string) (*Meter, error) {
	m := &Meter{ctx: ctx, budgets: b, account: b.accountOf(caller)}
	if err := m.Count(); err != nil {
		return nil, err
	}
	if ok, _ := b.memory.take(&m.account.memory, baseBytes); !ok {
		return nil, errMemory
	}
	m.taken = baseBytes
	return m, nil
}

// Held is the memory that requests hold now.
func (b *Budgets) Held() int64 { return b.memory.held() }

func (b *Budgets) accountOf(caller string) *account {
	if caller == Owner {
		return b.owner
	}
	if a, ok := b.accounts.Get(caller); ok {
		return a
	}
	a := newAccount(b.rate)
	if first, raced, _ := b.accounts.PeekOrAdd(caller, a); raced {
		return first
	}
	return a
}

// An account is one caller's budget.
type account struct {
	// requests is nil, and share 0, if they are not counted.
	requests *rate.Limiter
	share    float64
	// maxWait is how long a request waits for a slot or for memory.
	maxWait             time.Duration
	lanes               [laneCount]chan struct{}
	memory, connections holding

	mu sync.Mutex
	// paidAt is when the work done so far will have been earned.
	paidAt time.Time
}

func newAccount(perSecond float64) *account {
	cores := min(runtime.NumCPU(), runtime.GOMAXPROCS(0))
	a := &account{maxWait: 10 * time.Second}
	slots := [laneCount]int{compute: 4 * cores, growing: 1, Database: 4, Writing: 1, Model: 32, Receiving: 32}
	if perSecond > 0 {
		a.requests = rate.NewLimiter(rate.Limit(perSecond), max(1, int(2*perSecond)))
		a.share = max(minShare, sharePerRequest*perSecond)
		a.maxWait = 2 * time.Second
		slots = [laneCount]int{compute: max(1, cores/2), growing: 1, Database: 1, Writing: 1, Model: 8, Receiving: 1}
	}
	for lane, count := range slots {
		a.lanes[lane] = make(chan struct{}, count)
	}
	return a
}

func (a *account) charge(work time.Duration) {
	if a.share == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if now := time.Now(); a.paidAt.Before(now) {
		a.paidAt = now
	}
	a.paidAt = a.paidAt.Add(time.Duration(float64(work) / a.share))
}

// workDelay is how long the caller has to wait before more work is done for them; 0 or less if not at all.
func (a *account) workDelay() time.Duration {
	if a.share == 0 {
		return 0
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return max(0, time.Until(a.paidAt)) - burstSeconds*time.Second
}

// Exhausted tells a caller that they have used up a part of their budget for now. Its code is UNAVAILABLE.
type Exhausted struct {
	// Of names that part.
	Of   string
	Wait time.Duration
}

var errMemory = Exhausted{"large requests, answers or subscriptions at once", time.Second}

// RetryAfter is Wait in whole seconds.
func (e Exhausted) RetryAfter() int { return max(1, int(math.Ceil(e.Wait.Seconds()))) }

func (e Exhausted) Error() string { return e.Unwrap().Error() }

func (e Exhausted) Unwrap() error {
	return skill.Errorf(skill.Unavailable, "too many %s; try again in %ds", e.Of, e.RetryAfter())
}
