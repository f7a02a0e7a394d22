package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Query asks for the best Limit items for Task whose confidence is at least Floor.
type Query struct {
	Task  string
	Limit int
	Floor float64
}

// Hit is an item that a query found.
type Hit[T Item] struct {
	Item       T
	Confidence float64

	name  string
	score float64
	// notFor is the factor that not_for applied.
	notFor float64
	query  *query
}

type queryTerm struct {
	occurrence
	repeats int
	at      int
	// weight is what the term adds to the score of a document that is full of it.
	weight float64
}

// A query is a task as weighed against one index.
type query struct {
	terms []queryTerm
	// scale turns a score into evidence that compares across tasks and libraries.
	scale float64
}

// Rank returns the hits for q, best first, with ties in order of name.
func (x Index[T]) Rank(q Query) []Hit[T] {
	if len(x.parts) == 0 || q.Limit <= 0 {
		return nil
	}
	query, postings := x.weigh(q.Task)
	best := ranking[T]{limit: q.Limit}
	var scores [maxSegment]float32
	for i, p := range x.parts {
		clear(scores[:len(p.members)])
		for j, t := range query.terms {
			weight := float32(t.weight / maxImpact)
			for _, posting := range postings[j*len(x.parts)+i] {
				// The conversion stops a fused multiply-add, which only some replicas' processors would use.
				scores[posting.slot()] += float32(weight * float32(posting.impact()))
			}
		}
		for _, slot := range p.removed {
			scores[slot] = 0
		}
		for slot, score := range scores[:len(p.members)] {
			if score > 0 && float64(score) >= best.bar {
				m := &p.members[slot]
				factor := m.exclusion.factor(query.terms)
				best.offer(Hit[T]{Item: m.item, name: m.name, score: float64(score) * factor, notFor: factor, query: query})
			}
		}
	}
	for i := range best.hits {
		best.hits[i].Confidence = confidence(best.hits[i].score * query.scale)
	}
	return slices.DeleteFunc(best.hits, func(h Hit[T]) bool { return h.Confidence < q.Floor })
}

// weigh returns the task's distinct terms and, for each in turn, its postings in each part.
func (x Index[T]) weigh(task string) (*query, [][]posting) {
	q := &query{terms: distinctTerms(Shortened(task))}
	postings := make([][]posting, 0, len(q.terms)*len(x.parts))
	size := float64(x.Len())
	var total float64
	for i := range q.terms {
		t, holders, named := &q.terms[i], 0, 0
		for _, p := range x.parts {
			found := p.find(t.term)
			h, n := p.count(found)
			holders, named = holders+h, named+n
			postings = append(postings, found)
		}
		k := &kinds[t.term.kind()]
		t.weight = k.weight * math.Pow(rarity(float64(holders), size)/rarity(0, size), k.rarityPower) *
			(1 + k.topic*math.Sqrt((float64(named)+topicPrior)/(float64(holders)+3))) *
			math.Pow(float64(t.repeats), repeatPower) * (1 + posDecay/(1+float64(t.at)/12))
		if t.at > 2 && t.second == "" && t.first[0] >= 'A' && t.first[0] <= 'Z' {
			t.weight *= caps
		}
		if t.term.kind() == stem {
			total += t.weight
		}
	}
	q.scale = 1 / (math.Pow(total, lenPower) * math.Pow(rarity(0, size), sizePower))
	return q, postings
}

func rarity(holders, size float64) float64 {
	return math.Log(1 + (size-holders+prior)/(holders+prior))
}

func confidence(evidence float64) float64 {
	return evidence * evidence / (evidence*evidence + half*half)
}

func distinctTerms(task string) []queryTerm {
	terms := make([]queryTerm, 0, len(task)/3)
	index := make(map[term]int, cap(terms))
	newTokenizer().scan(task, func(o occurrence) {
		if at, ok := index[o.term]; ok {
			terms[at].repeats++
			return
		}
		index[o.term] = len(terms)
		terms = append(terms, queryTerm{occurrence: o, repeats: 1, at: len(terms)})
	})
	return terms
}

// Shortened cuts a long task to its start and its end, where people put the request around what they paste.
func Shortened(task string) string {
	if len(task) <= maxTaskBytes {
		return task
	}
	return strings.ToValidUTF8(task[:maxTaskBytes/2]+"\n"+task[len(task)-maxTaskBytes/2+1:], "")
}

// A ranking keeps the best hits that it is offered, in order.
type ranking[T Item] struct {
	hits  []Hit[T]
	limit int
	// bar is the score below which an offer is in vain.
	bar float64
}

func (r *ranking[T]) offer(hit Hit[T]) {
	at, _ := slices.BinarySearchFunc(r.hits, hit, func(a, b Hit[T]) int {
		return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.name, b.name))
	})
	if r.hits = slices.Insert(r.hits, at, hit); len(r.hits) >= r.limit {
		r.hits = r.hits[:r.limit]
		r.bar = r.hits[r.limit-1].score
	}
}
