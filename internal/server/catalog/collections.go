package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// collections holds every collection, the commons included. It never changes.
type collections struct {
	// byID has the deleted ones too.
	byID   map[skill.CollectionID]*skill.Collection
	byName map[string]*skill.Collection
	// insiders are the members of the collections that are not for everyone,
	// and anyHidden says that there is such a one.
	insiders  map[string]bool
	anyHidden bool
	// required has the live ones that come first in every scope, in order of name.
	required []skill.CollectionID
}

func newCollections() *collections {
	return (&collections{}).after([]skill.Collection{*skill.TheCommons()})
}

func (c *collections) after(written []skill.Collection) *collections {
	if len(written) == 0 {
		return c
	}
	next := &collections{
		byID: map[skill.CollectionID]*skill.Collection{}, byName: map[string]*skill.Collection{},
		insiders: map[string]bool{},
	}
	maps.Copy(next.byID, c.byID)
	for _, one := range written {
		next.byID[one.ID] = &one
	}
	for _, one := range next.byID {
		if !one.Deleted {
			next.byName[one.Name()] = one
		}
		if one.Required && !one.Deleted {
			next.required = append(next.required, one.ID)
		}
		if one.Visibility == skill.Everyone {
			continue
		}
		next.anyHidden = true
		for _, m := range one.Members {
			next.insiders[m.User] = true
		}
	}
	slices.SortFunc(next.required, func(a, b skill.CollectionID) int { return strings.Compare(a.Name(), b.Name()) })
	return next
}

// Sees reports whether the viewer may know of the skills at a location.
func (v *View) Sees(l skill.Location) bool {
	if l.Collection == "" {
		return l.Owner == "" || l.Owner == v.viewer.Owner()
	}
	c := v.snapshot.collections.byID[l.Collection]
	return c != nil && c.VisibleTo(v.viewer)
}

// SeesAll reports whether none, live or deleted, is hidden from the viewer.
func (cs Collections) SeesAll() bool {
	for _, c := range cs.view.snapshot.collections.byID {
		if !c.VisibleTo(cs.view.viewer) {
			return false
		}
	}
	return true
}

// All returns the live ones that the viewer sees: the commons, and then the others by name.
func (cs Collections) All() []*skill.Collection {
	var seen []*skill.Collection
	for _, c := range cs.view.snapshot.collections.byName {
		if c.VisibleTo(cs.view.viewer) {
			seen = append(seen, c)
		}
	}
	slices.SortFunc(seen, func(a, b *skill.Collection) int {
		return cmp.Or(min(len(a.ID), 1)-min(len(b.ID), 1), strings.Compare(a.Name(), b.Name()))
	})
	return seen
}

// Named returns the live one that a person means by a name.
func (cs Collections) Named(name string) (*skill.Collection, error) {
	if c := cs.lookUp(SlugOf(name)); c != nil {
		return c, nil
	}
	return nil, cs.Unknown(name)
}

// Unknown is the error for a name that no collection has, as far as the viewer may know.
func (cs Collections) Unknown(name string) error {
	return cs.view.hinter().unknown("collection", name, func(yield func(slug, name string) bool) {
		for _, c := range cs.All() {
			if !yield(c.Name(), c.Name()) {
				return
			}
		}
	})
}

// At returns the collection of a location that the viewer sees. For a private layer that is the commons.
func (cs Collections) At(l skill.Location) *skill.Collection {
	return cmp.Or(cs.view.snapshot.collections.byID[l.Collection],
		&skill.Collection{ID: l.Collection, Visibility: skill.Members})
}

func (cs Collections) lookUp(name string) *skill.Collection {
	if c := cs.view.snapshot.collections.byName[name]; c != nil && c.VisibleTo(cs.view.viewer) {
		return c
	}
	return nil
}

// LocationNamed returns what a slug means before a colon.
func (cs Collections) LocationNamed(name string) (_ skill.Location, found bool) {
	if name == skill.PrivateName && cs.view.viewer.Owner() != "" {
		return skill.Location{Owner: cs.view.viewer.User}, true
	}
	if c := cs.lookUp(name); c != nil {
		return c.Location(), true
	}
	return skill.Location{}, false
}

// View returns the view of one collection's skills, and no others.
// It is empty if the viewer no longer sees the collection.
func (cs Collections) View(c *skill.Collection) *View {
	scope := skill.Alone(c.Name())
	if live := cs.lookUp(c.Name()); live == nil || live.ID != c.ID {
		scope.Collections = nil
	}
	view, _ := cs.view.snapshot.Scoped(cs.view.viewer, scope, nil) // that scope names nothing unknown
	return view
}

// SourcesOf returns those that a collection's live skills came from, sorted. That of a recalled skill counts too,
// since a pull may bring the fix, unless the collection has gone on to another ref of the repository.
func (cs Collections) SourcesOf(c *skill.Collection) []skill.Source {
	if !cs.view.Sees(c.Location()) {
		return nil
	}
	sources := map[skill.Source]bool{}
	if parts := cs.PartsOf(c); parts != nil && parts.Source != nil {
		sources[*parts.Source] = true
	}
	l := cs.view.snapshot.layer(c.Location())
	l.bySlug.Scan(func(_ string, e *Entry) bool {
		if e.Source != nil {
			sources[*e.Source] = true
		}
		return true
	})
	live := slices.Collect(maps.Keys(sources))
	l.recalled.Scan(func(_ string, e *Entry) bool {
		if e.Source != nil && !slices.ContainsFunc(live, func(s skill.Source) bool {
			return s.Ref != e.Source.Ref && skill.SameRepository(s.URL, e.Source.URL)
		}) {
			sources[*e.Source] = true
		}
		return true
	})
	return slices.SortedFunc(maps.Keys(sources), func(a, b skill.Source) int {
		return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
	})
}
