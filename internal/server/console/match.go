package console

import (
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
)

const (
	// offered is how many matches an agent gets unless it asks for more. A person is first shown fewFitting.
	offered, fewFitting = 3, 5
	// With the nearest of the rest, a person sees fewMatches, or on request maxMatches.
	fewMatches, maxMatches = 10, 50
	shownTerms             = 6
)

// matches is what a task finds.
type matches struct {
	// Offered are the best of those that fit well enough for an agent to get them. Others are the nearest of the rest.
	Offered, Others []matchRow
	WordsOnly, More bool
}

type matchRow struct {
	*catalog.Entry
	Confidence float64
	Reasons    []reason
	Lowered    bool
}

// A reason is a word, an example or the meaning, with the share of the score that it earned.
type reason struct{ Term, Shares string }

func matchTask(v *visit, options catalog.MatchOptions) (*matches, error) {
	given, err := v.Match(v.r.Context(), options)
	if err != nil {
		return nil, err
	}
	shown := fewMatches
	if v.form.Has("more") {
		shown = maxMatches
	}
	options.First, options.MinConfidence = shown, new(0.0)
	nearest, err := v.Match(v.r.Context(), options)
	found := &matches{WordsOnly: v.MatchedBy() == "words", More: len(nearest) == fewMatches && shown == fewMatches}
	listed := map[string]bool{}
	for _, m := range given {
		found.Offered = append(found.Offered, rowOf(m))
		listed[m.Item.ID] = true
	}
	for _, m := range nearest {
		if !listed[m.Item.ID] {
			found.Others = append(found.Others, rowOf(m))
		}
	}
	return found, err
}

func rowOf(m catalog.Match) matchRow {
	e := m.Explanation()
	row := matchRow{Entry: m.Item, Confidence: m.Confidence, Lowered: e.NotForFactor < 1}
	share := func(score float64) string { return fmt.Sprintf("%.0f%%", 100*score*e.NotForFactor/e.Score) }
	if e.Meaning != nil && e.Meaning.Score > 0 {
		row.Reasons = append(row.Reasons, reason{"by meaning", share(e.Meaning.Score)})
	}
	if e.Example != nil {
		row.Reasons = append(row.Reasons, reason{"“" + e.Example.Task + "”", "as an example " + share(e.Example.Score)})
	}
	for _, term := range e.Terms[:min(shownTerms, len(e.Terms))] {
		var shares []string
		for _, field := range term.Fields {
			shares = append(shares, field.Field+" "+share(field.Score))
		}
		row.Reasons = append(row.Reasons, reason{term.Term, "in " + strings.Join(shares, ", ")})
	}
	return row
}
