package registry

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Deprecate is Submit for an edit that deprecates a live skill, or with a nil d, that ends its deprecation.
// change gives the skill and says how the edit may be proposed.
func (s *Session) Deprecate(ctx context.Context, change Change, d *skill.Deprecation) (*Result, error) {
	if err := s.Require(skill.Reader); err != nil {
		return nil, err
	}
	e, err := s.Unscoped().ByID(change.ID)
	switch {
	case err != nil:
		return nil, err
	case !e.Live():
		return nil, skill.Errorf(skill.Invalid, "%q is archived, so it is offered to nobody already", e.QualifiedName())
	case d == nil && e.Deprecation == nil:
		return nil, skill.Errorf(skill.Invalid, "%q is not deprecated", e.QualifiedName())
	case d != nil:
		d = &skill.Deprecation{Reason: d.Reason, Successor: d.Successor, By: s.User}
		if d.Reason, err = skill.CleanReason(d.Reason); err != nil {
			return nil, err
		}
		if d.Successor, err = successorName(s.View(), e, d.Successor); err != nil {
			return nil, err
		}
	}
	change.Action, change.OnlyLive = skill.Updated, true
	change.Edit = Edit{Fields: func(c *skill.Content) { *c = *c.WithDeprecation(d) }}
	return s.Submit(ctx, change)
}

// successorName returns the name to store for what was typed, which may be empty.
func successorName(view *catalog.View, e *catalog.Entry, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	next := view.Holding(e.Location, catalog.SlugOf(typed))
	if next == nil {
		found, err := view.Find(typed)
		if err != nil {
			return "", err
		}
		next = found
	}
	switch forAll := next.Owner == "" && view.Collections().At(next.Location).Visibility == skill.Everyone; {
	case next.ID == e.ID:
		return "", skill.Errorf(skill.Invalid, "%q cannot be its own successor", e.QualifiedName())
	case next.Standing != skill.StandingLive:
		return "", skill.Errorf(skill.Invalid, "%q is retired itself; name a live successor", next.QualifiedName())
	case !forAll && next.Location != e.Location && e.Owner == "":
		return "", skill.Errorf(skill.Invalid, "not everyone who sees %q could get %q; share that first",
			e.QualifiedName(), next.QualifiedName())
	case next.Location == (skill.Location{}) && e.Location != next.Location:
		return skill.RefIn(skill.CommonsName, next.Name).String(), nil
	}
	return next.QualifiedName(), nil
}
