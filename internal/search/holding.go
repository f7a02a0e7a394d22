package search

import (
	"iter"
	"slices"
)

// Holding yields the items whose documents may hold a text as whole words, and few others. It may yield one twice.
// It is not ok for a text that has no word that is indexed.
func (x Index[T]) Holding(text string) (items iter.Seq[T], ok bool) {
	ranked, asides := tracesOf(newTokenizer(), text)
	return func(yield func(T) bool) {
		for _, p := range x.parts {
			for _, found := range slices.Concat(p.rarest(ranked), p.rarest(asides)) {
				if p.has(found.slot()) && !yield(p.members[found.slot()].item) {
					return
				}
			}
		}
	}, len(ranked) > 0
}

// tracesOf returns two lists of terms. A document that holds a text as whole words has all the terms of one of them.
func tracesOf(t *tokenizer, text string) (ranked, asides []term) {
	t.scan(text, func(o occurrence) {
		if len(o.first) == 1 || len(o.second) == 1 { // one letter may be part of a word such as C++
			return
		}
		ranked = append(ranked, o.term)
		if o.term.kind() == form {
			asides = append(asides, o.term.asAside())
		}
	})
	return ranked, asides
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

// A Sieve is Holding for many texts and one document, which need not be in an index.
type Sieve struct {
	// traces has a term of each list that tracesOf gives, in order.
	traces []term
	// blind says that some text has no word that is indexed.
	blind bool
}

// NewSieve returns the Sieve for some texts.
func NewSieve(texts []string) (s Sieve) {
	t := newTokenizer()
	for _, text := range texts {
		ranked, asides := tracesOf(t, text)
		if len(ranked) == 0 {
			return Sieve{blind: true}
		}
		// The last term of several words is a pair, which few documents have by chance.
		s.traces = append(s.traces, ranked[len(ranked)-1], asides[len(asides)-1])
	}
	slices.Sort(s.traces)
	return s
}

// Catches reports whether the document with some terms may hold any of the texts as whole words.
func (s Sieve) Catches(terms Terms) bool {
	decoded := terms.decode()
	return s.blind || s.meets(decoded.named) || s.meets(decoded.others)
}

// meets reports whether any of some records, which are in order, has a trace.
func (s Sieve) meets(records []byte) bool {
	for traces := s.traces; len(traces) > 0 && len(records) > 0; {
		switch t, _ := readRecord(records); {
		case t == traces[0]:
			return true
		case t < traces[0]:
			records = records[recordBytes:]
		default:
			traces = traces[1:]
		}
	}
	return false
}
