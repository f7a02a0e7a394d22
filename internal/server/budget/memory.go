package budget

import (
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// MaxAnswerBytes holds a skill's largest file in base64, or a page of a thousand ordinary skills.
	MaxAnswerBytes = 40 << 20
	// copies is about how many times a request's or an answer's bytes are in memory, as they are decoded or encoded.
	copies = 2
	// baseBytes is about what a request or a subscription takes in any case: its goroutines and its buffers.
	baseBytes = 16 << 10
	// An answer takes memory in steps. Past largeAnswerBytes it needs the growing lane.
	stepBytes        = 32 << 10
	largeAnswerBytes = 1 << 20
)

var errAnswerTooLarge = skill.Errorf(skill.TooLarge,
	"the answer would be larger than 40 MiB; ask for fewer skills or fields")

// Reserve takes the memory for some bytes that the caller sends, and waits for it if need be.
func (m *Meter) Reserve(bytes int64) error {
	if m == nil {
		return nil
	}
	m.reserved += copies * bytes
	if bytes > largeAnswerBytes {
		return m.takeShortfall(copies * largeAnswerBytes) // so that it need not wait again, holding all that
	}
	return m.takeShortfall(0)
}

// Grow takes the memory for some more bytes of the answer, and waits for it if need be.
func (m *Meter) Grow(bytes int) error {
	if m == nil {
		return nil
	}
	m.answer += int64(bytes)
	if m.answer > MaxAnswerBytes || m.needed()+stepBytes > callerBytes {
		return errAnswerTooLarge
	}
	if m.answer > largeAnswerBytes && !m.growing {
		if err := m.Pause(func() error { return m.enter(growing, m.account.maxWait) }); err != nil {
			return err
		}
		m.growing = true
	}
	return m.takeShortfall(stepBytes)
}

func (m *Meter) needed() int64 { return m.reserved + copies*m.answer }

// takeShortfall takes what the request lacks of its needs, if anything, and then some to spare.
func (m *Meter) takeShortfall(spare int64) error {
	if m.needed() <= m.taken {
		return nil
	}
	more := m.needed() - m.taken + spare
	ok, freed := m.budgets.memory.take(&m.account.memory, more)
	if !ok {
		if err := m.Pause(func() error { return m.awaitMemory(more, freed) }); err != nil {
			return err
		}
	}
	m.taken += more
	return nil
}

func (m *Meter) awaitMemory(bytes int64, freed <-chan struct{}) error {
	deadline := time.After(m.account.maxWait)
	for {
		select {
		case <-freed:
		case <-deadline:
			return errMemory
		case <-m.ctx.Done():
			return errCancelled
		}
		var ok bool
		ok, freed = m.budgets.memory.take(&m.account.memory, bytes)
		if ok {
			return nil
		}
	}
}

// Answered says that the answer is complete. Its memory stays taken while it is sent.
func (m *Meter) Answered() {
	if m == nil {
		return
	}
	m.Rest()
	if m.growing {
		m.growing = false
		<-m.account.lanes[growing]
	}
}

// Sent gives back the memory of an answer, so that a subscription can build the next.
func (m *Meter) Sent() {
	if m == nil {
		return
	}
	m.Answered()
	m.answer, m.worked = 0, 0
	if surplus := m.taken - max(baseBytes, m.reserved); surplus > 0 {
		m.budgets.memory.give(&m.account.memory, surplus)
		m.taken -= surplus
	}
}

// Consumed gives back what Reserve took, so that a websocket can read its next message.
func (m *Meter) Consumed() {
	m.reserved = 0
	m.Sent()
}
