package search

import (
	"slices"
)

// A part is a segment less the documents that were removed since it was built, or that a scope leaves out.
type part[T Item] struct {
	*segment[T]
	// gone marks their slots, and absent counts them. It is nil while there are none, and is copied before it changes.
	gone   *slotSet
	absent int
	// runs are the other slots, if any are gone.
	runs []run
}

func (p *part[T]) live() int { return len(p.members) - p.absent }

func (p *part[T]) has(slot int) bool { return p.gone == nil || p.gone.bit(slot) == 0 }

// slotsOf returns the slots of those named documents that are live here, each once.
func (p *part[T]) slotsOf(names []string) (slots []int) {
	for _, name := range names {
		if slot, ok := p.slots[name]; ok && p.has(slot) {
			slots = append(slots, slot)
		}
	}
	slices.Sort(slots)
	return slices.Compact(slots)
}

func (p *part[T]) without(slots []int) part[T] {
	gone := p.copyGone()
	for _, slot := range slots {
		gone.add(slot)
	}
	return p.lacking(gone)
}

func (p *part[T]) only(kept *slotSet) part[T] {
	gone := p.copyGone()
	for i := range gone {
		gone[i] |= ^kept[i]
	}
	return p.lacking(gone)
}

func (p *part[T]) lacking(gone *slotSet) part[T] {
	next := part[T]{segment: p.segment, gone: gone, absent: len(p.members), runs: gone.gaps(len(p.members))}
	for _, r := range next.runs {
		next.absent -= r.to - r.from
	}
	if next.absent == p.absent {
		return *p
	}
	return next
}

func (p *part[T]) copyGone() *slotSet {
	if p.gone == nil {
		return new(slotSet)
	}
	return new(*p.gone)
}

// narrow counts the live documents among postings that are in order of slot,
// and yields slices of the postings that hold them all.
// Where the live slots lie in a few runs it passes over the rest, so a small scope costs little in a large index.
func (p *part[T]) narrow(postings []posting, yield func([]posting)) (live int) {
	const postingsPerRun = 32 // finding a run costs about as much as reading so many
	switch {
	case len(postings) == 0:
	case p.absent == 0:
		live = len(postings)
		yield(postings)
	case len(p.runs)*postingsPerRun > len(postings):
		live = len(postings) - p.gone.countAmong(postings)
		if live > 0 {
			yield(postings)
		}
	default:
		for _, r := range p.runs {
			postings = postings[firstFrom(postings, r.from, len(p.members)):]
			n := firstFrom(postings, r.to, len(p.members))
			yield(postings[:n])
			live += n
			postings = postings[n:]
		}
	}
	return live
}
