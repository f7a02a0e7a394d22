package search

import (
	"math/bits"
	"slices"
)

// maxSegment bounds the documents in a segment, and so the cost of the worst
// merge, whatever the size of the library.
const maxSegment = 2048

// A posting is term<<24 | slot<<9 | inName<<8 | impact, so sorted postings group by term.
type posting uint64

func newPosting(t term, slot int, inName bool, impact uint8) posting {
	p := firstPosting(t, slot) | posting(impact)
	if inName {
		p |= 1 << 8
	}
	return p
}

// firstPosting sorts before every posting of a term at a slot.
func firstPosting(t term, slot int) posting { return posting(t)<<24 | posting(slot)<<9 }

func (p posting) term() term    { return term(p >> 24) }
func (p posting) slot() uint16  { return uint16(p>>9) % maxSegment }
func (p posting) inName() int   { return int(p >> 8 & 1) }
func (p posting) impact() uint8 { return uint8(p) }

func (p posting) movedTo(slot int) posting { return firstPosting(p.term(), slot) | p&(1<<9-1) }

type member[T Item] struct {
	item      T
	name      string
	exclusion *exclusion
}

// A segment indexes a fixed set of documents, each at a slot. It never changes.
type segment[T Item] struct {
	members  []member[T]
	slots    map[string]int
	postings []posting
	// directory[t>>shift] is where the postings of terms with those top bits start.
	directory []uint32
	shift     int
}

func buildSegment[T Item](items []T) *segment[T] {
	var (
		t        = newTokenizer()
		p        profile
		members  = make([]member[T], len(items))
		postings []posting
	)
	for slot, item := range items {
		doc := item.Document()
		members[slot] = member[T]{item: item, name: doc.Name, exclusion: newExclusion(t, &doc)}
		p.read(t, &doc)
		p.each(func(t term, f frequencies) {
			postings = append(postings, newPosting(t, slot, f[nameField] > 0, p.impact(t, f)))
		})
	}
	slices.Sort(postings)
	return newSegment(members, slices.Clone(postings))
}

func newSegment[T Item](members []member[T], postings []posting) *segment[T] {
	const postingsPerBucket = 16
	width := bits.Len(uint(len(postings) / postingsPerBucket))
	s := &segment[T]{
		members:   members,
		slots:     make(map[string]int, len(members)),
		postings:  postings,
		directory: make([]uint32, 1<<width+1),
		shift:     termBits - width,
	}
	for slot, m := range members {
		s.slots[m.name] = slot
	}
	for _, p := range postings {
		s.directory[p.term()>>s.shift+1]++
	}
	for i := 1; i < len(s.directory); i++ {
		s.directory[i] += s.directory[i-1]
	}
	return s
}

// find returns the postings of a term.
func (s *segment[T]) find(t term) []posting {
	bucket := s.postings[s.directory[t>>s.shift]:s.directory[t>>s.shift+1]]
	from, _ := slices.BinarySearch(bucket, firstPosting(t, 0))
	length, _ := slices.BinarySearch(bucket[from:], firstPosting(t, maxSegment))
	return bucket[from : from+length]
}

// A part is a segment less the documents that were removed since it was built.
type part[T Item] struct {
	*segment[T]
	// removed is sorted, and copied before it changes.
	removed []uint16
}

func (p part[T]) live() int { return len(p.members) - len(p.removed) }

func (p part[T]) has(slot int) bool {
	_, removed := slices.BinarySearch(p.removed, uint16(slot))
	return !removed
}

func (p part[T]) without(slot int) part[T] {
	at, _ := slices.BinarySearch(p.removed, uint16(slot))
	return part[T]{p.segment, slices.Insert(slices.Clone(p.removed), at, uint16(slot))}
}

// count returns how many live documents hold a term, given its postings, and how many of them in their name.
func (p part[T]) count(postings []posting) (holders, named int) {
	removed := p.removed
	for _, posting := range postings {
		for len(removed) > 0 && removed[0] < posting.slot() {
			removed = removed[1:]
		}
		if len(removed) == 0 || removed[0] != posting.slot() {
			holders++
			named += posting.inName()
		}
	}
	return holders, named
}

// merge builds one segment of the live documents of two parts, without reading their text again.
func merge[T Item](a, b part[T]) part[T] {
	members, left := a.renumbered(nil)
	members, right := b.renumbered(members)
	postings := make([]posting, 0, len(left)+len(right))
	for len(left) > 0 && len(right) > 0 {
		if left[0] < right[0] {
			postings, left = append(postings, left[0]), left[1:]
		} else {
			postings, right = append(postings, right[0]), right[1:]
		}
	}
	return part[T]{segment: newSegment(members, append(append(postings, left...), right...))}
}

// compacted returns the part without the postings of its removed documents.
func (p part[T]) compacted() part[T] {
	return part[T]{segment: newSegment(p.renumbered(nil))}
}

// renumbered appends the live members to members, and returns their postings under their new slots.
func (p part[T]) renumbered(members []member[T]) ([]member[T], []posting) {
	slots := make([]int, len(p.members))
	for slot, m := range p.members {
		slots[slot] = -1
		if p.has(slot) {
			slots[slot] = len(members)
			members = append(members, m)
		}
	}
	postings := make([]posting, 0, len(p.postings))
	for _, old := range p.postings {
		if slot := slots[old.slot()]; slot >= 0 {
			postings = append(postings, old.movedTo(slot))
		}
	}
	return members, postings
}
