package registry

import (
	"cmp"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Target says where a new skill is to go: the caller's private layer, or the collection with a name. The zero value is the commons.
type Target struct {
	Private    bool
	Collection string
}

// MayWrite reports whether the caller may change the skills at a location without review, as far as the snapshot knows.
func (s *Session) MayWrite(l skill.Location) bool { return s.RequireWriter(l) == nil }

// RequireWriter fails as a write to a location would, for a form that should not be offered in vain.
func (s *Session) RequireWriter(l skill.Location) error {
	if l.Owner != "" {
		return s.requireReach(l)
	}
	collection := s.View().CollectionAt(l)
	if collection.Review && s.MayPropose(l) {
		return errReviewed(l)
	}
	return s.requireWriter(collection)
}

// MayPropose reports whether the caller may propose changes to the skills at a location that they see.
func (c Caller) MayPropose(l skill.Location) bool { return l.Owner == "" && c.requireReach(l) == nil }

func errReviewed(l skill.Location) error {
	return skill.Errorf(skill.Forbidden, "%s has review on, so its skills change only when a proposal is approved; "+
		"`skillgraph propose` offers a new skill, a change, an earlier revision (--revision) or a retirement (--retire)", l.Where())
}

// authorize fails unless the database lets the caller write at a location that they see.
func (s *Session) authorize(db *store.Reader, l skill.Location) error {
	if l.Owner != "" {
		return s.requireReach(l)
	}
	collection, err := db.Collections.Get(l.Collection)
	if err != nil {
		return err
	}
	return s.requireWriter(collection)
}

// destination returns the location of a target, if the caller may write there.
func (s *Session) destination(db *store.Reader, t Target) (skill.Location, error) {
	switch {
	case t.Private && t.Collection != "":
		return skill.Location{}, skill.Errorf(skill.Invalid, "a private skill is in no collection; give one or the other")
	case t.Private:
		return skill.Location{Owner: s.User}, s.requireReach(skill.Location{Owner: s.User})
	}
	collection, err := s.loadCollection(db, cmp.Or(t.Collection, skill.CommonsName))
	if err != nil {
		return skill.Location{}, err
	}
	return collection.Location(), s.requireWriter(collection)
}

// loadCollection returns a live collection. One that the caller may not see is as if it did not exist.
func (s *Session) loadCollection(db *store.Reader, name string) (*skill.Collection, error) {
	collection, err := db.Collections.Named(catalog.SlugOf(name))
	if err == nil && (collection == nil || !collection.VisibleTo(s.Viewer())) {
		return nil, s.View().UnknownCollection(name)
	}
	return collection, err
}

// load returns a skill. One that the caller may not see is as if it did not exist.
func (s *Session) load(db *store.Reader, id string, includeDeleted bool) (*skill.Skill, error) {
	sk, err := db.SkillSeenBy(s.Viewer(), id)
	if err == nil && (sk == nil || sk.Deleted() && !includeDeleted) {
		return nil, skill.Errorf(skill.NotFound, "no skill has the id %s", skill.Quote(id))
	}
	return sk, err
}
