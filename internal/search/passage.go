package search

import "iter"

// A Facet is a part of a document that has a vector of its own.
type Facet int

// Only documents that have a not_for or examples have those facets.
const (
	Whole Facet = iota
	NotFor
	Examples
)

// Passage is some text to embed, and the place for its vector.
type Passage struct {
	*cell
	// Item is what the text belongs to. It is nil for the baseline's passages, whose text is fixed.
	Item  Item
	Facet Facet
	fixed string
}

// Texts are what to embed. If there are several, the passage's vector is their MeanVector.
func (p Passage) Texts() []string {
	if p.Item == nil {
		return []string{p.fixed}
	}
	switch doc := p.Item.Document(); p.Facet {
	case NotFor:
		return []string{doc.NotFor}
	case Examples:
		return doc.Examples
	default:
		return []string{doc.Passage()}
	}
}

// Passage is the text that is embedded for the document as a whole.
// It starts with what matters most, because a model reads only so much.
func (d *Document) Passage() string {
	return d.Name + ": " + d.Description + "\n" + d.Body[:min(len(d.Body), passageBytes)]
}

func (d *Document) coverage() int {
	return 100 * passageBytes / max(passageBytes, len(d.Name)+len(d.Description)+len(d.Body))
}

// Passages yields the passages of every item.
func (x Index[T]) Passages() iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		for _, p := range x.parts {
			for passage := range p.passages {
				if !yield(passage) {
					return
				}
			}
		}
	}
}

func (p *part[T]) passages(yield func(Passage) bool) {
	for slot, m := range p.members {
		if !p.has(slot) {
			continue
		}
		if !yield(Passage{cell: &m.vectors[Whole], Item: m.item}) ||
			m.exclusion != nil && !yield(Passage{cell: &m.vectors[NotFor], Item: m.item, Facet: NotFor}) ||
			m.examples != nil && !yield(Passage{cell: &m.vectors[Examples], Item: m.item, Facet: Examples}) {
			return
		}
	}
}

// Unembedded returns the passages without a vector. It passes over the segments in which it
// found none before, so ask only the newest index, and no overlay.
func (x Index[T]) Unembedded() (found []Passage) {
	for _, p := range x.parts {
		if p.embedded.Load() {
			continue
		}
		before := len(found)
		for passage := range p.passages {
			if passage.Load() == nil {
				found = append(found, passage)
			}
		}
		p.embedded.Store(len(found) == before)
	}
	return found
}

// Reconsider makes Unembedded look at every segment again, after passages were emptied.
func (x Index[T]) Reconsider() {
	for _, p := range x.parts {
		p.embedded.Store(false)
	}
}
