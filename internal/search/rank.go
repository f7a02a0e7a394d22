package search

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// Query asks for the best Limit items for Task whose confidence is at least Floor.
type Query struct {
	Task  string
	Limit int
	Floor float64
	// Typed says that a person typed it to an agent, so it may be no task at all.
	// With TypedFloor, the floor for those takes the place of Floor.
	Typed, TypedFloor bool
	// Meaning is nil to rank by words alone.
	Meaning *Meaning
}

// Hit is an item that a query found.
type Hit[T Item] struct {
	Item       T
	Confidence float64

	name  string
	score float64
	// notFor is the factor that not_for applied.
	notFor float64
	// similarity is the cosine of the item and the task, if both are embedded.
	similarity float64
	embedded   bool
	examples   []example
	query      *query
	// part and slot are the item's place in the index that ranked it.
	part, slot int
}

// Rank returns the hits for q, best first, with ties in order of name.
func (x Index[T]) Rank(q Query) []Hit[T] {
	if len(x.parts) == 0 || q.Limit <= 0 {
		return nil
	}
	w := workspaces.Get().(*workspace)
	defer w.release()
	forbidden := w.read(q.Task, q.Typed)
	if q.TypedFloor {
		q.Floor = between(typedFloor, shortTypedFloor, w.shortness)
	}
	best := ranking[T]{query: x.weigh(w, q.Typed), limit: q.Limit, bar: minScore(q.Floor)}
	best.query.forbidden = forbidden
	x.scoreWords(best.query, w)
	best.query.meaning = x.weighMeaning(q.Meaning, w, q.Typed)
	for i := range x.parts {
		best.consider(&x.parts[i], i, &w.scores[i])
	}
	for i := range best.hits {
		hit := &best.hits[i]
		hit.Confidence = confidence(hit.score)
		if q.Typed && hit.Confidence > loneConfidence && w.restsOnOneEverydayWord(hit.query, hit.part, hit.slot) {
			hit.Confidence = loneConfidence
		}
	}
	slices.SortStableFunc(best.hits, func(a, b Hit[T]) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return slices.DeleteFunc(best.hits, func(h Hit[T]) bool { return h.Confidence < q.Floor })
}

func (x Index[T]) scoreWords(q *query, w *workspace) {
	w.scores = slices.Grow(w.scores[:0], len(x.parts))[:len(x.parts)]
	for i, p := range x.parts {
		clear(w.scores[i][:len(p.members)])
	}
	for _, s := range w.spans {
		accumulate(&w.scores[s.part], s.postings, q.impacts, float32(w.terms[s.term].weight/maxImpact))
	}
	for i, p := range x.parts {
		p.scoreExamples(q, &w.scores[i])
	}
}

// accumulate is the hot loop. Inlined, its variables would spill from their registers.
//
//go:noinline
func accumulate(scores *[maxSegment]float32, postings []posting, impacts *impactTable, weight float32) {
	// The conversions stop a fused multiply-add, which only some replicas' processors would use.
	for ; len(postings) >= 4; postings = postings[4:] {
		a, b, c, d := &postings[0], &postings[1], &postings[2], &postings[3]
		scores[a.slot()] += float32(weight * impacts[a.impact()])
		scores[b.slot()] += float32(weight * impacts[b.impact()])
		scores[c.slot()] += float32(weight * impacts[c.impact()])
		scores[d.slot()] += float32(weight * impacts[d.impact()])
	}
	for i := range postings {
		scores[postings[i].slot()] += float32(weight * impacts[postings[i].impact()])
	}
}

// An impactTable holds the worth of each impact, because looking one up is quicker than working it out.
type impactTable [maxImpact + 1]float32

// impactTables has one for each shortness.
var impactTables = sync.OnceValue(func() *[shortSteps + 1]impactTable {
	tables := new([shortSteps + 1]impactTable)
	for shortness := range tables {
		for i := range tables[shortness] {
			tables[shortness][i] = float32(maxImpact * math.Pow(float64(i)/maxImpact,
				between(1, shortSharpness, shortness)))
		}
	}
	return tables
})

func confidence(score float64) float64 {
	return score * score / (score*score + evenScore*evenScore)
}

// minScore is a little below the score that has a confidence, and above 0.
func minScore(confidence float64) float64 {
	const rounding = 0.999
	return max(math.SmallestNonzeroFloat64, evenScore*math.Sqrt(rounding*confidence/(1-rounding*confidence)))
}

// A ranking keeps the best hits that it is offered, in order.
type ranking[T Item] struct {
	query *query
	hits  []Hit[T]
	limit int
	// bar is the score below which an offer is in vain.
	bar float64
}

// consider offers the members of a part, given what their words scored.
func (r *ranking[T]) consider(p *part[T], place int, scores *[maxSegment]float32) {
	meaning := &r.query.meaning
	for slot := 0; ; slot++ {
		// Meaning adds at most its weight and its offset, which spares most vectors a comparison.
		slot += firstReaching(scores[slot:len(p.members)], r.bar-max(0, meaning.weight+meaning.offset))
		if slot == len(p.members) {
			return
		} else if !p.has(slot) {
			continue
		}
		m := &p.members[slot]
		words := scores[slot]
		similarity, embedded := m.similarity(meaning)
		share, earned := meaning.shares(similarity, embedded)
		if score := share*float64(words) + earned; score >= r.bar {
			if r.query.typed && !m.isMentioned(r.query) {
				continue
			}
			factor := m.exclusion.factor(r.query, similarity, &m.vectors[NotFor]) * r.query.prohibitionFactor(m.name)
			r.offer(Hit[T]{
				Item: m.item, name: m.name, score: score * factor, notFor: factor, similarity: similarity,
				embedded: embedded, examples: m.examples, query: r.query, part: place, slot: slot,
			})
		}
	}
}

// firstReaching returns the place of the first score that is at least bar, or their number.
// Like accumulate, it is quicker on its own.
//
//go:noinline
func firstReaching(scores []float32, bar float64) int {
	for i, score := range scores {
		if float64(score) >= bar {
			return i
		}
	}
	return len(scores)
}

func (r *ranking[T]) offer(hit Hit[T]) {
	if r.hits == nil {
		const usualLimit = 10
		r.hits = make([]Hit[T], 0, min(r.limit, usualLimit)+1)
	}
	at := len(r.hits)
	for at > 0 && (r.hits[at-1].score < hit.score || r.hits[at-1].score == hit.score && r.hits[at-1].name > hit.name) {
		at--
	}
	r.hits = slices.Insert(r.hits, at, hit)
	if len(r.hits) >= r.limit {
		r.hits = r.hits[:r.limit]
		r.bar = max(r.bar, r.hits[r.limit-1].score)
	}
}
