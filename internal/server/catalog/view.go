package catalog

import (
	"cmp"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// View is one viewer's sight of a snapshot, in one scope. Nothing reached through it is hidden from that viewer.
// Lists, matches and plain names keep to the scope. An id and COLLECTION:NAME reach all that the viewer may see.
type View struct {
	*Stack
	snapshot *Snapshot
	viewer   skill.Viewer
	// pinned has the pinned revisions by their skills' ids, and pins the layer of them.
	pinned map[string]*Entry
	pins   *layer
	// named is the layer of the skills that the scope names.
	named    *layer
	namedIDs []string
	// aliases has, by id, the skills that are listed by their qualified names, since an earlier one has their own.
	aliases map[string]*Entry
	// barred has the error for each id and slug of a skill that the scope chose and cannot have.
	barred map[string]*barrier
	// excluded has slugs that no layer shows, and excludedIDs skills that none does. A required collection is exempt.
	excluded, excludedIDs map[string]bool
	locked                bool
	recallsVersion        func() string
	index                 func() search.Index[*Entry]
	// warnings say what in the scope has no effect.
	warnings []skill.ScopeProblem
	// noHints leaves the near names out of errors.
	noHints bool
}

// Warnings say what in the scope has no effect.
func (v *View) Warnings() []skill.ScopeProblem { return v.warnings }

// Resolve returns what a fetch of s would deliver in this view. If s was recalled, that is only its name.
func (v *View) Resolve(s *skill.Skill) *Entry {
	head, known := v.snapshot.byID.Get(s.ID)
	if known && head.Number == s.Number && head.ContentID == s.ContentID {
		return head
	}
	sk := *s
	sk.Recall = v.Recalls().Covering(s.ID, s.ContentID)
	e := newEntry(sk, nil)
	if known {
		e.Standing, e.Deprecation = head.Standing, head.Deprecation
	} else if !s.Live() {
		e.Standing = skill.StandingDeleted
	}
	e.Subagents = e.namedSubagents(v.snapshot.layer(s.Location).subagents())
	return v.snapshot.definitions.resolve(*e, e.Body())
}

// ToRepair is Resolve for a reviewer who is to edit a recalled skill. It keeps the content that they have read.
func (v *View) ToRepair(s skill.Skill) *Entry {
	s.Recall = nil
	return v.snapshot.definitions.resolve(*newEntry(s, nil), s.Body)
}

// Deliverable passes on what a lookup found, unless that was recalled.
func Deliverable(e *Entry, err error) (*Entry, error) {
	if err == nil && e.Recall != nil {
		return nil, e.Recall.Err()
	}
	return e, err
}

// ByID returns a skill, even one that is archived, hidden by another, or outside the scope.
func (v *View) ByID(id string) (*Entry, error) {
	if e := v.withID(id); e != nil {
		return Deliverable(e, nil)
	}
	if b := v.barred[id]; b != nil {
		return nil, b.err
	}
	return nil, v.hinter().missing(skill.Errorf(skill.NotFound, "no skill has the id %s", skill.Quote(id)))
}

// ByName returns the live skill with exactly that name, which may follow its collection's.
func (v *View) ByName(name string) (*Entry, error) {
	return v.exactly(name, func(e *Entry) string { return e.Name })
}

// BySlug returns the live skill with exactly that slug, which may follow its collection's name.
func (v *View) BySlug(slug string) (*Entry, error) {
	return v.exactly(slug, func(e *Entry) string { return e.slug })
}

func (v *View) exactly(ref string, of func(*Entry) string) (*Entry, error) {
	if e := v.withSlug(SlugOf(ref)); e != nil && of(e) == ref && !v.displaces(e, ref) {
		return e, nil
	}
	if e := v.qualified(ref); e != nil && of(e) == skill.ParseRef(ref).Name {
		return e, nil
	}
	return v.orRenamed(ref, v.hinter().notFound(ref))
}

// Find returns the skill that a person means by ref: an id, a name, a slug, the name of its folder, or COLLECTION:NAME.
func (v *View) Find(ref string) (*Entry, error) {
	if e := v.lookUp(ref); e != nil {
		return Deliverable(e, nil)
	}
	if e := v.partsNamed(ref); e != nil {
		return e, nil
	}
	return nil, v.hinter().notFound(ref)
}

func (v *View) lookUp(ref string) *Entry {
	if e := v.withID(ref); e != nil {
		return e
	}
	whole := v.withSlugOrFolder(SlugOf(ref))
	if whole != nil && v.displaces(whole, ref) {
		whole = nil
	}
	// A name with a colon means what it did before there were collections.
	if whole != nil && whole.Collection == "" {
		return whole
	}
	return cmp.Or(v.qualified(ref), whole)
}

// displaces reports whether a shared skill would pass for one of a reviewed collection,
// if it answered to COLLECTION:NAME.
// It may answer only if that is its very name, and the collection has no such skill, live or retired.
func (v *View) displaces(whole *Entry, ref string) bool {
	location, slug, ok := v.Split(ref)
	if ok && whole.Location != location && v.Collections().At(location).Required && v.at(location, slug) != nil {
		return true // not even a private skill hides one of a required collection
	}
	if !ok || !v.Collections().isReviewed(location) || whole.Owner != "" || whole.Location == location {
		return false
	}
	retired := lastArchived([]*layer{v.snapshot.layer(location)}, slug)
	namedSo := skill.ParseRef(whole.Name).Qualified || skill.ParseRef(whole.Slash).Qualified
	return !namedSo || v.at(location, slug) != nil || retired != nil
}

// isReviewed reports whether a location is a named collection that is under review.
func (cs Collections) isReviewed(l skill.Location) bool {
	return l.Collection != "" && cs.At(l).Review
}

// Split reads COLLECTION:NAME. It is not ok unless the viewer sees that collection.
func (v *View) Split(ref string) (_ skill.Location, slug string, ok bool) {
	parsed := skill.ParseRef(ref)
	if !parsed.Qualified {
		return skill.Location{}, "", false
	}
	location, ok := v.Collections().LocationNamed(SlugOf(parsed.Collection))
	return location, SlugOf(parsed.Name), ok
}

func (v *View) qualified(ref string) *Entry {
	if location, slug, ok := v.Split(ref); ok {
		return v.at(location, slug)
	}
	return nil
}

// at returns the skill with a slug at a location that the viewer sees, at its pinned revision if it has one.
func (v *View) at(location skill.Location, slug string) *Entry {
	if pin := v.pinnedAt(location, slug); pin != nil {
		return pin
	}
	if e := v.snapshot.layer(location).find(slug); e != nil && v.barred[e.ID] == nil && !v.barsAt(location, slug) {
		return cmp.Or(v.pinned[e.ID], e)
	}
	return nil
}

// pinnedAt returns the pin that is listed with a slug and a location, which its skill may no longer have.
func (v *View) pinnedAt(location skill.Location, slug string) *Entry {
	if pin := v.pins.find(slug); pin != nil && pin.Location == location {
		return pin
	}
	if len(v.aliases) > 0 {
		if alias := v.withSlug(aliasKey(location, slug)); alias != nil && alias.Location == location {
			return v.pinned[alias.ID]
		}
	}
	return nil
}

// Holding returns the live skill with a slug at a location,
// whatever the scope; nil if there is none that the viewer sees.
func (v *View) Holding(location skill.Location, slug string) *Entry {
	if !v.Sees(location) {
		return nil
	}
	l := v.snapshot.layer(location)
	e, _ := l.bySlug.Get(slug)
	return cmp.Or(e, l.partsWith(slug))
}

// FindArchived is Find among archived skills. Of several with one name, it returns the one archived last.
// A recalled skill is among them, with only its name.
func (v *View) FindArchived(ref string) (*Entry, error) {
	if e := v.Newest(ref); e != nil && e.Archived() {
		return e, nil
	}
	if e := v.archived(ref); e != nil {
		return e, nil
	}
	return nil, v.hinter().unknown("archived skill", ref, slugsAndNames(v.all(true, "")))
}

func (v *View) archived(ref string) *Entry {
	if e := lastArchived(v.layers, SlugOf(ref)); e != nil {
		return e
	}
	if location, slug, ok := v.Split(ref); ok {
		return lastArchived([]*layer{v.snapshot.layer(location)}, slug)
	}
	return nil
}

func (v *View) withID(id string) *Entry {
	if v.barred[id] != nil {
		return nil
	}
	return cmp.Or(v.pinned[id], v.Newest(id))
}

// has reports whether a skill is in the scope, by its own name or its qualified one.
func (v *View) has(e *Entry) bool {
	return isSame(e, v.withSlug(e.slug)) || v.aliases[e.ID] != nil
}

// admits reports whether another name may lead a reader to a skill, which need not be in the scope.
func (v *View) admits(e *Entry) bool {
	return v.has(e) || !v.locked && !v.excluded[e.slug] && !v.excludedIDs[e.ID]
}

// listed returns a skill under a name that finds it in the scope.
func (v *View) listed(e *Entry) *Entry {
	if holder := v.withSlug(e.slug); isSame(e, holder) {
		return holder
	}
	return aliasOf(e)
}

// Newest returns the live or archived skill with an id, whatever is pinned; nil if the viewer sees none.
func (v *View) Newest(id string) *Entry {
	if e, ok := v.snapshot.byID.Get(id); ok && v.Sees(e.Location) {
		return e
	}
	return nil
}

// SlugOf is the slug of what a caller typed. It is empty for a text far longer than any name, which is not read.
func SlugOf(typed string) string {
	if len(typed) > 16*skill.MaxNameLength {
		return ""
	}
	return skill.Slug(typed)
}
