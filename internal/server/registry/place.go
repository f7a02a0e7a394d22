package registry

import (
	"cmp"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Target says where a new skill is to go: the caller's private layer, or the collection with a name.
// The zero value is the commons.
type Target struct {
	Private    bool
	Collection string
}

// Route is what Submit would do with a change at a location, as far as the snapshot knows.
// It is for a page that should not offer a form in vain.
func (s *Session) Route(l skill.Location, review access.Review) (access.Route, error) {
	return s.RouteOf(&skill.Skill{Location: l}, skill.Updated, review)
}

// RouteOf is Route for one action on one skill.
func (s *Session) RouteOf(sk *skill.Skill, action skill.Action, review access.Review) (access.Route, error) {
	place := access.Place{Owner: sk.Owner, Collection: s.View().Collections().At(sk.Location)}
	return s.decide(place, sk, action, review)
}

// decide asks access about an action on a skill at its place.
func (s *Session) decide(
	at access.Place, sk *skill.Skill, action skill.Action, review access.Review,
) (access.Route, error) {
	if action == skill.Taught || action == skill.Lifted {
		return access.DecideUpkeep(s.Caller, at, review)
	}
	at.InGit = cmp.Or(sk.Sourced().Where(), at.InGit)
	return access.Decide(s.Caller, at, review)
}

// placeAt reads the settings of a location that the caller sees.
func placeAt(db *store.Reader, l skill.Location) (_ access.Place, err error) {
	place := access.Place{Owner: l.Owner}
	if l.Owner == "" {
		place.Collection, err = db.Collections.Get(l.Collection)
	}
	return place, err
}

// placeOf finds a target. A collection that the caller may not see is as if it did not exist.
func (s *Session) placeOf(db *store.Reader, t Target) (access.Place, error) {
	switch {
	case t.Private && t.Collection != "":
		return access.Place{}, skill.Errorf(skill.Invalid, "a private skill is in no collection; give one or the other")
	case t.Private:
		return access.Place{Owner: s.User}, nil
	}
	collection, err := s.LoadCollection(db, cmp.Or(t.Collection, skill.CommonsName))
	place := access.Place{Collection: collection}
	if err == nil && collection.ClosedTo(s.User) {
		if sources := s.View().Collections().SourcesOf(collection); len(sources) > 0 {
			place.InGit = sources[0].Where()
		}
	}
	return place, err
}

// aimedAt has a refusal name the file of the place's skill with a slug, if there is one.
func (s *Session) aimedAt(place access.Place, slug string) access.Place {
	if namesake := s.View().Holding(place.Location(), slug); namesake != nil {
		place.InGit = cmp.Or(namesake.Sourced().Where(), place.InGit)
	}
	return place
}

// destination returns the location of a target, if Decide lets a skill with a slug go there.
func (s *Session) destination(db *store.Reader, t Target, slug string, review access.Review) (skill.Location, error) {
	place, err := s.placeOf(db, t)
	if err != nil {
		return skill.Location{}, err
	}
	_, err = access.Decide(s.Caller, s.aimedAt(place, slug), review)
	return place.Location(), err
}

// loadFor returns a skill to which an action can be done.
func (s *Session) loadFor(db *store.Reader, id string, action skill.Action) (*skill.Skill, error) {
	sk, err := s.LoadSkill(db, id)
	if err == nil && !sk.Allows(action) {
		return nil, replica.ErrNoSkill(id)
	}
	return sk, err
}
