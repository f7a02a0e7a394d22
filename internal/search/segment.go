package search

import (
	"math/bits"
	"sync/atomic"
)

// These bound a segment, and so the cost of the worst merge, whatever the size of the library.
const (
	maxSegment  = 4096
	maxPostings = 5 << 20
)

type member[T Item] struct {
	item      T
	name      string
	group     string
	exclusion *exclusion
	examples  []example
	// required has the stems of OnlyIfMentioned.
	required []term
	// vectors has a cell for each facet.
	vectors *[Examples + 1]cell
	// coverage is how much of the document its passage holds, in percent.
	coverage int
}

// A segment indexes a fixed set of documents, each at a slot. It never changes.
type segment[T Item] struct {
	members  []member[T]
	slots    map[string]int
	groups   map[string]*slotSet
	sketches []sketched
	// dictionary has a row for each term, and postings has each term's postings. Both are in order of term.
	dictionary []row
	postings   []posting
	// directory[t>>shift] is where the terms with those top bits start.
	directory []offsets
	shift     int
	// embedded is set once every live member has its vectors, so that nobody looks again.
	embedded atomic.Bool
}

// A row holds the low 32 bits of a term, and the number of its postings. The directory has the other bits.
type row struct{ low, high, postings uint16 }

func (r *row) key() uint32 { return uint32(r.low) | uint32(r.high)<<16 }

type offsets struct{ row, posting uint32 }

func buildSegment[T Item](additions []Addition[T]) *segment[T] {
	size := 0
	for _, a := range additions {
		size += a.Terms.Len()
	}
	members := make([]member[T], len(additions))
	entries := make([]entry, 0, size)
	for slot, a := range additions {
		terms := a.Terms.decode()
		members[slot] = member[T]{
			item: a.Item, name: a.Name, group: a.Group, exclusion: terms.exclusion(), examples: terms.examples(),
			required: termsIn(terms.required), vectors: new([Examples + 1]cell), coverage: int(terms.Coverage),
		}
		entries = appendEntries(entries, terms.named, entry(0).movedTo(slot))
		entries = appendEntries(entries, terms.others, notInName.movedTo(slot))
	}
	sortFrom(20, entries) // above the slot
	return packSegment(members, entries)
}

// packSegment makes the segment of sorted entries.
func packSegment[T Item](members []member[T], entries []entry) *segment[T] {
	endsTerm := func(i int) bool { return i+1 == len(entries) || entries[i].term() != entries[i+1].term() }
	terms := 0
	for i := range entries {
		if endsTerm(i) {
			terms++
		}
	}
	s := newSegment(members, terms, len(entries))
	start := 0
	for i, e := range entries {
		s.postings = append(s.postings, e.posting())
		if endsTerm(i) {
			s.addRow(e.term(), i+1-start)
			start = i + 1
		}
	}
	s.sumDirectory()
	return s
}

// newSegment makes room for so many terms and postings. Call addRow for each term in order, and then sumDirectory.
func newSegment[T Item](members []member[T], terms, postings int) *segment[T] {
	const rowsPerBucket = 16 // at most, on average
	width := max(termBits-32, bits.Len(uint(terms/rowsPerBucket)))
	s := &segment[T]{
		members: members, slots: make(map[string]int, len(members)), groups: map[string]*slotSet{},
		sketches:   sketchAll(members),
		dictionary: make([]row, 0, terms), postings: make([]posting, 0, postings),
		directory: make([]offsets, 1<<width+1), shift: termBits - width,
	}
	for slot, m := range members {
		s.slots[m.name] = slot
		if s.groups[m.group] == nil {
			s.groups[m.group] = new(slotSet)
		}
		s.groups[m.group].add(slot)
	}
	return s
}

// addRow gives a term the postings that were appended last. A term without any gets no row.
func (s *segment[T]) addRow(t term, postings int) {
	if postings == 0 {
		return
	}
	s.dictionary = append(s.dictionary, row{low: uint16(t), high: uint16(t >> 16), postings: uint16(postings)})
	next := &s.directory[t>>s.shift+1]
	next.row++
	next.posting += uint32(postings)
}

// sumDirectory turns the counts that addRow kept into offsets.
func (s *segment[T]) sumDirectory() {
	for i := 1; i < len(s.directory); i++ {
		s.directory[i].row += s.directory[i-1].row
		s.directory[i].posting += s.directory[i-1].posting
	}
}

// A bucket is the rows of a few terms, and the postings from the first of them on.
type bucket struct {
	rows     []row
	postings []posting
}

// bucketOf returns the bucket that would hold a term.
func (s *segment[T]) bucketOf(t term) bucket {
	from, to := s.directory[t>>s.shift], s.directory[t>>s.shift+1]
	return bucket{s.dictionary[from.row:to.row], s.postings[from.posting:to.posting]}
}

// find returns the postings of a term.
func (b *bucket) find(t term) []posting {
	skipped := 0
	for i := range b.rows {
		r := &b.rows[i]
		if r.key() == uint32(t) {
			return b.postings[skipped:][:r.postings]
		}
		skipped += int(r.postings)
	}
	return nil
}
