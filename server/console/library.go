package console

import (
	"net/http"
	"strings"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	pageSize = 50
	// offered is how many matches an agent gets unless it asks for more; shown, how many a person sees.
	offered, shown = 3, 10
	shownTerms     = 6
)

type libraryPage struct {
	Task     string
	Archived bool
	// Fresh says that nobody has added a skill yet.
	Fresh, Paged bool
	URL          string
	// Collection is the one that is shown; empty for the commons under the caller's own. Collections is empty if there is no choice.
	Collection  string
	Collections []*skill.Collection
	List        *catalog.List
	// Offered is what an agent would get; Others, the nearest that it would not.
	Offered, Others []matchRow
	WordsOnly       bool
}

type matchRow struct {
	*catalog.Entry
	Confidence float64
	Reasons    []reason
	Lowered    bool
}

// A reason is a word, or the meaning, with the share of the score that it earned.
type reason struct {
	Term, Where string
	Share       float64
}

func (v *visit) library() (err error) {
	page := libraryPage{Task: strings.TrimSpace(v.form.Get("q")), Archived: v.form.Has("archived"), Paged: v.form.Has("after"), URL: v.ownURL(), Fresh: true}
	if err := v.useCollection(v.form.Get("collection")); err != nil {
		return err
	}
	if all := v.View().Collections(); len(all) > 1 {
		page.Collection, page.Collections = catalog.SlugOf(v.form.Get("collection")), all[1:]
	}
	if page.Task != "" {
		err = v.match(&page)
	} else {
		page.List, err = v.View().List(catalog.ListOptions{First: pageSize, After: v.form.Get("after"), Archived: page.Archived, IncludeUserOnly: true})
	}
	if err != nil {
		return err
	}
	for e := range v.View().Skills() {
		if page.Fresh = e.Origin != skill.UserWritten; !page.Fresh {
			break
		}
	}
	page.Fresh = page.Fresh && len(page.Collections) == 0
	return v.render(http.StatusOK, "library", "Library", page)
}

func (v *visit) ownURL() string {
	if v.options.PublicURL != "" {
		return v.options.PublicURL
	} else if v.gate.IsSecure(v.r) {
		return "https://" + v.r.Host
	}
	return "http://" + v.r.Host
}

func (v *visit) match(page *libraryPage) error {
	given, err := v.Match(v.r.Context(), catalog.MatchOptions{Task: page.Task, First: offered})
	if err != nil {
		return err
	}
	nearest, err := v.Match(v.r.Context(), catalog.MatchOptions{Task: page.Task, First: shown, MinConfidence: new(0.0)})
	listed := map[string]bool{}
	for _, m := range given {
		page.Offered, listed[m.Item.ID] = append(page.Offered, rowOf(m)), true
	}
	for _, m := range nearest {
		if !listed[m.Item.ID] {
			page.Others = append(page.Others, rowOf(m))
		}
	}
	page.WordsOnly = v.MatchedBy() == "words"
	return err
}

func rowOf(m catalog.Match) matchRow {
	e := m.Explanation()
	row, total := matchRow{Entry: m.Item, Confidence: m.Confidence, Lowered: e.NotForFactor < 1}, e.Score/e.NotForFactor
	if e.Meaning != nil && e.Meaning.Score > 0 {
		row.Reasons = append(row.Reasons, reason{Term: "by meaning", Share: e.Meaning.Score / total})
	}
	for _, term := range e.Terms[:min(shownTerms, len(e.Terms))] {
		best := term.Fields[0]
		for _, field := range term.Fields {
			if field.Score > best.Score {
				best = field
			}
		}
		row.Reasons = append(row.Reasons, reason{Term: term.Term, Where: best.Field, Share: term.Score / total})
	}
	return row
}
