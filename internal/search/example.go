package search

import (
	"math"
	"slices"
)

// An example is a task that a document is known to answer, as its distinct stems.
type example []term

// examples lets a task that is nearly one of a document's examples find it, however long the document is.
type examples struct {
	each []example
	// seen has a bit for each of their stems, so that most documents are passed over at a glance.
	seen [8]uint64
}

func (e *examples) add(stems example) {
	e.each = append(e.each, stems)
	for _, t := range stems {
		e.seen[t>>2&7] |= 1 << (t >> 5 & 63)
	}
}

func (e *examples) mayHold(t term) bool { return e.seen[t>>2&7]>>(t>>5&63)&1 == 1 }

// nearest returns the place of the example that is most like a task, and what that earns. It earns 0 if none is near.
func (e *examples) nearest(q *query) (at int, earned float64) {
	var most float64
	for i := range q.stems {
		if e.mayHold(q.stems[i].term) {
			most += q.stems[i].share
		}
	}
	for i := 0; i < len(e.each) && most > leastLikeness*leastLikeness; i++ {
		if score := nearExampleWorth * (e.each[i].likeness(q) - leastLikeness) / (1 - leastLikeness); score > earned {
			at, earned = i, score
		}
	}
	return at, earned
}

// likeness is 1 if a task and the example have the same stems, and 0 if they share none.
func (e example) likeness(q *query) float64 {
	var weight, shared float64
	for i := range q.stems {
		if slices.Contains(e, q.stems[i].term) {
			weight, shared = weight+q.stems[i].share, shared+1
		}
	}
	return math.Sqrt(weight * shared / float64(max(1, len(e))))
}

func stemsOf(t *tokenizer, text string) []term {
	return slices.DeleteFunc(termsOf(t, text), func(t term) bool { return t.kind() != stem })
}

// Teachable reports whether a text has a word that matching goes by.
func Teachable(text string) bool { return len(stemsOf(newTokenizer(), text)) > 0 }

// scoreExamples adds what each taught member's nearest example earns.
func (p *part[T]) scoreExamples(q *query, scores *[maxSegment]float32) {
	for _, slot := range p.taught {
		if scores[slot] > 0 {
			_, earned := p.members[slot].examples.nearest(q)
			scores[slot] += float32(earned)
		}
	}
}
