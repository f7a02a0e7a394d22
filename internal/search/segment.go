package search

import (
	"math/bits"
	"slices"
)

// maxSegment bounds the documents in a segment, and so the cost of the worst
// merge, whatever the size of the library.
const maxSegment = 2048

// A posting is term<<24 | notInName<<23 | slot<<8 | impact. Sorted postings group
// by term, and those of documents that have the term in their name come first.
type posting uint64

const (
	notInName posting = 1 << 23
	slotMask  posting = (maxSegment - 1) << 8
)

func newPosting(t term, slot int, inName bool, impact uint8) posting {
	p := firstPosting(t).movedTo(slot) | posting(impact)
	if !inName {
		p |= notInName
	}
	return p
}

// firstPosting sorts before every posting of a term.
func firstPosting(t term) posting { return posting(t) << 24 }

// pastPostings sorts after every posting of a term, and before those of the next.
func pastPostings(t term) posting { return firstPosting(t) | (1<<24 - 1) }

func (p posting) term() term    { return term(p >> 24) }
func (p posting) slot() int     { return int(p & slotMask >> 8) }
func (p posting) impact() uint8 { return uint8(p) }

func (p posting) movedTo(slot int) posting { return p&^slotMask | posting(slot)<<8 }

type member[T Item] struct {
	item      T
	name      string
	exclusion *exclusion
	vector    *cell
	// coverage is how much of the document its passage holds, in percent.
	coverage int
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
		members[slot] = member[T]{item: item, name: doc.Name, exclusion: newExclusion(t, &doc), vector: new(cell), coverage: doc.coverage()}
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

// bucket returns a few postings, among which are those of a term.
func (s *segment[T]) bucket(t term) []posting {
	return s.postings[s.directory[t>>s.shift]:s.directory[t>>s.shift+1]]
}

// ofTerm narrows sorted postings to those of a term.
func ofTerm(postings []posting, t term) []posting {
	postings = postings[below(postings, firstPosting(t)):]
	const few = 16
	if len(postings) <= few || postings[few].term() != t {
		return postings[:below(postings, pastPostings(t))]
	}
	// A common term fills most of its bucket, so its end is found sooner from the bucket's.
	end, step := len(postings), 1
	for ; end-step > few && postings[end-step].term() != t; step *= 2 {
		end -= step
	}
	from := max(few, end-step)
	return postings[:from+below(postings[from:end], pastPostings(t))]
}

// below counts the sorted postings before a bound. It gallops from the start,
// because the answer is usually small and a bisection would miss the cache at every step.
func below(postings []posting, bound posting) int {
	from, step := 0, 1
	for ; from+step <= len(postings) && postings[from+step-1] < bound; step *= 2 {
		from += step
	}
	rest, _ := slices.BinarySearch(postings[from:min(from+step-1, len(postings))], bound)
	return from + rest
}

// A part is a segment less the documents that were removed since it was built.
type part[T Item] struct {
	*segment[T]
	// removed lists the slots, and gone marks them; it is nil while there are none. Both are copied before they change.
	removed []int
	gone    *[maxSegment / 64]uint64
}

func (p *part[T]) live() int { return len(p.members) - len(p.removed) }

func (p *part[T]) has(slot int) bool { return p.gone == nil || p.gone[slot>>6]>>(slot&63)&1 == 0 }

func (p *part[T]) without(slot int) part[T] {
	var gone [maxSegment / 64]uint64
	if p.gone != nil {
		gone = *p.gone
	}
	gone[slot>>6] |= 1 << (slot & 63)
	return part[T]{p.segment, append(slices.Clip(p.removed), slot), &gone}
}

// count returns how many live documents hold a term, given its postings, and how many of them in their name.
func (p *part[T]) count(t term, postings []posting) (holders, named int) {
	inName := below(postings, firstPosting(t)|notInName)
	named = p.liveAmong(postings[:inName])
	return named + p.liveAmong(postings[inName:]), named
}

// liveAmong counts the live documents among postings that are in order of slot.
func (p *part[T]) liveAmong(postings []posting) int {
	const postingsPerSearch = 64 // a search costs about as much as reading so many
	live := len(postings)
	if len(p.removed)*postingsPerSearch > len(postings) {
		for _, posting := range postings {
			live -= int(p.gone[posting.slot()>>6] >> (posting.slot() & 63) & 1)
		}
		return live
	}
	for _, slot := range p.removed {
		if at, _ := slices.BinarySearch(postings, postings[0].movedTo(slot)&^maxImpact); at < len(postings) && postings[at].slot() == slot {
			live--
		}
	}
	return live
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
func (p *part[T]) compacted() part[T] {
	return part[T]{segment: newSegment(p.renumbered(nil))}
}

// renumbered appends the live members to members, and returns their postings under their new slots.
func (p *part[T]) renumbered(members []member[T]) ([]member[T], []posting) {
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
