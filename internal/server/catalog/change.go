package catalog

import (
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// ListChange says how a view differs from an earlier one, by skill name.
type ListChange struct {
	Version       string
	ContentDigest string
	Added         []string
	Changed       []string
	Removed       []string
}

// note records what became of one slug, given the names that it had before and after; empty for none.
func (c *ListChange) note(before, after string, changed bool) {
	if before == after {
		if changed && after != "" {
			c.Changed = append(c.Changed, after)
		}
		return
	}
	if before != "" {
		c.Removed = append(c.Removed, before)
	}
	if after != "" {
		c.Added = append(c.Added, after)
	}
}

func (c *ListChange) sorted() *ListChange {
	slices.Sort(c.Added)
	slices.Sort(c.Changed)
	slices.Sort(c.Removed)
	return c
}

// Since compares the stack with an earlier one of the same viewer and scope. With
// includeReferences, a skill whose tool commands or schemas differ has changed too.
func (s *Stack) Since(old *Stack, includeReferences bool) *ListChange {
	var slugs []string
	for _, l := range s.layers {
		if l.picked { // whose keys may be aliases
			slugs = append(slugs, l.bySlug.Keys()...)
		} else {
			slugs = append(slugs, l.slugsDifferingFrom(old.counterpart(l))...)
		}
	}
	for _, l := range old.layers {
		if l.picked || !slices.Contains(s.Locations(), l.location) {
			slugs = append(slugs, l.bySlug.Keys()...)
		}
	}
	for _, stack := range []*Stack{s, old} {
		for at := range stack.hidden {
			slugs = append(slugs, at.slug)
		}
	}
	slices.Sort(slugs)
	change := &ListChange{Version: s.version, ContentDigest: s.digest}
	for _, slug := range slices.Compact(slugs) {
		switch before, after := old.withSlug(slug), s.withSlug(slug); {
		case before != nil && after != nil:
			changed := before.version != after.version || includeReferences && before.digest != after.digest
			change.note(before.ListedName(), after.ListedName(), changed)
		case before != nil:
			change.note(before.ListedName(), "", true)
		case after != nil:
			change.note("", after.ListedName(), true)
		}
	}
	return change.sorted()
}

// counterpart returns the stack's layer of the same location as another's; an empty one if it has none.
func (s *Stack) counterpart(other *layer) *layer {
	for _, l := range s.layers {
		if !l.picked && l.location == other.location {
			return l
		}
	}
	return noLayer
}

var noLayer = newPicked()

// A recentEdit has the slugs that an edit touched, and the digest of the layer before it.
type recentEdit struct {
	from  skill.Hash
	slugs []string
}

// recentWith returns the recent edits of the layer after one more.
func (l *layer) recentWith(edit *layerEdit) []recentEdit {
	const maxEdits, maxSlugs = 16, 2 * skill.MaxPage
	if len(edit.remove)+len(edit.add) > maxSlugs {
		return nil
	}
	last := recentEdit{from: l.totals.digest}
	for _, e := range slices.Concat(edit.remove, edit.add) {
		last.slugs = append(last.slugs, e.slug)
	}
	return append(slices.Clone(l.recent[max(0, len(l.recent)+1-maxEdits):]), last)
}

// slugsDifferingFrom returns some slugs, among which are all whose skill is not the same in an earlier layer.
// Only for a layer that is more than a few edits old does it compare every skill.
func (l *layer) slugsDifferingFrom(old *layer) (slugs []string) {
	if l.totals.digest == old.totals.digest {
		return nil
	}
	for _, edit := range slices.Backward(l.recent) {
		slugs = append(slugs, edit.slugs...)
		if edit.from == old.totals.digest {
			return slugs
		}
	}
	slugs = nil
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
	return slugs
}
