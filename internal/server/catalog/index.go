package catalog

import (
	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// indexes holds the words of some locations' skills.
type indexes struct {
	// matchable holds what a match may offer. unmatched holds the rest, only to find who mentions a new tool.
	matchable, unmatched search.Index[*Entry]
}

// indexKeyOf names the indexes of a location.
// The collections share theirs, so that a word is looked up once in a scope of many.
// The commons and each private layer have their own, so that a match without a scope has nothing to pass over.
func indexKeyOf(l skill.Location) string {
	if l.Collection != "" {
		return "collections"
	}
	return keyOf(l)
}

// indexName is unique in the entry's index. It starts with the skill's name, which breaks ties in a match.
func (e *Entry) indexName() string {
	switch {
	case !e.matchable():
		return e.ID
	case e.Collection != "":
		return pair(e.Name, e.Collection)
	}
	return e.Name
}

// An indexEdit is what a delta does to one indexes. An entry whose words are the same is not indexed again.
type indexEdit struct {
	remove []*Entry
	add    []search.Addition[*Entry]
}

// after returns the indexes as an edit leaves them. After a purge they keep nothing of what was removed.
func (x indexes) after(edit *indexEdit, purged bool) indexes {
	x.matchable = x.matchable.Edit(edit.of(true))
	x.unmatched = x.unmatched.Edit(edit.of(false))
	if purged {
		x.matchable, x.unmatched = x.matchable.Compacted(), x.unmatched.Compacted()
	}
	return x
}

// of returns what the edit does to the index of matchable skills, or to that of the others.
func (edit *indexEdit) of(matchable bool) (remove []string, add []search.Addition[*Entry]) {
	for _, e := range edit.remove {
		if e.matchable() == matchable {
			remove = append(remove, e.indexName())
		}
	}
	for _, a := range edit.add {
		if a.Item.matchable() == matchable {
			a.Name, a.Group = a.Item.indexName(), string(a.Item.Collection)
			add = append(add, a)
		}
	}
	return remove, add
}

// A selection is what a view takes of one index: whole locations and single skills, less the skills that are hidden.
type selection struct{ groups, shown, hidden []string }

// join returns the index of the view's skills.
// It shares the postings of the snapshot, and of the earlier revisions that are pinned.
func (rk Ranking) join(earlier []search.Index[*Entry]) search.Index[*Entry] {
	var joined []search.Index[*Entry]
	for key, s := range rk.selections() {
		x, _ := rk.view.snapshot.indexes.Get(key)
		joined = append(joined, x.matchable.Only(s.groups, s.shown).Without(s.hidden))
	}
	var unshown []string
	for _, e := range rk.view.pinned {
		if !rk.view.has(e) {
			unshown = append(unshown, revisionKey(e))
		}
	}
	return search.Join(append(joined, search.Join(earlier...).Without(unshown))...)
}

// selections returns them by the keys of their indexes.
func (rk Ranking) selections() map[string]*selection {
	all := map[string]*selection{}
	for i, l := range rk.view.layers {
		if l.closed {
			continue
		}
		if !l.picked {
			s := ensure(all, indexKeyOf(l.location))
			s.groups = append(s.groups, string(l.location.Collection))
			continue
		}
		// A newest revision is in its location's index, whichever layer shows it.
		l.bySlug.Scan(func(slug string, e *Entry) bool {
			if !rk.view.hidden[layerSlug{i, slug}] && !e.Superseded {
				s := ensure(all, indexKeyOf(e.Location))
				s.shown = append(s.shown, e.indexName())
			}
			return true
		})
	}
	for at := range rk.view.hidden {
		l := rk.view.layers[at.layer]
		if e, _ := l.bySlug.Get(at.slug); !l.picked && !rk.view.offers(e) {
			s := all[indexKeyOf(l.location)]
			s.hidden = append(s.hidden, e.indexName())
		}
	}
	return all
}

// offers reports whether a skill's newest revision is in the scope, through whichever layer.
func (v *View) offers(newest *Entry) bool { return v.has(newest) && !v.withID(newest.ID).Superseded }

// ensure returns the value of a key, which it makes if there is none.
func ensure[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}
