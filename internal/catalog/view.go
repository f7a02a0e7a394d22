package catalog

import (
	"iter"
	"sync"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// View is one user's sight of a snapshot. Nothing reached through it belongs to
// anyone else's private layer. Making one costs only the size of the user's own.
type View struct {
	*Stack
	snapshot *Snapshot
	user     string
	totals   totals
	index    func() search.Index[*Entry]
	// noHints leaves the near names out of errors.
	noHints bool
}

// Stack is the layers of a view. A subscriber keeps one, since it holds nobody else's skills in memory.
type Stack struct {
	commons, private *layer
	version, digest  string
}

func newView(s *Snapshot, user string) *View {
	v := &View{snapshot: s, user: user, Stack: &Stack{commons: s.layer(""), private: newLayer()}}
	if user != "" {
		v.private = s.layer(user)
	}
	v.totals = v.commons.totals.plus(v.private.totals)
	var shadowed []string
	for _, slug := range v.private.bySlug.Keys() {
		if e, ok := v.commons.bySlug.Get(slug); ok {
			v.totals = v.totals.minus(e.totals())
			shadowed = append(shadowed, e.Name)
		}
	}
	// Hashed again, so that versions cannot be subtracted from one another.
	v.version = skill.HashOf(v.totals.version.String()).String()[:16]
	v.digest = skill.HashOf(v.totals.digest.String()).String()[:16]
	v.index = sync.OnceValue(func() search.Index[*Entry] { return v.commons.index.Overlay(shadowed, v.private.index) })
	return v
}

// Version changes when a skill in the view is added, removed or changed, its files and rules included.
func (s *Stack) Version() string { return s.version }

// ContentDigest also changes with the tool commands and schemas that the skills deliver.
func (s *Stack) ContentDigest() string { return s.digest }

// Mark is a state of the change log after which nothing in the view has changed. Others' private writes do not move it.
func (s *Stack) Mark() skill.Mark {
	if s.private.mark.Position > s.commons.mark.Position {
		return s.private.mark
	}
	return s.commons.mark
}

// Resolve returns what a fetch of s would deliver in this view.
func (v *View) Resolve(s *skill.Skill) *Entry {
	if e, ok := v.snapshot.byID.Get(s.ID); ok && e.Number == s.Number && e.ContentID == s.ContentID {
		return e
	}
	return v.snapshot.definitions.resolve(*newEntry(*s, nil), s.Body)
}

// ByID returns a skill, even one that is archived or that a private skill shadows.
func (v *View) ByID(id string) (*Entry, error) {
	if e := v.withID(id); e != nil {
		return e, nil
	}
	return nil, skill.Errorf(skill.NotFound, "no skill has the id %s", skill.Quote(id))
}

// ByName returns the live skill with exactly that name.
func (v *View) ByName(name string) (*Entry, error) {
	if e := v.withSlug(SlugOf(name)); e != nil && e.Name == name {
		return e, nil
	}
	return nil, v.notFound(name)
}

// BySlug returns the live skill with exactly that slug.
func (v *View) BySlug(slug string) (*Entry, error) {
	if e := v.withSlug(slug); e != nil {
		return e, nil
	}
	return nil, v.notFound(slug)
}

// Find returns the skill that a person means by ref: an id, a name, a slug or the name of its folder.
func (v *View) Find(ref string) (*Entry, error) {
	if e := v.withID(ref); e != nil {
		return e, nil
	}
	if e := v.withSlugOrFolder(SlugOf(ref)); e != nil {
		return e, nil
	}
	return nil, v.notFound(ref)
}

// FindArchived is Find among archived skills. Of several with one name, it returns the one archived last.
func (v *View) FindArchived(ref string) (*Entry, error) {
	if e := v.withID(ref); e != nil && e.Archived {
		return e, nil
	}
	if e := v.lastArchived(SlugOf(ref)); e != nil {
		return e, nil
	}
	return nil, v.unknown("archived skill", ref, slugsAndNames(v.all(true, "")))
}

func (v *View) lastArchived(slug string) (last *Entry) {
	for e := range merged(v.commons.archivedBySlug, v.private.archivedBySlug, slug) {
		if e.slug != slug {
			break
		}
		if last == nil || e.CreatedAt.After(last.CreatedAt) {
			last = e
		}
	}
	return last
}

func (v *View) withID(id string) *Entry {
	if e, ok := v.snapshot.byID.Get(id); ok && e.VisibleTo(v.user) {
		return e
	}
	return nil
}

func (s *Stack) withSlug(slug string) *Entry {
	if e, ok := s.private.bySlug.Get(slug); ok {
		return e
	}
	e, _ := s.commons.bySlug.Get(slug)
	return e
}

func (s *Stack) withSlugOrFolder(slug string) *Entry {
	if e := s.withSlug(slug); e != nil {
		return e
	}
	if e, ok := s.private.byFolder.Get(slug); ok {
		return e
	}
	e, _ := s.commons.byFolder.Get(slug)
	return e
}

// SlugOf is the slug of what a caller typed. It is empty for a text far longer than any name, which is not read.
func SlugOf(typed string) string {
	if len(typed) > 16*skill.MaxNameLength {
		return ""
	}
	return skill.Slug(typed)
}

func (v *View) shadowed(e *Entry) bool {
	_, hidden := v.private.bySlug.Get(e.slug)
	return hidden && e.Owner == ""
}

// all yields the live or the archived skills after a sort key, in order of name.
func (v *View) all(archived bool, after string) iter.Seq[*Entry] {
	if archived {
		return merged(v.commons.archived, v.private.archived, after)
	}
	return func(yield func(*Entry) bool) {
		for e := range merged(v.commons.byName, v.private.byName, after) {
			if !v.shadowed(e) && !yield(e) {
				return
			}
		}
	}
}

// Skills yields the live skills, user-only ones included, in order of name.
func (v *View) Skills() iter.Seq[*Entry] { return v.all(false, "") }

// Len is the number of live skills, user-only ones included.
func (v *View) Len() int { return v.totals.count }
