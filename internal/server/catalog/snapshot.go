// Package catalog is an immutable snapshot of the registry: lookup, layers,
// rendering, tool commands, versions and slash commands.
//
// Advancing a snapshot shares all that did not change with the one before, so
// an edit costs about the same in a large library as in a small one.
package catalog

import (
	"slices"
	"sync"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Snapshot is the registry at one position of the change log.
type Snapshot struct {
	mark        skill.Mark
	definitions *definitions
	byID        *entries
	links       links
	collections *collections
	namesakes   namesakes
	recalls     recalls
	formerNames formerNames
	layers      *btree.Map[string, *layer]
	indexes     *btree.Map[string, indexes]
	// edited has the locations whose layers differ from those of the snapshot before.
	edited []skill.Location
	// editedAll says that any view may differ, since a collection, a tool or a schema was written.
	editedAll bool
	// definedAt is the mark at which a tool or a schema last was, and mandatedAt that at which the required
	// collections last changed.
	definedAt, mandatedAt skill.Mark
	// revisions holds the earlier revisions that scopes have pinned. Later snapshots share it.
	revisions  *revisions
	restricted bool
	// views caches a *View for each viewer who has asked, and scoped those of other scopes than the default.
	views  sync.Map
	scoped viewCache
}

// Empty returns the snapshot of a database that was never written.
func Empty() *Snapshot {
	return &Snapshot{
		definitions: newDefinitions(), byID: &entries{}, links: newLinks(), layers: &btree.Map[string, *layer]{},
		collections: newCollections(), namesakes: newNamesakes(), revisions: &revisions{},
		indexes: &btree.Map[string, indexes]{}, recalls: newRecalls(), formerNames: newFormerNames(),
	}
}

// Mark is the last entry of the change log that the snapshot reflects.
func (s *Snapshot) Mark() skill.Mark { return s.mark }

// Position is the place of that entry.
func (s *Snapshot) Position() int64 { return s.mark.Position }

// Edited returns the locations that the last Advance changed, or says that any view may have.
func (s *Snapshot) Edited() (locations []skill.Location, all bool) { return s.edited, s.editedAll }

// Advance returns the snapshot after delta. Readers may use s meanwhile, but
// only one goroutine at a time may advance snapshots of the same lineage.
func (s *Snapshot) Advance(delta skill.Delta) *Snapshot {
	edits, indexEdits := map[skill.Location]*layerEdit{}, map[string]*indexEdit{}
	if delta.Whole {
		s, edits[skill.Location{}] = Empty(), &layerEdit{}
	}
	next := s.successor(&delta)
	affected := s.affectedBy(&delta)
	for i, added := range next.definitions.prepare(&delta) {
		sk := &delta.Skills[i]
		delete(affected, sk.ID)
		ensure(edits, sk.Location) // the layer's mark moves, even if no entry does
		if old := next.replace(edits, sk.ID, added.Item); old != nil {
			edit := ensure(indexEdits, indexKeyOf(old.Location))
			edit.remove = append(edit.remove, old)
			old.body.retire()
		}
		if edit := ensure(indexEdits, indexKeyOf(sk.Location)); added.Item != nil {
			edit.add = append(edit.add, added)
		}
	}
	for key, edit := range indexEdits {
		old, _ := s.indexes.Get(key)
		next.indexes.Set(key, old.after(edit, delta.Purged))
	}
	for id, e := range affected {
		next.replace(edits, id, next.definitions.resolve(*e, e.Body()))
	}
	for location, edit := range edits {
		l := s.layer(location).after(edit, &delta)
		if linked := next.linkSubagents(s.layer(location), l, edit); linked != nil {
			l = l.after(linked, &delta)
		}
		next.layers.Set(keyOf(location), l)
		next.namesakes.update(location, edit)
		next.edited = append(next.edited, location)
	}
	return next
}

// successor is the snapshot after a delta, but for its skills.
func (s *Snapshot) successor(delta *skill.Delta) *Snapshot {
	next := &Snapshot{
		mark: delta.Mark, definitions: s.definitions.after(delta), collections: s.collections.after(delta.Collections),
		byID: s.byID.Copy(), links: s.links.copy(), layers: s.layers.Copy(), namesakes: s.namesakes.copy(),
		definedAt: s.definedAt, revisions: s.revisions, indexes: s.indexes.Copy(), mandatedAt: s.mandatedAt,
		recalls: s.recalls.after(delta), formerNames: s.formerNames.after(delta.FormerNames),
	}
	if !slices.Equal(next.collections.required, s.collections.required) {
		next.mandatedAt = delta.Mark
	}
	if next.definitions != s.definitions {
		next.definedAt = delta.Mark
	}
	next.editedAll = delta.Whole || delta.Purged || next.definitions != s.definitions ||
		next.collections != s.collections
	// A deleted skill has no entry to say where it lives, so its revisions are read again.
	// So are those of one that was taught.
	outdates := func(sk skill.Skill) bool {
		old, known := s.byID.Get(sk.ID)
		return sk.Deleted() || known && !old.SameExamples(sk.Teaching)
	}
	if delta.Purged || slices.ContainsFunc(delta.Skills, outdates) {
		next.revisions = &revisions{}
	}
	return next
}

// replace puts an entry, or nothing, in the place of the one with an id, and returns that one.
func (s *Snapshot) replace(edits map[skill.Location]*layerEdit, id string, entry *Entry) *Entry {
	old, _ := s.byID.Delete(id)
	if old != nil {
		s.links.remove(old)
		edit := ensure(edits, old.Location)
		edit.remove = append(edit.remove, old)
	}
	if entry != nil {
		s.byID.Set(id, entry)
		s.links.add(entry)
		edit := ensure(edits, entry.Location)
		edit.add = append(edit.add, entry)
	}
	return old
}

// prepare returns the entry and the terms of each of a delta's skills; nothing for a deleted one.
func (d *definitions) prepare(delta *skill.Delta) []search.Addition[*Entry] {
	prepared := make([]search.Addition[*Entry], len(delta.Skills))
	const perCore = 500 // so that only a large job, such as a start, takes more than one
	cores := len(delta.Skills) / perCore
	var bodies slab
	mayNameTool := d.toolSieve(len(delta.Skills))
	inParallel(len(delta.Skills), cores, func(i int) {
		sk := delta.Skills[i]
		if sk.Deleted() {
			return
		}
		analysis, known := delta.Analyses[sk.ContentID]
		sk.Recall = covering(delta.Recalls[sk.ID], sk.ContentID)
		if sk.Recall != nil {
			sk.Withhold()
			known = false
		}
		if !known {
			analysis = Analyze(&sk.Content)
		} else if len(sk.Rules) > 0 || mayNameTool(analysis.Terms) { // nothing below reads any other body
			sk.Body = unpack(analysis.Body)
		}
		e := newEntry(sk, &analysis)
		e.body.inSlab = cores > 0 && sk.Recall == nil
		if e.body.inSlab {
			e.body.packed = bodies.keep(analysis.Body)
		}
		prepared[i] = search.Addition[*Entry]{Item: d.resolve(*e, sk.Body), Terms: taughtTerms(e, analysis.Terms)}
	})
	return prepared
}

func keyOf(l skill.Location) string { return pair(l.Owner, l.Collection) }

func (s *Snapshot) layer(location skill.Location) *layer {
	if l, ok := s.layers.Get(keyOf(location)); ok {
		return l
	}
	return newLayer(location)
}

// View returns what someone sees without a scope: the commons, under their own private skills and the
// required collections.
func (s *Snapshot) View(viewer skill.Viewer) *View {
	viewer = s.standIn(viewer)
	view, ok := s.views.Load(viewer)
	if !ok {
		// That scope names nothing, so it cannot fail.
		built, _ := newBuilder(s, viewer, &skill.Scope{}).build(nil)
		view, _ = s.views.LoadOrStore(viewer, built)
	}
	return view.(*View)
}

// standIn returns one viewer for all who see the same, so that they share their views.
func (s *Snapshot) standIn(viewer skill.Viewer) skill.Viewer {
	viewer.Admin = viewer.Admin && s.collections.anyHidden
	if _, hasLayer := s.layers.Get(keyOf(skill.Location{Owner: viewer.User})); !hasLayer &&
		!s.collections.insiders[viewer.User] {
		viewer.User = ""
	}
	if s.restricted {
		return restrict(viewer)
	}
	return viewer
}
