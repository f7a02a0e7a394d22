package search

import (
	"math"
	"slices"
)

// shouldMerge reports whether a later part is to join p. Merging like sizes keeps the parts few, and merges each
// document a logarithmic number of times.
// A query pays for every part and a merge is cheap, so sizes far apart still count as like.
func (p *part[T]) shouldMerge(later *part[T]) bool {
	const like, fewPostings = 6, 4096
	fits := p.live()+later.live() <= maxSegment && len(p.postings)+len(later.postings) <= maxPostings
	return fits && len(p.postings) <= like*max(fewPostings, len(later.postings))
}

// compacted returns the part without the postings of its removed documents.
func (p *part[T]) compacted() part[T] { return merge(*p, part[T]{segment: buildSegment[T](nil)}) }

// merge builds one segment of the live documents of two parts, without reading their text again.
func merge[T Item](a, b part[T]) part[T] {
	members, leftSlots := a.renumbered(nil)
	members, rightSlots := b.renumbered(members)
	s := newSegment(members, len(a.dictionary)+len(b.dictionary), len(a.postings)+len(b.postings))
	left, right := a.firstTerm(), b.firstTerm()
	for t := min(left.term, right.term); t != pastLastTerm; t = min(left.term, right.term) {
		ofLeft, ofRight := left.take(t), right.take(t)
		namedLeft, namedRight := countInName(ofLeft), countInName(ofRight)
		start := len(s.postings)
		s.postings = appendMoved(s.postings, ofLeft[:namedLeft], leftSlots)
		s.postings = appendMoved(s.postings, ofRight[:namedRight], rightSlots)
		s.postings = appendMoved(s.postings, ofLeft[namedLeft:], leftSlots)
		s.postings = appendMoved(s.postings, ofRight[namedRight:], rightSlots)
		s.addRow(t, len(s.postings)-start)
	}
	s.sumDirectory()
	// Shared terms and removed documents have left room to spare, which a clone gives back.
	s.dictionary = slices.Clone(s.dictionary)
	if a.absent+b.absent > 0 {
		s.postings = slices.Clone(s.postings)
	}
	return part[T]{segment: s}
}

// renumbered appends the live members to members, and returns the new slot of each old one, or -1 if it is gone.
func (p *part[T]) renumbered(members []member[T]) ([]member[T], []int16) {
	slots := make([]int16, len(p.members))
	for slot, m := range p.members {
		slots[slot] = -1
		if p.has(slot) {
			slots[slot] = int16(len(members))
			members = append(members, m)
		}
	}
	return members, slots
}

// appendMoved appends the postings of live documents, under their new slots.
func appendMoved(to, postings []posting, slots []int16) []posting {
	for i := range postings {
		if slot := slots[postings[i].slot()]; slot >= 0 {
			to = append(to, postings[i].entry().movedTo(int(slot)).posting())
		}
	}
	return to
}

const pastLastTerm term = math.MaxUint64

// A cursor goes through the terms of a segment, in order.
type cursor[T Item] struct {
	*segment[T]
	term                 term
	bucket, row, posting int
}

func (s *segment[T]) firstTerm() *cursor[T] {
	c := &cursor[T]{segment: s}
	c.readTerm()
	return c
}

func (c *cursor[T]) readTerm() {
	if c.row == len(c.dictionary) {
		c.term = pastLastTerm
		return
	}
	for c.row >= int(c.directory[c.bucket+1].row) {
		c.bucket++
	}
	c.term = term(c.bucket)<<c.shift | term(c.dictionary[c.row].key())
}

// take returns the postings of a term and moves past it, if the cursor is at that term.
func (c *cursor[T]) take(t term) []posting {
	if c.term != t {
		return nil
	}
	postings := c.postings[c.posting:][:c.dictionary[c.row].postings]
	c.posting += len(postings)
	c.row++
	c.readTerm()
	return postings
}
