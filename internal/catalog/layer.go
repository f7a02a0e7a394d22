package catalog

import (
	"iter"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// entries is a sorted map whose copies share their nodes until one is written.
type entries = btree.Map[string, *Entry]

// A layer is the commons, or one user's private skills.
type layer struct {
	// These hold the live skills.
	byName, bySlug, byCommand *entries
	// byFolder holds those whose folder is not their slug.
	byFolder *entries
	// Archived skills may share a name, so their keys end in their ids.
	archived, archivedBySlug *entries
	totals                   totals
	// index holds what a match may offer, by name. unmatched holds the rest by id, only to find who mentions a new tool.
	index, unmatched search.Index[*Entry]
	// mark is that of the snapshot in which the layer last changed.
	mark skill.Mark
	// recent holds its last few edits, oldest first.
	recent []recentEdit
}

// totals describes a set of live skills in a form that one skill can be added to or taken from.
type totals struct {
	version, digest skill.Hash
	count, userOnly int
}

func (t totals) plus(o totals) totals {
	return totals{t.version.Plus(o.version), t.digest.Plus(o.digest), t.count + o.count, t.userOnly + o.userOnly}
}

func (t totals) minus(o totals) totals {
	return totals{t.version.Minus(o.version), t.digest.Minus(o.digest), t.count - o.count, t.userOnly - o.userOnly}
}

func (e *Entry) totals() totals {
	t := totals{version: e.version, digest: e.digest, count: 1}
	if e.UserOnly {
		t.userOnly = 1
	}
	return t
}

// sortKey orders entries by name, and gives each its own place.
func (e *Entry) sortKey() string {
	if e.Archived {
		return e.Name + "\x00" + e.ID
	}
	return e.Name
}

func newLayer() *layer {
	return &layer{byName: &entries{}, bySlug: &entries{}, byCommand: &entries{}, byFolder: &entries{}, archived: &entries{}, archivedBySlug: &entries{}}
}

// A layerEdit is what a delta does to one layer. An entry whose words are the same is replaced, but not indexed again.
type layerEdit struct {
	remove, add []*Entry
	unindex     []*Entry
	index       []search.Addition[*Entry]
}

// layerEdits is keyed by owner.
type layerEdits map[string]*layerEdit

func (edits layerEdits) of(owner string) *layerEdit {
	if edits[owner] == nil {
		edits[owner] = &layerEdit{}
	}
	return edits[owner]
}

// after returns the layer as an edit leaves it. All removals come first: skills may have swapped names.
func (l *layer) after(edit *layerEdit, delta *skill.Delta) *layer {
	next := &layer{byName: l.byName.Copy(), bySlug: l.bySlug.Copy(), byCommand: l.byCommand.Copy(), totals: l.totals}
	next.byFolder, next.archived, next.archivedBySlug = l.byFolder.Copy(), l.archived.Copy(), l.archivedBySlug.Copy()
	next.mark, next.recent = delta.Mark, l.recentWith(edit)
	for _, e := range edit.remove {
		next.remove(e)
	}
	for _, e := range edit.add {
		next.add(e)
	}
	next.index = l.index.Edit(edit.indexing(true))
	next.unmatched = l.unmatched.Edit(edit.indexing(false))
	if delta.Purged {
		next.index, next.unmatched = next.index.Compacted(), next.unmatched.Compacted()
	}
	return next
}

func (l *layer) remove(e *Entry) {
	if e.Archived {
		l.archived.Delete(e.sortKey())
		l.archivedBySlug.Delete(e.slug + "\x00" + e.ID)
		return
	}
	l.byName.Delete(e.Name)
	l.bySlug.Delete(e.slug)
	l.byCommand.Delete(e.command)
	if e.folder != e.slug {
		l.byFolder.Delete(e.folder)
	}
	l.totals = l.totals.minus(e.totals())
}

func (l *layer) add(e *Entry) {
	if e.Archived {
		l.archived.Set(e.sortKey(), e)
		l.archivedBySlug.Set(e.slug+"\x00"+e.ID, e)
		return
	}
	l.byName.Set(e.Name, e)
	l.bySlug.Set(e.slug, e)
	if e.command != "" {
		l.byCommand.Set(e.command, e)
	}
	if e.folder != e.slug {
		l.byFolder.Set(e.folder, e)
	}
	l.totals = l.totals.plus(e.totals())
}

// indexing returns what the edit does to the index of matchable skills, or to that of the others.
func (edit *layerEdit) indexing(matchable bool) (remove []string, add []search.Addition[*Entry]) {
	key := func(e *Entry) string {
		if matchable {
			return e.Name
		}
		return e.ID
	}
	for _, e := range edit.unindex {
		if e.matchable() == matchable {
			remove = append(remove, key(e))
		}
	}
	for _, a := range edit.index {
		if a.Item.matchable() == matchable {
			a.Name = key(a.Item)
			add = append(add, a)
		}
	}
	return remove, add
}

// merged yields the entries of a large and a small map whose keys come after a key, in order.
func merged(large, small *entries, after string) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		a, b := large.Iter(), small.Iter()
		from := after + "\x00"
		for moreA, moreB := a.Seek(from), b.Seek(from); moreA || moreB; {
			var e *Entry
			if !moreB || moreA && a.Key() <= b.Key() {
				e = a.Value()
				moreA = a.Next()
			} else {
				e = b.Value()
				moreB = b.Next()
			}
			if !yield(e) {
				return
			}
		}
	}
}
