package console

import (
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
)

const pageSize = 50

// A pager is one page of a list of skills, and the ways to the others.
type pager struct {
	Rows               []*catalog.Entry
	Total, Page, Pages int
	// Letters lead to where each initial starts, in a long list that is sorted by name.
	Letters []letter
}

type letter struct {
	Letter string
	Page   int
	// ID is that of its first skill.
	ID string
}

func newPager(all []*catalog.Entry, page int, byName bool) pager {
	p := pager{Total: len(all), Pages: max(1, (len(all)+pageSize-1)/pageSize)}
	p.Page = min(max(1, page), p.Pages)
	p.Rows = all[(p.Page-1)*pageSize : min(len(all), p.Page*pageSize)]
	if !byName || p.Pages == 1 {
		return p
	}
	for i, e := range all {
		initial := strings.ToUpper(e.Slug()[:1])
		if initial < "A" {
			initial = "0–9"
		} else if initial > "Z" {
			initial = "Other"
		}
		if len(p.Letters) == 0 || p.Letters[len(p.Letters)-1].Letter != initial {
			p.Letters = append(p.Letters, letter{initial, i/pageSize + 1, e.ID})
		}
	}
	return p
}

// Previous is the number of the page before; 0 if there is none.
func (p pager) Previous() int { return p.Page - 1 }

// Next is the number of the page after; 0 if there is none.
func (p pager) Next() int { return (p.Page + 1) % (p.Pages + 1) }
