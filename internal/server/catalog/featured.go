package catalog

import (
	"cmp"
	"iter"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Featured returns the skills that most deserve a place in a model's context: first the scope's own, which are all but
// those of the commons that it does not name. Then come the most used, and then the rest by name.
func (rk Ranking) Featured(first int, uses map[string]int64) []*Entry {
	var own, used, rest []*Entry
	for e := range rk.view.all(false, "") {
		switch {
		case e.unlisted:
		case e.Location != (skill.Location{}) || rk.isNamed(e):
			own = append(own, e)
		case uses[e.ID] > 0:
			used = append(used, e)
		case len(rest) < first:
			rest = append(rest, e)
		}
	}
	for _, some := range [][]*Entry{own, used} {
		slices.SortStableFunc(some, func(a, b *Entry) int { return cmp.Compare(uses[b.ID], uses[a.ID]) })
	}
	all := slices.Concat(own, used, rest)
	return all[:min(first, len(all))]
}

func (rk Ranking) isNamed(e *Entry) bool {
	_, named := rk.view.named.bySlug.Get(e.slug)
	return named
}

// Everything yields the newest revision of each live skill that the viewer sees, whatever the scope.
func (v *View) Everything() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		v.snapshot.byID.Scan(func(_ string, e *Entry) bool { return e.Archived() || !v.Sees(e.Location) || yield(e) })
	}
}
