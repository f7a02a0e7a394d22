package catalog

import (
	"iter"
	"sync"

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
	// Archived skills may share a name, so their keys end in their ids.
	archived, archivedBySlug *entries
	totals                   totals
	index                    search.Index[*Entry]
	// differing caches, by the digest of an earlier layer, the slugs that differ from it.
	differingMu sync.Mutex
	differing   map[skill.Hash][]string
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
	return &layer{byName: &entries{}, bySlug: &entries{}, byCommand: &entries{}, archived: &entries{}, archivedBySlug: &entries{}}
}

// edit returns the layer with some entries replaced. All removals come first: skills may have swapped names.
func (l *layer) edit(remove, add []*Entry) *layer {
	next := &layer{byName: l.byName.Copy(), bySlug: l.bySlug.Copy(), byCommand: l.byCommand.Copy(), totals: l.totals}
	next.archived, next.archivedBySlug = l.archived.Copy(), l.archivedBySlug.Copy()
	var unindex []string
	var index []*Entry
	for _, e := range remove {
		if e.Archived {
			next.archived.Delete(e.sortKey())
			next.archivedBySlug.Delete(e.slug + "\x00" + e.ID)
			continue
		}
		next.byName.Delete(e.Name)
		next.bySlug.Delete(e.slug)
		next.byCommand.Delete(e.command)
		next.totals = next.totals.minus(e.totals())
		unindex = append(unindex, e.Name)
	}
	for _, e := range add {
		if e.Archived {
			next.archived.Set(e.sortKey(), e)
			next.archivedBySlug.Set(e.slug+"\x00"+e.ID, e)
			continue
		}
		next.byName.Set(e.Name, e)
		next.bySlug.Set(e.slug, e)
		if e.command != "" {
			next.byCommand.Set(e.command, e)
		}
		next.totals = next.totals.plus(e.totals())
		if !e.UserOnly {
			index = append(index, e)
		}
	}
	next.index = l.index.Edit(unindex, index)
	return next
}

// slugsDifferingFrom returns the slugs whose skill is not the same in an earlier
// layer. Every subscriber asks after a change, so the answer is worked out once.
func (l *layer) slugsDifferingFrom(old *layer) []string {
	if l.totals.digest == old.totals.digest {
		return nil
	}
	l.differingMu.Lock()
	defer l.differingMu.Unlock()
	if slugs, ok := l.differing[old.totals.digest]; ok {
		return slugs
	}
	var slugs []string
	for before, after := old.bySlug.Values(), l.bySlug.Values(); len(before) > 0 || len(after) > 0; {
		switch {
		case len(before) > 0 && len(after) > 0 && before[0].digest == after[0].digest:
			before, after = before[1:], after[1:]
		case len(after) == 0 || len(before) > 0 && before[0].slug <= after[0].slug:
			slugs, before = append(slugs, before[0].slug), before[1:]
		default:
			slugs, after = append(slugs, after[0].slug), after[1:]
		}
	}
	if l.differing == nil {
		l.differing = map[skill.Hash][]string{}
	}
	l.differing[old.totals.digest] = slugs
	return slugs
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
