// Package catalog is an immutable snapshot of the registry: lookup, layers,
// rendering, tool commands, versions and slash commands.
//
// Advancing a snapshot shares all that did not change with the one before, so
// an edit costs about the same in a large library as in a small one.
package catalog

import (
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
	// layers is keyed by owner, with the commons under "".
	layers *btree.Map[string, *layer]
	// edited has the owners of the layers that differ from those of the snapshot before.
	edited []string
	// views caches a *View for each user who has asked.
	views sync.Map
}

// Empty returns the snapshot of a database that was never written.
func Empty() *Snapshot {
	return &Snapshot{definitions: newDefinitions(), byID: &entries{}, links: newLinks(), layers: &btree.Map[string, *layer]{}}
}

// Mark is the last entry of the change log that the snapshot reflects.
func (s *Snapshot) Mark() skill.Mark { return s.mark }

// Position is the place of that entry.
func (s *Snapshot) Position() int64 { return s.mark.Position }

// Edited returns the owners of the layers that the last Advance changed, with "" for the commons.
func (s *Snapshot) Edited() []string { return s.edited }

// Advance returns the snapshot after delta. Readers may use s meanwhile, but
// only one goroutine at a time may advance snapshots of the same lineage.
func (s *Snapshot) Advance(delta skill.Delta) *Snapshot {
	edits := layerEdits{}
	if delta.Whole {
		s, edits[""] = Empty(), &layerEdit{}
	}
	next := &Snapshot{mark: delta.Mark, definitions: s.definitions.after(&delta)}
	next.byID, next.links, next.layers = s.byID.Copy(), s.links.copy(), s.layers.Copy()

	affected := s.affectedBy(&delta)
	for i, added := range next.definitions.prepare(&delta) {
		sk := &delta.Skills[i]
		delete(affected, sk.ID)
		edit := edits.of(sk.Owner)
		if old := next.replace(edit, sk.ID, added.Item); old != nil {
			edit.unindex = append(edit.unindex, old)
			old.body.retire()
		}
		if added.Item != nil {
			edit.index = append(edit.index, added)
		}
	}
	for id, e := range affected {
		next.replace(edits.of(e.Owner), id, next.definitions.resolve(*e, e.Body()))
	}
	for owner, edit := range edits {
		next.layers.Set(owner, s.layer(owner).after(edit, &delta))
		next.edited = append(next.edited, owner)
	}
	return next
}

// replace puts an entry, or nothing, in the place of the one with an id, and returns that one.
func (s *Snapshot) replace(edit *layerEdit, id string, entry *Entry) *Entry {
	old, _ := s.byID.Delete(id)
	if old != nil {
		s.links.remove(old)
		edit.remove = append(edit.remove, old)
	}
	if entry != nil {
		s.byID.Set(id, entry)
		s.links.add(entry)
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
	inParallel(len(delta.Skills), cores, func(i int) {
		sk := delta.Skills[i]
		if sk.Deleted {
			return
		}
		analysis, known := delta.Analyses[sk.ContentID]
		if !known {
			analysis = Analyze(&sk.Content)
		} else {
			sk.Body = unpack(analysis.Body)
		}
		e := newEntry(sk, analysis.Body)
		if e.body.inSlab = cores > 0; e.body.inSlab {
			e.body.packed = bodies.keep(analysis.Body)
		}
		prepared[i] = search.Addition[*Entry]{Item: d.resolve(*e, sk.Body), Terms: analysis.Terms}
	})
	return prepared
}

func (s *Snapshot) layer(owner string) *layer {
	if l, ok := s.layers.Get(owner); ok {
		return l
	}
	return newLayer()
}

// View returns what user sees: the commons under their own private skills. The empty user sees the commons alone.
func (s *Snapshot) View(user string) *View {
	if _, ok := s.layers.Get(user); !ok {
		user = ""
	}
	view, ok := s.views.Load(user)
	if !ok {
		view, _ = s.views.LoadOrStore(user, newView(s, user))
	}
	return view.(*View)
}
