package search

import (
	"math/bits"
	"slices"
	"sort"
)

// A slotSet has a bit for each slot of a segment.
type slotSet [maxSegment / 64]uint64

func (s *slotSet) bit(slot int) int { return int(s[slot>>6] >> (slot & 63) & 1) }

func (s *slotSet) add(slot int) { s[slot>>6] |= 1 << (slot & 63) }

func (s *slotSet) addAll(other *slotSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

// A part is a segment less the documents that were removed since it was built.
type part[T Item] struct {
	*segment[T]
	// gone marks their slots, and absent counts them. It is nil while there are none, and is copied before it changes.
	gone   *slotSet
	absent int
	// removed lists the slots, unless the part was cut down by only.
	removed []int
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
	return part[T]{p.segment, gone, p.absent + len(slots), slices.Concat(p.removed, slots)}
}

func (p *part[T]) only(kept *slotSet) part[T] {
	gone, live := p.copyGone(), 0
	for i := range gone {
		gone[i] |= ^kept[i]
		live += bits.OnesCount64(^gone[i])
	}
	if live == p.live() {
		return *p
	}
	return part[T]{segment: p.segment, gone: gone, absent: len(p.members) - live}
}

func (p *part[T]) copyGone() *slotSet {
	if p.gone == nil {
		return new(slotSet)
	}
	return new(*p.gone)
}

// count returns how many live documents hold a term, given its postings, and how many of them in their name.
func (p *part[T]) count(postings []posting) (holders, named int) {
	inName := countInName(postings)
	named = p.liveAmong(postings[:inName])
	return named + p.liveAmong(postings[inName:]), named
}

// liveAmong counts the live documents among postings that are in order of slot.
func (p *part[T]) liveAmong(postings []posting) int {
	const postingsPerSearch = 64 // a search costs about as much as reading so many
	live := len(postings)
	if p.absent*postingsPerSearch > len(postings) || p.absent > len(p.removed) {
		for i := range postings {
			live -= p.gone.bit(postings[i].slot())
		}
		return live
	}
	for _, slot := range p.removed {
		at := sort.Search(len(postings), func(i int) bool { return postings[i].slot() >= slot })
		if at < len(postings) && postings[at].slot() == slot {
			live--
		}
	}
	return live
}

// shouldMerge reports whether a later part is to join p. Merging like sizes keeps the parts few, and merges each document
// a logarithmic number of times. A query pays for every part and a merge is cheap, so sizes far apart still count as like.
func (p *part[T]) shouldMerge(later *part[T]) bool {
	const like, fewPostings = 6, 4096
	fits := p.live()+later.live() <= maxSegment && len(p.postings)+len(later.postings) <= maxPostings
	return fits && len(p.postings) <= like*max(fewPostings, len(later.postings))
}

// merge builds one segment of the live documents of two parts, without reading their text again.
func merge[T Item](a, b part[T]) part[T] {
	members, left := a.renumbered(nil)
	members, right := b.renumbered(members)
	entries := make([]entry, 0, len(left)+len(right))
	for len(left) > 0 && len(right) > 0 {
		if left[0] < right[0] {
			entries, left = append(entries, left[0]), left[1:]
		} else {
			entries, right = append(entries, right[0]), right[1:]
		}
	}
	return part[T]{segment: newSegment(members, append(append(entries, left...), right...))}
}

// compacted returns the part without the postings of its removed documents.
func (p *part[T]) compacted() part[T] {
	return part[T]{segment: newSegment(p.renumbered(nil))}
}

// renumbered appends the live members to members, and returns their entries under their new slots.
func (p *part[T]) renumbered(members []member[T]) ([]member[T], []entry) {
	slots := make([]int, len(p.members))
	for slot, m := range p.members {
		slots[slot] = -1
		if p.has(slot) {
			slots[slot] = len(members)
			members = append(members, m)
		}
	}
	entries := make([]entry, 0, len(p.postings))
	for t, postings := range p.terms {
		for i := range postings {
			if slot := slots[postings[i].slot()]; slot >= 0 {
				entries = append(entries, postings[i].entry(t).movedTo(slot))
			}
		}
	}
	return members, entries
}
