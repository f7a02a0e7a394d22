package registry

import (
	"cmp"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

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
func (c Caller) IsAdmin() bool { return c.require(skill.Admin) == nil }

// require fails unless the caller has at least the needed role. A narrowed token is never an admin's.
func (c Caller) require(needed skill.Role) error {
	switch {
	case c.User == "":
		return errNoToken
	case !c.Role.Includes(needed):
		return skill.Errorf(skill.Forbidden, "this needs the %s role, and %s has the %s role",
			strings.ToLower(string(needed)), c.User, strings.ToLower(string(c.Role)))
	case needed == skill.Admin:
		return c.requireWhole()
	}
	return nil
}

// requireWhole fails for a narrowed token.
func (c Caller) requireWhole() error {
	switch {
	case c.ReadOnly:
		return skill.Errorf(skill.Forbidden, "this token is read-only; use one that is not narrowed")
	case c.Only != "":
		return skill.Errorf(skill.Forbidden, "this token is only for the skills of %s; use one that is not narrowed", c.OnlyCollection())
	}
	return nil
}

// requireReach fails unless the token may write, or propose, at a location.
func (c Caller) requireReach(l skill.Location) error {
	if err := c.require(skill.Reader); err != nil {
		return err
	}
	if !c.ReadOnly && l.Owner == "" && c.Only == l.Collection.Key() {
		return nil
	}
	return c.requireWhole()
}

// requireWriter lets any editor write the commons. Any other collection is for its maintainers.
// It does not ask whether the collection is reviewed: publish does.
func (c Caller) requireWriter(collection *skill.Collection) error {
	if err := c.requireReach(collection.Location()); err != nil {
		return err
	}
	err := c.require(skill.Editor)
	if err == nil && collection.ID != "" {
		err = c.requireMaintainer(collection)
	}
	if err != nil {
		return skill.Errorf(skill.Forbidden, "%s; `skillgraph propose` offers a change for review", err)
	}
	return nil
}

// MayDefine reports whether the caller may make collections, and write tools, rules and schemas.
func (c Caller) MayDefine() bool { return !c.Narrowed() && c.require(skill.Editor) == nil }

// MayImport reports whether the caller is among a collection's writers, whose imports under review make proposals.
func (c Caller) MayImport(collection *skill.Collection) bool {
	return c.requireWriter(collection) == nil
}

// requireMaintainer needs the editor role too, so that a maintainer's reader token stays one.
func (c Caller) requireMaintainer(collection *skill.Collection) error {
	if err := c.require(skill.Editor); err != nil {
		return err
	}
	if member, _ := collection.Member(c.User); member.Maintainer || c.Role.Includes(skill.Admin) {
		return nil
	}
	maintainers := collection.Maintainers()
	return skill.Errorf(skill.Forbidden, "only admins and the maintainers of %s may do this; ask %s",
		collection.Location().Where(), cmp.Or(skill.ListNames(maintainers, len(maintainers)), "an admin"))
}

// MayMaintain reports whether the caller may change a collection's settings and members.
func (c Caller) MayMaintain(collection *skill.Collection) bool {
	return !c.Narrowed() && c.requireMaintainer(collection) == nil
}

// requireReviewer fails unless the caller is among those who see all of a collection's proposals.
// In the commons that is every editor, until it has both review and maintainers of its own.
func (c Caller) requireReviewer(collection *skill.Collection) error {
	if collection.ID == "" && (!collection.Review || len(collection.Maintainers()) == 0) {
		return c.require(skill.Editor)
	}
	return c.requireMaintainer(collection)
}

// requireDecider fails unless the caller may approve or reject a proposal of a collection.
func (c Caller) requireDecider(collection *skill.Collection, p *skill.Proposal) error {
	if err := c.requireWhole(); err != nil {
		return err
	}
	if err := c.requireReviewer(collection); err != nil {
		return err
	}
	if collection.Review && p.Author == c.User {
		return skill.Errorf(skill.Forbidden, "%s is your own proposal; another maintainer of %s must review it", p.ID, collection.Location().Where())
	}
	return nil
}

// sees reports whether the caller may know of a proposal of a collection.
func (c Caller) sees(collection *skill.Collection, p *skill.Proposal) bool {
	return collection.VisibleTo(c.Viewer()) && (p.Author == c.User || c.requireReviewer(collection) == nil)
}
