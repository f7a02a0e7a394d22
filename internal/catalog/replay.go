package catalog

import "github.com/skillgraph/skillgraph/internal/skill"

// Replay says how the list that a model sees has changed, given the entries of the change log since then, oldest first.
// It needs no earlier snapshot, so any replica can answer. A skill that was changed and changed back counts as changed.
func (v *View) Replay(log []skill.Change) *ListChange {
	r := replay{view: v, written: map[string]bool{}, held: map[layerSlug]skill.Listing{}, redefined: map[string]bool{}, slugs: map[string]bool{}}
	for _, entry := range log {
		switch entry.Kind {
		case skill.KindSkill:
			r.readSkill(entry)
		case skill.KindTool, skill.KindSchema:
			r.readDefinition(entry)
		case skill.KindRule, skill.KindToken: // a rule's skills have entries of their own
		}
	}
	change := &ListChange{Version: v.version, ContentDigest: v.digest}
	for slug := range r.slugs {
		before, unwritten := r.before(slug)
		after := v.withSlug(slug)
		if after == nil {
			change.note(listedName(before), "", true)
		} else {
			change.note(listedName(before), listedName(after.Listing()), after != unwritten || r.redefined[slug])
		}
	}
	return change.sorted()
}

type replay struct {
	view *View
	// written has the ids of the skills in the log, and held how those that were live stood before it.
	written map[string]bool
	held    map[layerSlug]skill.Listing
	// slugs has all that may have changed, and redefined those whose tools or schemas were written.
	slugs, redefined map[string]bool
}

type layerSlug struct{ owner, slug string }

func (r *replay) readSkill(entry skill.Change) {
	if r.written[entry.Key] {
		return
	}
	r.written[entry.Key] = true
	if entry.Was.Name != "" {
		slug := skill.Slug(entry.Was.Name)
		r.held[layerSlug{entry.Owner, slug}], r.slugs[slug] = entry.Was, true
	}
	if now := r.view.withID(entry.Key); now != nil {
		r.slugs[now.slug] = true
	}
}

func (r *replay) readDefinition(entry skill.Change) {
	for e := range r.view.snapshot.links.to(entry.Kind, entry.Key) {
		if r.view.shows(e) {
			r.slugs[e.slug], r.redefined[e.slug] = true, true
		}
	}
}

// before returns how a slug stood before the log, and its skill if that has not been written since.
func (r *replay) before(slug string) (_ skill.Listing, unwritten *Entry) {
	for _, l := range []struct {
		owner string
		*layer
	}{{r.view.user, r.view.private}, {"", r.view.commons}} {
		if was, ok := r.held[layerSlug{l.owner, slug}]; ok {
			return was, nil
		}
		if e, ok := l.bySlug.Get(slug); ok && !r.written[e.ID] {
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
