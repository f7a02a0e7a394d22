package catalog

import (
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Replay says how the list that a model sees has changed, given the entries of the change log since then, oldest first.
// It needs no earlier snapshot, so any replica can answer. A skill that was changed and changed back counts as changed.
// A skill that came or went only because another requires it is not named.
func (v *View) Replay(log []skill.Change) *ListChange {
	r := replay{
		view: v, written: map[placed]bool{}, held: map[placed]skill.Listing{}, redefined: map[string]bool{},
		slugs: map[string]bool{},
	}
	for _, entry := range log {
		if entry.Kind == skill.KindSkill { // a rule's skills have entries of their own
			r.readSkill(entry)
		} else {
			r.readDefinition(entry)
		}
	}
	change := &ListChange{Version: v.version, ContentDigest: v.digest}
	for slug := range r.slugs {
		after := v.withSlug(slug)
		before, unwritten := r.before(slug, after)
		if after == nil {
			change.note(listedName(before), "", true)
		} else {
			change.note(listedName(before), listedName(after.Listing()), after != unwritten || r.redefined[slug])
		}
	}
	r.noteAliases(change)
	return change.sorted()
}

type replay struct {
	view *View
	// written has the ids of the skills in the log, and held how those that were live stood before it, by slug.
	written map[placed]bool
	held    map[placed]skill.Listing
	// slugs has all that may have changed, and redefined those whose tools or schemas were written.
	slugs, redefined map[string]bool
}

// placed is an id or a slug at a location.
type placed struct {
	skill.Location
	key string
}

func (r *replay) readSkill(entry skill.Change) {
	id := placed{entry.Location, entry.Key}
	if r.written[id] || r.view.pinned[entry.Key] != nil {
		return
	}
	r.written[id] = true
	if entry.Was.Name != "" {
		slug := skill.Slug(entry.Was.Name)
		r.held[placed{entry.Location, slug}], r.slugs[slug] = entry.Was, true
	}
	if now := r.view.Newest(entry.Key); now != nil {
		r.slugs[now.slug] = true
	}
}

func (r *replay) readDefinition(entry skill.Change) {
	redefine := func(e *Entry) {
		if r.view.withSlug(e.slug) == e {
			r.slugs[e.slug], r.redefined[e.slug] = true, true
		}
	}
	for e := range r.view.snapshot.links.to(entry.Kind, entry.Key) {
		redefine(e)
	}
	for _, e := range r.view.pinned {
		if slices.Contains(e.tools, entry.Key) || slices.Contains(e.AppliesTo, entry.Key) {
			redefine(e)
		}
	}
}

// noteAliases names the written skills that go by their qualified names.
func (r *replay) noteAliases(change *ListChange) {
	for id, e := range r.view.aliases {
		if !r.written[placed{e.Location, id}] || e.unlisted {
			continue
		}
		if _, had := r.held[placed{e.Location, e.slug}]; had {
			change.note(e.alias, e.alias, true)
		} else {
			change.note("", e.alias, true)
		}
	}
}

// before returns how a slug stood before the log, and its skill if that has not been written since.
// now is its skill today.
func (r *replay) before(slug string, now *Entry) (_ skill.Listing, unwritten *Entry) {
	for i, l := range r.view.layers {
		e, present := l.bySlug.Get(slug)
		location := l.location
		if l.picked && present {
			location = e.Location
		}
		if now == nil && r.view.hidden[layerSlug{i, slug}] || l.closed || l.picked && !present { // not in the scope
			continue
		}
		if was, ok := r.held[placed{location, slug}]; ok && l != r.view.pins {
			return was, nil
		}
		if present && !r.written[placed{location, e.ID}] {
			return e.Listing(), e
		}
	}
	return skill.Listing{}, nil
}

func listedName(l skill.Listing) string {
	if l.UserOnly {
		return ""
	}
	return l.Name
}
