package search

import "slices"

// This file keeps a document from answering a task that only seems to ask for it.

// isMentioned reports whether a task has one of the words that the document requires, or is nearly an example of it.
func (m *member[T]) isMentioned(q *query) bool {
	if m.required == nil || slices.ContainsFunc(q.stems, func(s queryStem) bool {
		return slices.Contains(m.required, s.term)
	}) {
		return true
	}
	_, earned := nearest(m.examples, q)
	return earned > 0
}

// prohibitionFactor lowers a document that is named after what the task forbids, as "don't deploy" does "deploy-prod".
func (q *query) prohibitionFactor(name string) float64 {
	if len(q.forbidden) > 0 && slices.ContainsFunc(stemsOf(newTokenizer(), name), func(t term) bool {
		_, found := slices.BinarySearch(q.forbidden, t)
		return found
	}) {
		return forbiddenFactor
	}
	return 1
}

// restsOnOneEverydayWord reports whether one such word earned most of what a document's words did,
// as "launch" does for a skill of that name in "launch the dev server".
func (w *workspace) restsOnOneEverydayWord(q *query, part, slot int) bool {
	earned := map[int]float64{} // by the word's place in the task, which its stem and its form share
	for _, s := range w.spans {
		t := &w.terms[s.term]
		if int(s.part) != part || !everyday()[t.term] || t.impliedBy != nil {
			continue
		}
		if at := slices.IndexFunc(s.postings, func(p posting) bool { return p.slot() == slot }); at >= 0 {
			earned[t.at] += t.weight * float64(q.impacts[s.postings[at].impact()]) / maxImpact
		}
	}
	for _, score := range earned {
		if score > loneShare*float64(w.scores[part][slot]) {
			return true
		}
	}
	return false
}
