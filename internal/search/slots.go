package search

import "math/bits"

// A slotSet has a bit for each slot of a segment.
type slotSet [maxSegment / 64]uint64

func (s *slotSet) bit(slot int) int { return int(s[slot>>6] >> (slot & 63) & 1) }

func (s *slotSet) add(slot int) { s[slot>>6] |= 1 << (slot & 63) }

func (s *slotSet) addAll(other *slotSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

// A run is the slots from one up to another.
type run struct{ from, to int }

// gaps returns the runs of slots below a size that the set lacks.
func (s *slotSet) gaps(size int) (runs []run) {
	open := false
	for i, word := range s {
		for bit := 0; bit < 64; open = !open {
			ending := word
			if !open {
				ending = ^word
			}
			bit += bits.TrailingZeros64(ending >> bit)
			if bit >= 64 || i*64+bit >= size {
				break
			}
			if open {
				runs[len(runs)-1].to = i*64 + bit
			} else {
				runs = append(runs, run{i*64 + bit, size})
			}
		}
	}
	return runs
}

// countAmong counts the postings whose slots the set has.
func (s *slotSet) countAmong(postings []posting) (n int) {
	for i := range postings {
		n += s.bit(postings[i].slot())
	}
	return n
}
