package search

import (
	"cmp"
	"slices"
	"strings"
)

// Explanation takes a hit's score apart:
// the scores of its terms, its example and its meaning, summed, times NotForFactor.
type Explanation struct {
	Score        float64
	Terms        []TermScore
	Example      *ExampleScore
	Meaning      *MeaningScore
	NotForFactor float64
}

// TermScore is what a word or word pair of the task earned.
type TermScore struct {
	Term   string
	Score  float64
	Fields []FieldScore
}

// FieldScore is the part of a term's score that one field accounts for.
type FieldScore struct {
	Field string
	Score float64
}

// ExampleScore is what a document earned by having an example that is nearly the task.
type ExampleScore struct {
	Task  string
	Score float64
}

// MeaningScore is what a document earned by the nearness of its vector to the task's.
type MeaningScore struct {
	Similarity float64
	Score      float64
}

// Explanation reads the hit's document again, with the code that indexed it and the weights that ranked it.
func (h Hit[T]) Explanation() Explanation {
	doc := h.Item.Document()
	var p profile
	p.read(newTokenizer(), &doc)
	asked := make(map[term]*queryTerm, len(h.query.terms))
	for i, t := range h.query.terms {
		asked[t.term] = &h.query.terms[i]
	}
	share, meaning := h.query.meaning.shares(h.similarity, h.embedded)
	earned := map[string]*frequencies{} // by word, so that its stem and its form show as one
	p.each(func(t term, f frequencies) {
		if q := asked[t]; q != nil {
			word := q.words()
			if q.impliedBy != nil {
				word = q.impliedBy.words() + " → " + word
			}
			if earned[word] == nil {
				earned[word] = new(frequencies)
			}
			for field := range f {
				earned[word][field] += share * q.weight * float64(
					h.query.impacts[p.impact(t, f)],
				) / maxImpact * f[field] / f.total()
			}
		}
	})

	e := Explanation{Score: h.score, NotForFactor: h.notFor}
	if h.embedded {
		e.Meaning = &MeaningScore{Similarity: h.similarity, Score: meaning}
	}
	if at, score := nearest(h.examples, h.query); score > 0 {
		e.Example = &ExampleScore{Task: doc.Examples[at], Score: share * score}
	}
	for word, scores := range earned {
		e.Terms = append(e.Terms, TermScore{Term: word, Score: scores.total(), Fields: byLabel(scores)})
	}
	slices.SortFunc(e.Terms, func(a, b TermScore) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.Term, b.Term))
	})
	return e
}

func (o *occurrence) words() string {
	return strings.ToLower(strings.TrimSpace(o.first + " " + o.second))
}

func byLabel(scores *frequencies) (parts []FieldScore) {
	for field, score := range scores {
		switch label := fields[field].label; {
		case score == 0:
		case len(parts) > 0 && parts[len(parts)-1].Field == label:
			parts[len(parts)-1].Score += score
		default:
			parts = append(parts, FieldScore{Field: label, Score: score})
		}
	}
	return parts
}
