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

func (p *posting) entry() entry { return entry(p[2])<<16 | entry(p[1])<<8 | entry(p[0]) }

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
	if len(values) < digits/4 {
		slices.Sort(values)
		return
	}
	spare := make([]T, len(values))
	sortLower := func(from, to []T) {
		sortByDigit(low, from, to)
		sortByDigit(low+digitBits, to, from)
		sortByDigit(low+2*digitBits, from, to)
	}
	const fitsInCache = 1 << 20
	if len(values) < fitsInCache {
		sortLower(values, spare)
		sortByDigit(low+3*digitBits, spare, values)
		return
	}
	// The highest digit goes first, which leaves pieces that do fit.
	var start int32
	for _, end := range sortByDigit(low+3*digitBits, values, spare) {
		sortLower(spare[start:end], values[start:end])
		start = end
	}
}

const (
	digitBits = 11
	digits    = 1 << digitBits
)

// sortByDigit copies values in order of the digit from a bit up, and returns where those with each digit end.
func sortByDigit[T ~uint64](shift int, from, to []T) (next [digits]int32) {
	shift &= 63
	for _, value := range from {
		next[value>>shift%digits]++
	}
	var sum int32
	for digit := range next {
		next[digit], sum = sum, sum+next[digit]
	}
	for _, value := range from {
		at := &next[value>>shift%digits]
		to[*at] = value
		*at++
	}
	return next
}
