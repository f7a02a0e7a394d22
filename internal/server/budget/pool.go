package budget

import "sync"

// A pool is something that callers hold and give back. No caller may hold more than stays
// free, so a few greedy ones cannot empty it, and a lone one is not held to a small share.
type pool struct {
	size, perCaller int64

	mu   sync.Mutex
	free int64
	// freed is closed when something is given back. It is nil while nobody waits.
	freed chan struct{}
}

// A holding is what one caller has of a pool.
type holding struct {
	amount int64
	// alone lets the caller have all but the last of it.
	alone bool
}

func newPool(size, perCaller int64) *pool { return &pool{size: size, perCaller: perCaller, free: size} }

// take adds to a holding if it can. If not, freed says when to try again.
func (p *pool) take(h *holding, n int64) (ok bool, freed <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	left := p.free - n
	first := h.amount == 0 && left >= 0
	withinShare := h.amount+n <= min(left, p.perCaller)
	if first || withinShare || h.alone && left > 0 {
		h.amount += n
		p.free = left
		return true, nil
	}
	if p.freed == nil {
		p.freed = make(chan struct{})
	}
	return false, p.freed
}

func (p *pool) give(h *holding, n int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	h.amount -= n
	p.free += n
	if p.freed != nil {
		close(p.freed)
		p.freed = nil
	}
}

func (p *pool) held() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.size - p.free
}
