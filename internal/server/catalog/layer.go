package catalog

import (
	"iter"
	"slices"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// entries is a sorted map whose copies share their nodes until one is written.
type entries = btree.Map[string, *Entry]

// A layer is the skills of a location, or some that a scope picked from several.
type layer struct {
	location skill.Location
	// A picked layer has no location.
	picked bool
	// A closed layer stands for a location in a locked scope. It has none of its live skills.
	closed bool
	// These hold the live skills.
	byName, bySlug, byCommand *entries
	// byFolder holds those whose folder is not their slug.
	byFolder *entries
	// requiring holds those that require another, by slug.
	requiring *entries
	// Archived skills may share a name, so their keys end in their ids.
	archived, archivedBySlug *entries
	// recalled holds those of them that only a recall keeps from being live, keyed as archivedBySlug is.
	recalled *entries
	// parts is the live content that holds the other parts of its plugin, and is in none of those; nil if it has none.
	parts  *Entry
	totals totals
	// mark is that of the snapshot in which the layer last changed.
	mark skill.Mark
	// recent holds its last few edits, oldest first.
	recent []recentEdit
}

// totals describes a set of live skills in a form that one skill can be added to or taken from.
type totals struct {
	version, digest skill.Hash
	count, unlisted int
}

func (t totals) plus(o totals) totals {
	return totals{t.version.Plus(o.version), t.digest.Plus(o.digest), t.count + o.count, t.unlisted + o.unlisted}
}

func (t totals) minus(o totals) totals {
	return totals{t.version.Minus(o.version), t.digest.Minus(o.digest), t.count - o.count, t.unlisted - o.unlisted}
}

func (e *Entry) totals() totals {
	t := totals{version: e.version, digest: e.digest, count: 1}
	if e.alias != "" { // so that two namesakes cannot swap places unnoticed
		t.version, t.digest = skill.HashOf(e.version.String()), skill.HashOf(e.digest.String())
	}
	if e.unlisted {
		t.unlisted = 1
	}
	return t
}

// sortKey orders entries by name, and gives each its own place.
func (e *Entry) sortKey() string {
	if e.Archived() {
		return e.Name + "\x00" + e.ID
	}
	return e.ListedName()
}

func newLayer(location skill.Location) *layer {
	return &layer{
		location: location, byName: &entries{}, bySlug: &entries{}, byCommand: &entries{}, byFolder: &entries{},
		requiring: &entries{}, archived: &entries{}, archivedBySlug: &entries{}, recalled: &entries{},
	}
}

func newPicked() *layer {
	l := newLayer(skill.Location{})
	l.picked = true
	return l
}

// withoutLive returns the closed layer of the same location.
func (l *layer) withoutLive() *layer {
	closed := *noLayer
	closed.location, closed.picked, closed.closed = l.location, false, true
	closed.archived, closed.archivedBySlug = l.archived, l.archivedBySlug
	return &closed
}

// recalledAs returns a recalled skill that has a slug; nil if there is none.
func (l *layer) recalledAs(slug string) *Entry {
	for e := range under(l.recalled, slug) {
		return e
	}
	return nil
}

// find returns the live skill with a slug, or else with that folder; nil if there is none.
func (l *layer) find(slug string) *Entry {
	if e, ok := l.bySlug.Get(slug); ok {
		return e
	}
	e, _ := l.byFolder.Get(slug)
	return e
}

// A layerEdit is what a delta does to one layer.
type layerEdit struct{ remove, add []*Entry }

// after returns the layer as an edit leaves it. All removals come first: skills may have swapped names.
func (l *layer) after(edit *layerEdit, delta *skill.Delta) *layer {
	next := &layer{byName: l.byName.Copy(), bySlug: l.bySlug.Copy(), byCommand: l.byCommand.Copy(), totals: l.totals}
	next.byFolder, next.archived, next.archivedBySlug = l.byFolder.Copy(), l.archived.Copy(), l.archivedBySlug.Copy()
	next.location, next.requiring, next.recalled = l.location, l.requiring.Copy(), l.recalled.Copy()
	next.parts, next.mark, next.recent = l.parts, delta.Mark, l.recentWith(edit)
	for _, e := range edit.remove {
		next.remove(e)
	}
	for _, e := range edit.add {
		next.add(e)
	}
	return next
}

func (l *layer) remove(e *Entry) {
	if e.Archived() {
		l.archived.Delete(e.sortKey())
		l.archivedBySlug.Delete(pair(e.slug, e.ID))
		l.recalled.Delete(pair(e.slug, e.ID))
		return
	}
	if e.IsParts() {
		l.parts = nil
		return
	}
	l.byName.Delete(e.Name)
	l.bySlug.Delete(e.slug)
	l.byCommand.Delete(e.command)
	l.requiring.Delete(e.slug)
	if e.folder != e.slug {
		l.byFolder.Delete(e.folder)
	}
	l.totals = l.totals.minus(e.totals())
}

func (l *layer) add(e *Entry) {
	if e.Archived() {
		l.archived.Set(e.sortKey(), e)
		l.archivedBySlug.Set(pair(e.slug, e.ID), e)
		if e.Recalled() {
			l.recalled.Set(pair(e.slug, e.ID), e)
		}
		return
	}
	if e.IsParts() {
		l.parts = e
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
	if slices.ContainsFunc(e.references, func(r reference) bool { return r.Required }) {
		l.requiring.Set(e.slug, e)
	}
	l.totals = l.totals.plus(e.totals())
}

// merged yields the entries of several maps whose keys come after a key, in order, each with its map's index.
func merged(maps []*entries, after string) iter.Seq2[int, *Entry] {
	return func(yield func(int, *Entry) bool) {
		cursors := make([]*btree.MapIter[string, *Entry], len(maps))
		for i, m := range maps {
			if cursor := m.Iter(); cursor.Seek(after + "\x00") {
				cursors[i] = &cursor
			}
		}
		for {
			least := -1
			for i, cursor := range cursors {
				if cursor != nil && (least < 0 || cursor.Key() < cursors[least].Key()) {
					least = i
				}
			}
			if least < 0 || !yield(least, cursors[least].Value()) {
				return
			}
			if !cursors[least].Next() {
				cursors[least] = nil
			}
		}
	}
}
