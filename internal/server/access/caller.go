// Package access decides what a caller may do. It is pure: it reads nothing but its arguments.
package access

import (
	"cmp"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// ErrNoToken refuses an anonymous caller.
var ErrNoToken = skill.RemedyLogIn.Errorf(skill.Unauthenticated, "this needs a token, sent as a bearer token")

// Caller is who a session acts for. The zero value is an anonymous reader of the commons.
type Caller struct {
	User string
	Role skill.Role
	// TokenID is empty for the local user and for anonymous callers.
	TokenID string
	// SelfMade says that the user got the token without an admin.
	SelfMade bool
	skill.Narrowing
}

// Viewer is the caller as far as it decides what they see.
func (c Caller) Viewer() skill.Viewer {
	return skill.Viewer{User: c.User, Admin: c.Role.Includes(skill.Admin), Only: c.Only}
}

// IsAdmin reports whether the caller may do all that an admin may.
func (c Caller) IsAdmin() bool { return c.Require(skill.Admin) == nil }

// Require fails unless the caller has at least the needed role. A narrowed token is never an admin's.
func (c Caller) Require(needed skill.Role) error {
	switch {
	case c.User == "":
		return ErrNoToken
	case !c.Role.Includes(needed):
		return skill.Errorf(skill.Forbidden, "this needs the %s role, and %s has the %s role",
			strings.ToLower(string(needed)), c.User, strings.ToLower(string(c.Role)))
	case needed == skill.Admin:
		return c.RequireWhole()
	}
	return nil
}

// RequireWhole fails for a narrowed token.
func (c Caller) RequireWhole() error {
	switch {
	case c.ReadOnly:
		return skill.Errorf(skill.Forbidden, "this token is read-only; use one that is not narrowed")
	case c.Only != "":
		return skill.Errorf(skill.Forbidden, "this token is only for the skills of %s; use one that is not narrowed",
			c.OnlyCollection())
	}
	return nil
}

// RequireReach fails unless the token may write, or propose, at a location.
func (c Caller) RequireReach(l skill.Location) error {
	if err := c.Require(skill.Reader); err != nil {
		return err
	}
	if !c.ReadOnly && l.Owner == "" && c.Only == l.Collection.Key() {
		return nil
	}
	return c.RequireWhole()
}

// RequireDefiner fails unless the caller may make collections, and write tools, rules and schemas.
func (c Caller) RequireDefiner() error {
	if err := c.Require(skill.Editor); err != nil {
		return err
	}
	return c.RequireWhole()
}

// MayDefine is RequireDefiner for a page that offers those.
func (c Caller) MayDefine() bool { return c.RequireDefiner() == nil }

// RequirePurger fails unless the caller may erase the skills that they see in a layer.
func (c Caller) RequirePurger(layer skill.Layer) error {
	if layer != skill.Private {
		return c.Require(skill.Admin)
	}
	if err := c.Require(skill.Reader); err != nil {
		return err
	}
	return c.RequireWhole()
}

// requireMaintainerRole needs the editor role too, so that a maintainer's reader token stays one.
func (c Caller) requireMaintainerRole(collection *skill.Collection) error {
	if err := c.Require(skill.Editor); err != nil {
		return err
	}
	if member, _ := collection.Member(c.User); member.Maintainer || c.Role.Includes(skill.Admin) {
		return nil
	}
	maintainers := collection.Maintainers()
	return skill.Errorf(skill.Forbidden, "only admins and the maintainers of %s may do this; ask %s",
		collection.Location().Where(), cmp.Or(skill.ListNames(maintainers, len(maintainers)), "an admin"))
}

// RequireMaintainer fails unless the caller may change a collection's settings and members.
func (c Caller) RequireMaintainer(collection *skill.Collection) error {
	if err := c.RequireWhole(); err != nil {
		return err
	}
	return c.requireMaintainerRole(collection)
}

// RequireReviewer fails unless the caller is among those who see all of a collection's proposals.
// In the commons that is every editor, until it has both review and maintainers of its own.
func (c Caller) RequireReviewer(collection *skill.Collection) error {
	if collection.ID == "" && (!collection.Review || len(collection.Maintainers()) == 0) {
		return c.Require(skill.Editor)
	}
	return c.requireMaintainerRole(collection)
}

// ReadsReports reports whether the caller is among those who are told what fails in a place's skills.
func (c Caller) ReadsReports(at Place) bool {
	return at.Owner != "" || c.RequireReviewer(at.Collection) == nil
}

// RequireRecaller fails unless the caller may take a skill back or close its reports, which needs no review.
func (c Caller) RequireRecaller(at Place) error {
	if err := c.RequireReach(at.Location()); err != nil || at.Owner != "" {
		return err
	}
	return c.RequireReviewer(at.Collection)
}

// ReadsRecalled reports whether the caller may still read a recalled revision, in its skill's history.
func (c Caller) ReadsRecalled(at Place) bool {
	return at.Owner != "" || c.RequireReviewer(at.Collection) == nil
}

// RequireDecider fails unless the caller may approve or reject a proposal of a collection.
func (c Caller) RequireDecider(collection *skill.Collection, p *skill.Proposal) error {
	if err := c.RequireWhole(); err != nil {
		return err
	}
	if err := c.RequireReviewer(collection); err != nil {
		return err
	}
	if collection.Review && p.Author == c.User {
		return skill.Errorf(skill.Forbidden, "%s is your own proposal; another maintainer of %s must review it", p.ID,
			collection.Location().Where())
	}
	return nil
}

// SeesProposal reports whether the caller may know of a proposal of a collection.
func (c Caller) SeesProposal(collection *skill.Collection, p *skill.Proposal) bool {
	return collection.VisibleTo(c.Viewer()) && (p.Author == c.User || c.RequireReviewer(collection) == nil)
}
