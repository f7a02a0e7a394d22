package replica

import (
	"maps"
	"slices"
	"sync"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A listener is woken by edits at some locations. Several edits may wake it once.
type listener struct {
	edited chan struct{}
	at     []skill.Location
}

func (l *listener) wake() {
	select {
	case l.edited <- struct{}{}:
	default:
	}
}

// editSignals wakes those who watch a location, and nobody else.
type editSignals struct {
	mu        sync.Mutex
	listeners map[skill.Location]map[*listener]bool
}

// listen replaces the locations that wake a listener. Only the listener's own goroutine may call it.
func (s *editSignals) listen(l *listener, at []skill.Location) {
	if slices.Equal(l.at, at) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listeners == nil {
		s.listeners = map[skill.Location]map[*listener]bool{}
	}
	for _, location := range l.at {
		delete(s.listeners[location], l)
		if len(s.listeners[location]) == 0 {
			delete(s.listeners, location)
		}
	}
	for _, location := range at {
		if s.listeners[location] == nil {
			s.listeners[location] = map[*listener]bool{}
		}
		s.listeners[location][l] = true
	}
	l.at = at
}

// signal tells of edits at some locations, or at all.
func (s *editSignals) signal(edited []skill.Location, all bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if all {
		edited = slices.Collect(maps.Keys(s.listeners))
	}
	for _, location := range edited {
		for l := range s.listeners[location] {
			l.wake()
		}
	}
}
