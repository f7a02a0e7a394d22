package catalog

import (
	"iter"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Stack is the layers of a view, of which the first that has a slug wins.
// A subscriber keeps one, since it holds nobody else's skills in memory.
type Stack struct {
	layers []*layer
	// hidden has the skills that an earlier layer hides, or that are excluded.
	hidden          map[layerSlug]bool
	totals          totals
	version, digest string
	mark            skill.Mark
	// watched has the locations at which an edit can change the stack.
	watched []skill.Location
}

// A layerSlug is a slug in the layer at an index.
type layerSlug struct {
	layer int
	slug  string
}

// Version changes when a skill in the view is added, removed or changed, its files and rules included.
func (s *Stack) Version() string { return s.version }

// ContentDigest also changes with the tool commands and schemas that the skills deliver.
func (s *Stack) ContentDigest() string { return s.digest }

// Mark is a state of the change log after which nothing in the view has changed. Writes outside it do not move it.
func (s *Stack) Mark() skill.Mark { return s.mark }

// Watched returns the locations at which an edit can change the view.
func (s *Stack) Watched() []skill.Location { return s.watched }

// Locations returns those whose skills are all in the scope, in its order.
func (s *Stack) Locations() (locations []skill.Location) {
	for _, l := range s.layers {
		if !l.picked {
			locations = append(locations, l.location)
		}
	}
	return locations
}

// Len is the number of live skills, user-only ones included.
func (s *Stack) Len() int { return s.totals.count }

// Skills yields the live skills, user-only ones included, in order of name.
func (s *Stack) Skills() iter.Seq[*Entry] { return s.all(false, "") }

// all yields the live or the archived skills after a sort key, in order of name.
func (s *Stack) all(archived bool, after string) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		byName := s.each(func(l *layer) *entries {
			return map[bool]*entries{false: l.byName, true: l.archived}[archived]
		})
		for i, e := range merged(byName, after) {
			if (archived || !s.hidden[layerSlug{i, e.slug}]) && !yield(e) {
				return
			}
		}
	}
}

func (s *Stack) each(choose func(*layer) *entries) []*entries {
	chosen := make([]*entries, len(s.layers))
	for i, l := range s.layers {
		chosen[i] = choose(l)
	}
	return chosen
}

// first returns the first skill that is not hidden and that some map of a layer has under a key.
func (s *Stack) first(key string, in func(*layer) *entries) *Entry {
	for i, l := range s.layers {
		if e, ok := in(l).Get(key); ok && !s.hidden[layerSlug{i, e.slug}] {
			return e
		}
	}
	return nil
}

func (s *Stack) withSlug(slug string) *Entry {
	return s.first(slug, func(l *layer) *entries { return l.bySlug })
}

func (s *Stack) withCommand(token string) *Entry {
	return s.first(token, func(l *layer) *entries { return l.byCommand })
}

func (s *Stack) withSlugOrFolder(slug string) *Entry {
	if e := s.withSlug(slug); e != nil {
		return e
	}
	return s.first(slug, func(l *layer) *entries { return l.byFolder })
}

// lastArchived returns, of the archived skills of some layers that have a slug, the one archived last.
func lastArchived(layers []*layer, slug string) (last *Entry) {
	for _, l := range layers {
		for e := range under(l.archivedBySlug, slug) {
			if last == nil || e.CreatedAt.After(last.CreatedAt) {
				last = e
			}
		}
	}
	return last
}
