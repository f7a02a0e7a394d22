package search

import (
	"iter"
	"math"
	"sync/atomic"
)

// Vector is what an embedding model made of a text.
type Vector struct {
	// ID is whatever the vector's maker knows it by.
	ID string
	// unit has length 1, or is nil if the model refused the text.
	unit []float32
}

// NewVector scales a copy of values to length 1. Without values, it records that a text has no vector.
func NewVector(id string, values []float32) *Vector {
	var squares float64
	for _, value := range values {
		squares += float64(value) * float64(value)
	}
	v := &Vector{ID: id}
	if length := math.Sqrt(squares); length > 0 && !math.IsInf(length, 0) {
		v.unit = make([]float32, len(values))
		for i, value := range values {
			v.unit[i] = float32(float64(value) / length)
		}
	}
	return v
}

// Usable reports whether v exists and has values.
func (v *Vector) Usable() bool { return v != nil && v.unit != nil }

// Cosine compares two vectors. It is not ok if either is unusable, or their widths differ.
func (v *Vector) Cosine(other *Vector) (cosine float64, ok bool) {
	if !v.Usable() || !other.Usable() || len(v.unit) != len(other.unit) {
		return 0, false
	}
	return float64(dot(v.unit, other.unit)), true
}

// dot keeps four sums, so that no addition waits for the one before.
func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	i := 0
	for ; i+8 <= len(a); i += 8 {
		x, y := (*[8]float32)(a[i:]), (*[8]float32)(b[i:])
		s0 += x[0]*y[0] + x[4]*y[4]
		s1 += x[1]*y[1] + x[5]*y[5]
		s2 += x[2]*y[2] + x[6]*y[6]
		s3 += x[3]*y[3] + x[7]*y[7]
	}
	for ; i < len(a); i++ {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}

// A cell holds a vector once there is one. Cells are all that changes in an index.
// Every index that holds a document shares its cells, and they are freed with it.
type cell = atomic.Pointer[Vector]

// Passage is a text to embed, and the place for its vector.
type Passage struct {
	*cell
	// Item is what the text belongs to.
	Item Item
	// NotFor is set for a document's not_for, which is embedded apart from the rest.
	NotFor bool
}

// Text is what to embed.
func (p Passage) Text() string {
	doc := p.Item.Document()
	if p.NotFor {
		return doc.NotFor
	}
	return doc.Passage()
}

// Passage is the text that is embedded for the document, apart from its NotFor.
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
		if !yield(Passage{m.vector, m.item, false}) ||
			m.exclusion != nil && !yield(Passage{&m.exclusion.vector, m.item, true}) {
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

// Meaning is a task's vector, and the baseline of the model that made it.
type Meaning struct {
	Task     *Vector
	Baseline *Baseline
}

// A meaning compares vectors with a task's. The zero value finds nothing embedded.
type meaning struct {
	task *Vector
	// unrelated is the cosine that the task has with a text on another subject.
	unrelated float64
	// An embedded document scores wordsShare of what its words earn, plus weight times its nearness.
	wordsShare, weight float64
}

// weighMeaning decides how far to trust meaning, once words have been scored.
// The decision is the same for every document, so it favours neither long nor short ones.
func (x Index[T]) weighMeaning(m *Meaning, w *workspace) meaning {
	if m == nil {
		return meaning{}
	}
	unrelated, ok := m.Baseline.Cosine(m.Task)
	if !ok || unrelated > sameCosine {
		return meaning{}
	}
	var best float32
	var percents int
	for i, p := range x.parts {
		for slot := range p.members {
			if p.has(slot) {
				best = max(best, w.scores[i][slot])
				percents += p.members[slot].coverage
			}
		}
	}
	coverage := float64(percents) / float64(100*max(1, x.Len()))
	sureness := min(1, float64(best)/sureScore)
	wordsShare := 1 - (minMeaning + (maxMeaning-minMeaning)*coverage*coverage)
	weight := nearnessWorth * m.Baseline.stretch(unrelated) * (1 - wordsShare*sureness*sureness)
	return meaning{task: m.Task, unrelated: unrelated, wordsShare: wordsShare, weight: weight}
}

func (m *meaning) similarity(c *cell) (float64, bool) {
	if m.task == nil {
		return 0, false
	}
	return m.task.Cosine(c.Load())
}

// nearness puts a cosine on a scale that models share: 0 is unrelated, and 1 the same.
func (m *meaning) nearness(similarity float64) float64 {
	return min(1, max(0, similarity-m.unrelated)/(1-m.unrelated))
}

// shares returns how much a document's words count, and what its meaning earns.
// Without a vector the words count in full, so it competes fairly with those that have one.
func (m *meaning) shares(similarity float64, embedded bool) (words, earned float64) {
	if !embedded {
		return 1, 0
	}
	return m.wordsShare, m.weight * m.nearness(similarity)
}
