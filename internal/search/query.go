package search

import (
	"math"
	"slices"
	"strings"
	"sync"
)

type queryTerm struct {
	occurrence
	repeats int
	// at is how many words of the task come before the term.
	at int
	// weight is what the term adds to the score of a document that is full of it.
	weight float64
}

// A query is a task as weighed against one index.
type query struct {
	terms   []queryTerm
	meaning meaning
}

// A workspace is the memory that ranking needs and its hits do not.
type workspace struct {
	tokenizer *tokenizer
	terms     []queryTerm
	places    map[term]int
	// postings holds, for each term in turn, its postings in each part.
	postings [][]posting
	// scores holds, for each part, what the words earn at each slot.
	scores [][maxSegment]float32
	// warmed only keeps the compiler from dropping the reads of warm.
	warmed posting
}

var workspaces = sync.Pool{New: func() any {
	return &workspace{tokenizer: newTokenizer(), places: map[term]int{}}
}}

// release returns the workspace to the pool, unless a long task or many new words have made it large.
func (w *workspace) release() {
	const mostTerms, mostWords = 512, 20_000
	if len(w.terms) <= mostTerms && len(w.tokenizer.words) <= mostWords {
		clear(w.places)
		clear(w.postings) // they would keep old segments alive
		w.terms, w.postings = w.terms[:0], w.postings[:0]
		workspaces.Put(w)
	}
}

// read finds the task's distinct terms.
func (w *workspace) read(task string) {
	at := -1
	w.tokenizer.scan(shortened(task), func(o occurrence) {
		if o.term.kind() == stem {
			at++
		}
		if place, ok := w.places[o.term]; ok {
			w.terms[place].repeats++
			return
		}
		w.places[o.term] = len(w.terms)
		w.terms = append(w.terms, queryTerm{occurrence: o, repeats: 1, at: at})
	})
}

// warm reads from every bucket at once what the searches that follow would otherwise wait for in turn.
func (w *workspace) warm() {
	for _, bucket := range w.postings {
		if n := len(bucket); n > 0 {
			w.warmed ^= bucket[0] ^ bucket[min(n/2, 8)] ^ bucket[min(n-1, 16)] ^ bucket[n-1]
		}
	}
}

// shortened cuts a long task to its start and its end, where people put the request around what they paste.
func shortened(task string) string {
	if len(task) <= maxTaskBytes {
		return task
	}
	return strings.ToValidUTF8(task[:maxTaskBytes/2]+"\n"+task[len(task)-maxTaskBytes/2+1:], "")
}

// weigh finds the postings of the workspace's terms, and returns the terms with
// weights that make scores comparable across tasks and libraries.
func (x Index[T]) weigh(w *workspace) []queryTerm {
	for i := range w.terms { // a pass of its own, so that the cache misses overlap
		for j := range x.parts {
			w.postings = append(w.postings, x.parts[j].bucket(w.terms[i].term))
		}
	}
	w.warm()
	size := float64(x.Len()) + unseenDocuments
	rarest := idf(0, size)
	var total float64
	for i := range w.terms {
		t, holders, named := &w.terms[i], 0, 0
		for j := range x.parts {
			found := &w.postings[i*len(x.parts)+j]
			*found = ofTerm(*found, t.term)
			h, n := x.parts[j].count(t.term, *found)
			holders, named = holders+h, named+n
		}
		k := &kinds[t.term.kind()]
		t.weight = k.weight * math.Exp(k.rarityPower*math.Log(idf(holders, size)/rarest)) * topicality(named, holders) * t.emphasis()
		if t.term.kind() == stem {
			total += t.weight
		}
	}
	scale := math.Pow(total, -taskLengthPower)
	for i := range w.terms {
		w.terms[i].weight *= scale
	}
	return slices.Clone(w.terms)
}

func idf(holders int, size float64) float64 {
	return math.Log((size + 1) / (float64(holders) + 0.5))
}

// topicality is greater for a term that is in the names of many of its holders: "terraform" is, "explain" is not.
// The fractions keep a term with few holders near the usual share.
func topicality(named, holders int) float64 {
	return 1 + topicBoost*math.Sqrt((float64(named)+0.05)/(float64(holders)+3))
}

// emphasis is greater for a term that the task repeats or opens with.
func (t *queryTerm) emphasis() float64 {
	return math.Pow(float64(t.repeats), repeatPower) * (1 + openingBoost/(1+float64(t.at)/openingWords))
}
