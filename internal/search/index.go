// Package search ranks documents for a task by their words (BM25F) and, given
// vectors, by their meaning, and explains the ranking.
//
// An Index is an immutable list of segments. An edit adds a small segment and
// marks the old document removed; small segments merge as they pile up. Term
// rarity is counted at query time over live documents only, so a result depends
// on which documents an index holds and never on how they came to be there.
package search

import (
	"slices"
	"strings"
)

// Item is something that can be searched for. Its document must never change.
type Item interface {
	Document() Document
}

// Addition is an item to index, with the terms of its document.
type Addition[T Item] struct {
	Item T
	// Name is unique in an index, and breaks ties.
	Name string
	// Group is a set of items that Only can pick at once.
	Group string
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
		if p.absent*removedShare > len(p.members) {
			p = p.compacted()
		}
		for n := len(parts); n > 0 && parts[n-1].shouldMerge(&p); n-- {
			p = merge(parts[n-1], p)
			parts = parts[:n-1]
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
		if p.absent > 0 {
			parts[i] = p.compacted()
		}
	}
	return Index[T]{parts}
}

// Join returns an index of the items of several. It shares their postings.
func Join[T Item](indexes ...Index[T]) (joined Index[T]) {
	for _, x := range indexes {
		joined.parts = append(joined.parts, x.parts...)
	}
	return joined
}

// Without returns x without the named items. It shares x's postings.
func (x Index[T]) Without(names []string) Index[T] { return Index[T]{x.without(names)} }

// Replacing returns x with an item in the place of any that has its name, whose vectors it keeps.
// It shares x's postings.
func (x Index[T]) Replacing(a Addition[T]) Index[T] {
	added := part[T]{segment: buildSegment([]Addition[T]{a})}
	for _, p := range x.parts {
		for _, slot := range p.slotsOf([]string{a.Name}) {
			added.members[0].vectors = p.members[slot].vectors
		}
	}
	return Index[T]{append(x.without([]string{a.Name}), added)}
}

// Only returns x with none but the items of some groups, and the named ones. It shares x's postings.
func (x Index[T]) Only(groups, names []string) (only Index[T]) {
	for _, p := range x.parts {
		var kept slotSet
		for _, group := range groups {
			if slots := p.groups[group]; slots != nil {
				kept.addAll(slots)
			}
		}
		for _, slot := range p.slotsOf(names) {
			kept.add(slot)
		}
		p = p.only(&kept)
		if p.live() > 0 {
			only.parts = append(only.parts, p)
		}
	}
	return only
}

func (x Index[T]) without(names []string) []part[T] {
	parts := slices.Clone(x.parts)
	for i, p := range parts {
		if slots := p.slotsOf(names); len(slots) > 0 {
			parts[i] = p.without(slots)
		}
	}
	return parts
}

// build keeps each group together, so that a few groups lie in a few segments.
func build[T Item](additions []Addition[T]) (parts []part[T]) {
	additions = slices.Clone(additions)
	slices.SortStableFunc(additions, func(a, b Addition[T]) int { return strings.Compare(a.Group, b.Group) })
	for len(additions) > 0 {
		n := 1
		size := additions[0].Terms.Len()
		for ; n < min(len(additions), maxSegment) && size+additions[n].Terms.Len() <= maxPostings; n++ {
			size += additions[n].Terms.Len()
		}
		parts = append(parts, part[T]{segment: buildSegment(additions[:n])})
		additions = additions[n:]
	}
	return parts
}
