// Package search ranks documents for a task by their words (BM25F) and, given
// vectors, by their meaning, and explains the ranking.
//
// An Index is an immutable list of segments. An edit adds a small segment and
// marks the old document removed; small segments merge as they pile up. Term
// rarity is counted at query time over live documents only, so a result depends
// on which documents an index holds and never on how they came to be there.
package search

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Item is something that can be searched for. Its document must never change.
type Item interface {
	Document() Document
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
func (x Index[T]) Edit(remove []string, add []T) Index[T] {
	var parts []part[T]
	for _, p := range append(x.without(remove), build(add)...) {
		const removedShare = 8 // each removed document slows every query a little
		if len(p.removed)*removedShare > len(p.members) {
			p = p.compacted()
		}
		// Merging like sizes keeps the parts few, and merges each document a logarithmic number of times.
		// A query pays for every part and a merge is cheap, so sizes this far apart still count as like.
		const like = 16
		for n := len(parts); n > 0 && parts[n-1].live() <= like*p.live() && parts[n-1].live()+p.live() <= maxSegment; n-- {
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

func build[T Item](items []T) []part[T] {
	chunks := slices.Collect(slices.Chunk(items, maxSegment))
	parts := make([]part[T], len(chunks))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, chunk := range chunks {
		group.Go(func() error {
			parts[i].segment = buildSegment(chunk)
			return nil
		})
	}
	_ = group.Wait() // no task fails
	return parts
}
