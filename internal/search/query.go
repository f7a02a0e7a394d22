package search

import (
	"math"
	"slices"
	"sync"
)

type queryTerm struct {
	occurrence
	repeats int
	// at is how many words of the task come before the term.
	at int
	// weight is what the term adds to the score of a document that is full of it.
	weight float64
	// impliedBy is what the task has, if the shorthand stands for the term.
	// share is below 1 for such a term, and for one in a prohibition.
	impliedBy *occurrence
	share     float64
}

// A queryStem is one that the task has, with its share of the task's weight.
type queryStem struct {
	term  term
	share float64
}

// A query is a task as weighed against one index.
type query struct {
	terms []queryTerm
	stems []queryStem
	// impacts gives the worth of each impact, up to maxImpact.
	impacts *impactTable
	meaning meaning
	typed   bool
	// forbidden has the stems that the task has only in a prohibition.
	forbidden []term
}

// A workspace is the memory that ranking needs and its hits do not.
type workspace struct {
	tokenizer *tokenizer
	terms     []queryTerm
	places    map[term]int
	// shortness runs from 0 for a long task to shortSteps for a short one.
	shortness int
	// buckets holds, for each term in turn, its bucket in each part.
	// Once it is weighed, only the term's own postings are left there.
	buckets []bucket
	// spans holds the postings that count, in order of term.
	spans []span
	// scores holds, for each part, what the words earn at each slot.
	scores [][maxSegment]float32
	// warmed only keeps the compiler from dropping the reads that warm the cache.
	warmed uint16
}

// A span is some of a term's postings in one part. Both are given by their places.
type span struct {
	term, part int32
	postings   []posting
}

var workspaces = sync.Pool{New: func() any {
	return &workspace{tokenizer: newTokenizer(), places: map[term]int{}}
}}

// release returns the workspace to the pool, unless a long task or many new words have made it large.
func (w *workspace) release() {
	const maxTerms, maxWords = 512, 20_000
	if len(w.terms) <= maxTerms && len(w.tokenizer.words) <= maxWords {
		clear(w.places)
		clear(w.buckets) // they would keep old segments alive
		clear(w.spans)
		w.terms, w.buckets, w.spans = w.terms[:0], w.buckets[:0], w.spans[:0]
		workspaces.Put(w)
	}
}

// read finds a task's distinct terms. It returns the stems that the task has only in a prohibition.
func (w *workspace) read(task string, typed bool) (forbidden []term) {
	wanted, unwanted := splitRequest(task)
	stems := w.add(wanted, 0, 1)
	forbidden = slices.DeleteFunc(stemsOf(w.tokenizer, unwanted), func(t term) bool {
		_, asked := w.places[t]
		return asked || filler()[t]
	})
	if !typed && stems > 0 {
		stems = w.add(unwanted, stems, forbiddenShare)
	}
	w.shortness = min(shortSteps, max(0, shortSteps*(longStems-stems)/(longStems-shortStems)))
	if w.shortness > 0 {
		w.imply()
	}
	return forbidden
}

// add reads a text that comes after some stems, and returns how many there are now.
func (w *workspace) add(text string, stems int, share float64) int {
	w.tokenizer.scan(text, func(o occurrence) {
		if o.term.kind() == stem {
			stems++
		}
		if place, ok := w.places[o.term]; ok {
			w.terms[place].repeats++
			return
		}
		w.places[o.term] = len(w.terms)
		w.terms = append(w.terms, queryTerm{occurrence: o, repeats: 1, at: stems - 1, share: share})
	})
	return stems
}

// imply adds the terms that the task's shorthand stands for.
func (w *workspace) imply() {
	for _, typed := range w.terms {
		for _, meant := range implied()[typed.term] {
			if _, ok := w.places[meant.term]; !ok {
				w.places[meant.term] = len(w.terms)
				share := between(0, typed.share*meant.share, w.shortness)
				w.terms = append(w.terms, queryTerm{
					occurrence: meant.occurrence, repeats: 1, at: typed.at, impliedBy: new(typed.occurrence),
					share: share,
				})
			}
		}
	}
}

