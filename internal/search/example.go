package search

import (
	"math"
	"math/bits"
	"slices"
)

// An example is a task that a document is known to answer, as its distinct stems.
// A task that is nearly one of them finds the document, however long that is.
type example []term

// A sketch has a bit for each of some stems. Two that share few bits share few stems.
type sketch [4]uint64

func (s *sketch) add(t term) { s[t>>2&3] |= 1 << (t >> 4 & 63) }

func (s *sketch) shared(o *sketch) int {
	return bits.OnesCount64(s[0]&o[0]) + bits.OnesCount64(s[1]&o[1]) + bits.OnesCount64(s[2]&o[2]) +
		bits.OnesCount64(s[3]&o[3])
}

// A sketched example lies beside the others of its segment, so that nearly all are passed over at a glance.
type sketched struct {
	sketch
	slot int32
	// needed is the least that a task's shared stems times their share of its weight must be.
	needed float32
}

func sketchAll[T Item](members []member[T]) (all []sketched) {
	for slot := range members {
		for _, e := range members[slot].examples {
			s := sketched{slot: int32(slot), needed: minLikeness * minLikeness * float32(len(e))}
			for _, t := range e {
				s.add(t)
			}
			all = append(all, s)
		}
	}
	return all
}

// scoreExamples adds what each member's nearest example earns.
func (p *part[T]) scoreExamples(q *query, scores *[maxSegment]float32) {
	if len(p.sketches) == 0 {
		return
	}
	asked, bounds := q.sketch()
	last := int32(-1)
	for i := range p.sketches {
		if s := &p.sketches[i]; bounds[s.shared(&asked)] > s.needed && s.slot != last {
			_, earned := nearest(p.members[s.slot].examples, q)
			scores[s.slot] += float32(earned)
			last = s.slot
		}
	}
}

// sketch returns that of the task, and for each number of shared bits,
// the most that as many stems times their share can be.
func (q *query) sketch() (s sketch, bounds [257]float32) {
	shares := make([]float64, len(q.stems))
	for i, stem := range q.stems {
		s.add(stem.term)
		shares[i] = -stem.share
	}
	slices.Sort(shares)
	distinct := s.shared(&s)
	var sum float64
	for n, share := range shares {
		sum -= share
		bounds[max(1, n+1-len(shares)+distinct)] = float32(float64(n+1) * sum) // several stems may have one bit
	}
	return s, bounds
}

// nearest returns the place of the example that is most like a task, and what that earns. It earns 0 if none is near.
func nearest(examples []example, q *query) (at int, earned float64) {
	least := minLikeness
	if q.typed {
		least = minTypedLikeness
	}
	for i, e := range examples {
		if score := nearExampleWorth * (e.likeness(q) - least) / (1 - least); score > earned {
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
			weight += q.stems[i].share
			shared++
		}
	}
	return math.Sqrt(weight * shared / float64(max(1, len(e))))
}

func stemsOf(t *tokenizer, text string) []term {
	return slices.DeleteFunc(termsOf(t, text), func(t term) bool { return t.kind() != stem })
}

// Teachable reports whether a text has a word that matching goes by.
func Teachable(text string) bool { return len(stemsOf(newTokenizer(), text)) > 0 }
