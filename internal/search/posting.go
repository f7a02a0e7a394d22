package search

import (
	"slices"
	"sort"
)

// An entry is term<<24 | notInName<<23 | slot<<8 | impact. Sorted entries group
// by term, and those of documents that have the term in their name come first.
type entry uint64

const (
	notInName entry = 1 << 23
	slotMask  entry = (maxSegment - 1) << 8
)

func (e entry) term() term { return term(e >> 24) }

func (e entry) movedTo(slot int) entry { return e&^slotMask | entry(slot)<<8 }

// A posting is an entry without its term, lowest byte first. Postings are most of a server's memory.
type posting [3]byte

func (e entry) posting() posting { return posting{byte(e), byte(e >> 8), byte(e >> 16)} }

func (p *posting) entry(t term) entry {
	return entry(t)<<24 | entry(p[2])<<16 | entry(p[1])<<8 | entry(p[0])
}

func (p *posting) impact() uint8 { return p[0] }
func (p *posting) slot() int     { return int(uint16(p[1])|uint16(p[2])<<8) & (maxSegment - 1) }
func (p *posting) inName() bool  { return p[2]&byte(notInName>>16) == 0 }

// countInName returns how many of one term's postings have it in the name.
func countInName(postings []posting) int {
	if len(postings) == 0 || !postings[0].inName() {
		return 0
	}
	return sort.Search(len(postings), func(i int) bool { return !postings[i].inName() })
}

// firstFrom returns the place of the first posting at or after a slot. They are in order of slot, and below size.
// Slots are spread evenly, so a guess lands near, and spares a binary search its cache misses.
func firstFrom(postings []posting, slot, size int) int {
	if len(postings) == 0 || postings[0].slot() >= slot {
		return 0
	}
	first := postings[0].slot()
	at := len(postings) * (slot - first) / (size - first)
	for at > 0 && postings[at-1].slot() >= slot {
		at--
	}
	for at < len(postings) && postings[at].slot() < slot {
		at++
	}
	return at
}

// sortFrom sorts values that are in order of their lowest bits already, by the 44 bits from low up.
// It is a radix sort, which on evenly spread hashes is several times as fast as comparing.
func sortFrom[T ~uint64](low int, values []T) {
	const digitBits, passes = 11, 4 // an even number, so that the result ends up in values
	if len(values) < 1<<digitBits/4 {
		slices.Sort(values)
		return
	}
	from, to := values, make([]T, len(values))
	for pass := range passes {
		shift := (low + pass*digitBits) & 63
		var starts [1 << digitBits]int32
		for _, value := range from {
			starts[value>>shift%(1<<digitBits)]++
		}
		var sum int32
		for digit, count := range starts {
			starts[digit] = sum
			sum += count
		}
		for _, value := range from {
			at := &starts[value>>shift%(1<<digitBits)]
			to[*at] = value
			*at++
		}
		from, to = to, from
	}
}