const shortSteps = 6

// between returns a weight's value for a task of some shortness.
func between(long, short float64, shortness int) float64 {
	return long + (short-long)*float64(shortness)/shortSteps
}

// findPostings fills the workspace's buckets. Each step is a pass of its own, so that its cache misses overlap.
func (x Index[T]) findPostings(w *workspace) {
	for i := range w.terms {
		for j := range x.parts {
			w.buckets = append(w.buckets, x.parts[j].bucketOf(w.terms[i].term))
		}
	}
	for i := range w.buckets {
		if rows := w.buckets[i].rows; len(rows) > 0 {
			w.warmed ^= rows[0].low ^ rows[len(rows)-1].low
		}
	}
	for i := range w.terms {
		for j := range x.parts {
			b := &w.buckets[i*len(x.parts)+j]
			b.postings = b.find(w.terms[i].term)
		}
	}
	for i := range w.buckets {
		if postings := w.buckets[i].postings; len(postings) > 0 {
			w.warmed ^= uint16(postings[0].impact())
		}
	}
}

// findSpans adds those of one of the workspace's terms.
// It returns how many live documents hold the term, and how many of them in their name.
func (x Index[T]) findSpans(w *workspace, term int) (holders, named int) {
	for i := range x.parts {
		add := func(postings []posting) { w.spans = append(w.spans, span{int32(term), int32(i), postings}) }
		postings := w.buckets[term*len(x.parts)+i].postings
		inName := countInName(postings)
		n := x.parts[i].narrow(postings[:inName], add)
		holders += n + x.parts[i].narrow(postings[inName:], add)
		named += n
	}
	return holders, named
}

// weigh finds the postings of the workspace's terms,
// and gives them weights that make scores comparable across tasks and libraries.
func (x Index[T]) weigh(w *workspace, typed bool) *query {
	x.findPostings(w)
	q := &query{typed: typed, impacts: &impactTables()[w.shortness], stems: make([]queryStem, 0, len(w.terms)/2)}
	size := float64(x.Len()) + between(unseenDocuments, shortUnseen, w.shortness)
	rarest := idf(0, size)
	var total float64
	for i := range w.terms {
		t := &w.terms[i]
		holders, named := x.findSpans(w, i)
		k := &kinds[t.term.kind()]
		t.weight = t.share * k.weight * math.Exp(k.rarityPower*math.Log(idf(holders, size)/rarest)) * topicality(named,
			holders) * t.emphasis()
		if w.shortness > 0 {
			t.weight *= between(1, t.shortShare(typed, x.Len()), w.shortness)
		}
		if t.term.kind() == stem && t.impliedBy == nil {
			total += t.weight
			q.stems = append(q.stems, queryStem{t.term, t.weight})
		}
	}
	discount := math.Pow(total, -taskLengthPower)
	scale := between(discount, searchGain*discount, w.shortness)
	if typed {
		scale = between(discount, typedScale(total, x.Len()), w.shortness)
	}
	for i := range w.terms {
		w.terms[i].weight *= scale
	}
	for i := range q.stems {
		q.stems[i].share /= total
	}
	q.terms = slices.Clone(w.terms)
	return q
}

// shortShare is how much of its weight a term keeps in a short task.
func (t *queryTerm) shortShare(typed bool, documents int) float64 {
	switch {
	case !typed && filler()[t.term]:
		return fillerShare
	case !typed || t.term.kind() == pair:
		return 1
	case filler()[t.term] || len(t.first) == 1 || t.first[0] <= '9':
		return typedFillerShare
	case everyday()[t.term]:
		return 1 - (1-everydayShare)*smallness(documents)
	}
	return 1
}

// typedScale is for a short typed prompt of some total weight.
func typedScale(total float64, documents int) float64 {
	discount := math.Pow(max(1, total/typedWeight), -typedLengthPower)
	return typedGain * discount * math.Pow(smallness(documents), crowdPower)
}

// smallness falls from 1 towards 0 as a library grows.
func smallness(documents int) float64 { return shortUnseen / (shortUnseen + float64(documents)) }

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
