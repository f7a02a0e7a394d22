// Package search ranks documents for a task by their words (BM25F) and, given
// vectors, by their meaning, and explains the ranking.
//
// An Index is an immutable list of segments. An edit adds a small segment and
// marks the old document removed; small segments merge as they pile up. Term
// rarity is counted at query time over live documents only, so a result depends
// on which documents an index holds and never on how they came to be there.
package search

import (
	"iter"
	"slices"
)

// Item is something that can be searched for. Its document must never change.
type Item interface {
	Document() Document
}

// Addition is an item to index, with the terms of its document.
type Addition[T Item] struct {
	Item T
	// Name is unique in an index, and breaks ties.
	Name  string
	Terms Terms
}

// Index is an immutable set of items. The zero value is empty.
type Index[T Item] struct {
	parts []part[T]
}

// Len is the number of items.
func (x Index[T]) Len() (n int) {
	for _, p := range x.parts {
		n += p.live()
	}
	return n
}

// Edit returns an index without the named items and with the added ones.
func (x Index[T]) Edit(remove []string, add []Addition[T]) Index[T] {
	var parts []part[T]
	for _, p := range append(x.without(remove), build(add)...) {
		const removedShare = 8 // each removed document slows every query a little
		if len(p.removed)*removedShare > len(p.members) {
			p = p.compacted()
		}
		for n := len(parts); n > 0 && parts[n-1].shouldMerge(&p); n-- {
			p, parts = merge(parts[n-1], p), parts[:n-1]
		}
		if p.live() > 0 {
			parts = append(parts, p)
		}
	}
	return Index[T]{parts}
}

// Compacted returns an index that keeps nothing of the items that were removed from x.
func (x Index[T]) Compacted() Index[T] {
	parts := slices.Clone(x.parts)
	for i, p := range parts {
		if len(p.removed) > 0 {
			parts[i] = p.compacted()
		}
	}
	return Index[T]{parts}
}

// Overlay returns an index of x without the named items, and with all of top. It shares the postings of both.
func (x Index[T]) Overlay(hide []string, top Index[T]) Index[T] {
	return Index[T]{append(x.without(hide), top.parts...)}
}

func (x Index[T]) without(names []string) []part[T] {
	parts := slices.Clone(x.parts)
	for _, name := range names {
		for i, p := range parts {
			if slot, ok := p.slots[name]; ok && p.has(slot) {
				parts[i] = p.without(slot)
			}
		}
	}
	return parts
}

// Holding yields the items whose documents may hold a text as whole words, and few others.
// It is not ok for a text that has no word that is indexed.
func (x Index[T]) Holding(text string) (items iter.Seq[T], ok bool) {
	var terms []term
	newTokenizer().scan(text, func(o occurrence) {
		if len(o.first) > 1 && len(o.second) != 1 { // one letter may be part of a word such as C++
			terms = append(terms, o.term)
		}
	})
	return func(yield func(T) bool) {
		for _, p := range x.parts {
			for _, found := range p.rarest(terms) {
				if p.has(found.slot()) && !yield(p.members[found.slot()].item) {
					return
				}
			}
		}
	}, len(terms) > 0
}

// rarest returns the postings of that one of some terms which has the fewest.
func (s *segment[T]) rarest(terms []term) (fewest []posting) {
	for i, t := range terms {
		b := s.bucketOf(t)
		if postings := b.find(t); i == 0 || len(postings) < len(fewest) {
			fewest = postings
		}
	}
	return fewest
}

func build[T Item](additions []Addition[T]) (parts []part[T]) {
	for len(additions) > 0 {
		n, size := 1, additions[0].Terms.Len()
		for ; n < min(len(additions), maxSegment) && size+additions[n].Terms.Len() <= maxPostings; n++ {
			size += additions[n].Terms.Len()
		}
		parts, additions = append(parts, part[T]{segment: buildSegment(additions[:n])}), additions[n:]
	}
	return parts
}
