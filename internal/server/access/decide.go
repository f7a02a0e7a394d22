package access

import "github.com/skillgraph/skillgraph/internal/skill"

// Route is the way by which a change takes effect.
type Route int

// A change is refused, or published at once, or waits for a reviewer.
const (
	Refuse Route = iota
	Write
	Propose
)

// Review is when a caller accepts a proposal in place of a write.
type Review string

// The zero value accepts none.
const (
	Never Review = ""
	// IfReviewed accepts one in a collection that is under review.
	IfReviewed Review = "IF_REVIEWED"
	// IfNeeded accepts one wherever the caller may not write.
	IfNeeded Review = "IF_NEEDED"
	// Always asks for one, even where the caller may write.
	Always Review = "ALWAYS"
)

// Place is a location that the caller sees, with the settings that decide who writes there.
type Place struct {
	// Owner is set for a private layer, and Collection for any other place.
	Owner      string
	Collection *skill.Collection
	// InGit is where to make a change if the collection is managed; empty if that is not known.
	InGit string
}

// Location is that of the place's skills.
func (p Place) Location() skill.Location {
	if p.Owner != "" {
		return skill.Location{Owner: p.Owner}
	}
	return p.Collection.Location()
}

// Decide says whether a caller's change to a skill is written, proposed or refused. With Refuse, the error says why.
// Every surface that changes a skill, or offers to, asks here.
func Decide(c Caller, at Place, review Review) (Route, error) {
	if err := c.RequireReach(at.Location()); err != nil {
		return Refuse, err
	}
	if at.Owner != "" {
		if review == Always {
			return Refuse, skill.Errorf(skill.Invalid, "a private skill needs no review; change it directly")
		}
		return Write, nil
	}
	if at.Collection.Managed() {
		return decideManaged(c, at, review)
	}
	reviewed := at.Collection.UnderReview()
	notWriter := c.requireWriter(at.Collection)
	switch {
	case reviewed && review == Never:
		return Refuse, ErrReviewed(at.Location())
	case reviewed, review == Always:
		return Propose, nil
	case notWriter == nil:
		return Write, nil
	case review == IfNeeded:
		return Propose, nil
	}
	return Refuse, skill.RemedyPropose.Errorf(skill.Forbidden, "%s; a change can still be proposed", notWriter)
}

// decideManaged lets the manager write without review, since the change was reviewed in git.
func decideManaged(c Caller, at Place, review Review) (Route, error) {
	if at.Collection.ClosedTo(c.User) {
		return Refuse, skill.ErrManaged(at.Collection.Name(), at.Collection.ManagedBy, at.InGit)
	}
	if err := c.Require(skill.Editor); err != nil {
		return Refuse, err
	}
	if review == Always {
		return Propose, nil
	}
	return Write, nil
}

// DecideUpkeep is Decide for what is done in the registry even when a collection is managed:
// teaching, lifting a recall, and restoring a revision in a recalled one's place.
func DecideUpkeep(c Caller, at Place, review Review) (Route, error) {
	if at.Owner == "" && at.Collection.ClosedTo(c.User) {
		unmanaged := *at.Collection
		unmanaged.ManagedBy = ""
		at.Collection = &unmanaged
	}
	return Decide(c, at, review)
}

// DecideDefinition is Decide for a tool or a schema. reviewed says that the change would alter what a reviewed skill
// delivers, and what names the change in a sentence.
func DecideDefinition(c Caller, reviewed bool, review Review, what string) (Route, error) {
	if err := c.RequireDefiner(); err != nil {
		return Refuse, err
	}
	switch {
	case reviewed && review == Never:
		return Refuse, skill.RemedyProposeDefinition.Errorf(skill.Forbidden,
			"%s would change what a reviewed skill delivers, so it needs approval; propose it", what)
	case reviewed:
		return Propose, nil
	case review == Always:
		return Refuse, skill.Errorf(skill.Invalid,
			"%s changes nothing that a reviewed skill delivers, so it needs no proposal; make it directly", what)
	}
	return Write, nil
}

// ErrReviewed refuses a direct write to a collection that is under review.
func ErrReviewed(l skill.Location) error {
	return skill.RemedyPropose.Errorf(skill.Forbidden,
		"%s has review on, so a change to its skills must be proposed and approved", l.Where())
}

// IsWriter reports whether the caller could write a collection if it had no review.
// Their imports speak for its sources, where anyone else's only offer content.
func (c Caller) IsWriter(collection *skill.Collection) bool {
	if collection.Managed() {
		route, _ := Decide(c, Place{Collection: collection}, Never)
		return route == Write
	}
	return c.RequireReach(collection.Location()) == nil && c.requireWriter(collection) == nil
}

// requireWriter lets any editor write the commons. Any other collection is for its maintainers.
func (c Caller) requireWriter(collection *skill.Collection) error {
	if collection.ID == "" {
		return c.Require(skill.Editor)
	}
	return c.requireMaintainerRole(collection)
}
