package budget

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A Lane is a kind of activity for which each caller has a few slots. A request waits until one is free.
type Lane int

// A request is in one lane at a time, so one that waits on the database does not hold up its caller's other reads.
const (
	compute Lane = iota
	// Database is for reading it.
	Database
	// Writing is for preparing a write, waiting for the lock, and committing.
	Writing
	// Model is for embedding a task.
	Model
	// Receiving is for reading a large message from a websocket.
	Receiving
	// growing is held beside the others by a request that builds a large answer. Without it, two such requests
	// could each hold half of the memory and wait for the other.
	growing
	laneCount
)

// maxWork stops a request that no other limit has.
const maxWork = 5 * time.Second

// Meter charges one request to its caller. One goroutine at a time may use it. A nil Meter charges nothing.
type Meter struct {
	ctx       context.Context
	budgets   *Budgets
	account   *account
	connected bool
	// working says that it is in the compute lane, which it entered at since.
	working bool
	since   time.Time
	worked  time.Duration

	// taken is the memory that it holds. That covers reserved, for what the caller sent, and the bytes of the answer.
	taken, reserved, answer int64
	growing                 bool
}

// Count counts one more request against the caller's rate. It also fails while they are over their share of work.
func (m *Meter) Count() error {
	a := m.account
	if a.requests != nil && !a.requests.Allow() {
		return Exhausted{"requests", time.Duration(float64(time.Second) / float64(a.requests.Limit()))}
	}
	return a.checkWork()
}

func (a *account) checkWork() error {
	if wait := a.workDelay(); wait > 0 {
		return Exhausted{"costly requests", wait}
	}
	return nil
}

// Work waits for one of the caller's slots for computing. The time until Rest is charged to them.
func (m *Meter) Work() error {
	if m == nil || m.working {
		return nil
	}
	if err := m.enter(compute, m.account.maxWait); err != nil {
		return err
	}
	m.working = true
	m.since = time.Now()
	if err := m.account.checkWork(); err != nil { // the requests before it in the queue may have used up the share
		m.Rest()
		return err
	}
	return nil
}

// WorkWhenDue is Work for something that cannot be refused, such as a push. It waits until the caller has earned it.
func (m *Meter) WorkWhenDue() {
	if m == nil || m.working {
		return
	}
	m.ChargeAndWait(0)
	m.resume()
}

func (m *Meter) resume() {
	select {
	case m.account.lanes[compute] <- struct{}{}:
		m.working = true
		m.since = time.Now()
	case <-m.ctx.Done():
	}
}

// Rest gives up the slot that Work took. Call it before anything that waits on the client.
func (m *Meter) Rest() {
	if m != nil && m.working {
		took := time.Since(m.since)
		m.working = false
		m.worked += took
		m.account.charge(took)
		<-m.account.lanes[compute]
	}
}

// Cores is how many the caller may use at once.
func (m *Meter) Cores() int {
	if m == nil {
		return 1
	}
	return cap(m.account.lanes[compute])
}

// ChargeSince counts work that was done without a slot, from when it began until now.
func (m *Meter) ChargeSince(began time.Time) {
	if m != nil {
		m.account.charge(time.Since(began))
	}
}

// ChargeAndWait charges for a small piece of work, and then waits until the caller has earned more.
func (m *Meter) ChargeAndWait(work time.Duration) {
	m.account.charge(work)
	for wait := m.account.workDelay(); wait > 0 && m.ctx.Err() == nil; wait = m.account.workDelay() {
		select {
		case <-time.After(wait):
		case <-m.ctx.Done():
		}
	}
}

// In runs fn in another lane. Its time is not charged, since it may be waiting: fn charges for what it does.
func (m *Meter) In(lane Lane, fn func() error) error {
	if m == nil {
		return fn()
	}
	return m.Pause(func() error {
		maxWait := m.account.maxWait
		if lane == Writing {
			maxWait = max(maxWait, 8*time.Second) // as long as the store lets a write queue
		}
		if err := m.enter(lane, maxWait); err != nil {
			return err
		}
		defer func() { <-m.account.lanes[lane] }()
		return fn()
	})
}

// Pause lets the caller's other requests have the slot while fn waits.
func (m *Meter) Pause(fn func() error) error {
	if m.working {
		m.Rest()
		defer m.resume()
	}
	return fn()
}

func (m *Meter) enter(lane Lane, maxWait time.Duration) error {
	select {
	case m.account.lanes[lane] <- struct{}{}:
		return nil
	default:
	}
	select {
	case m.account.lanes[lane] <- struct{}{}:
		return nil
	case <-time.After(maxWait):
		return Exhausted{"requests at once", time.Second}
	case <-m.ctx.Done():
		return errCancelled
	}
}

var (
	errCancelled = skill.Errorf(skill.Unavailable, "the request was cancelled")
	errTooLong   = skill.Errorf(skill.TooLarge, "the request took more than %s of the server's work; split it", maxWork)
)

// Check fails once the caller has left, or the request has had too much work. Call it between the steps of a long one.
func (m *Meter) Check() error {
	switch {
	case m == nil:
		return nil
	case m.ctx.Err() != nil:
		return errCancelled
	case m.account.share > 0 && m.working && m.worked+time.Since(m.since) > maxWork:
		return errTooLong
	}
	return nil
}

// Close gives back all that the request holds.
func (m *Meter) Close() {
	if m == nil {
		return
	}
	m.Answered()
	m.budgets.memory.give(&m.account.memory, m.taken)
	m.taken = 0
	if m.connected {
		m.budgets.connections.give(&m.account.connections, 1)
		m.connected = false
	}
}
