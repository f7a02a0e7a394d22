package skill

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// These names stand before a colon, as a collection's does, for the commons and for the caller's private layer.
const (
	CommonsName = "commons"
	PrivateName = "private"
)

// Limits on collections.
const (
	MaxCollections           = 1000
	MaxMembers               = 5000
	MaxCollectionDescription = 1000
)

// A CollectionID is a collection's name, a dot and a random part, so that a new collection inherits nothing from
// a deleted one of its name. That of the commons is empty.
type CollectionID string

// Name is what people call the collection. It never changes.
func (id CollectionID) Name() string {
	name, _, _ := strings.Cut(string(id), ".")
	if name == "" {
		return CommonsName
	}
	return name
}

// Key is the id in a form that is never empty. That of the commons has no dot, so no other can have it.
func (id CollectionID) Key() string { return cmp.Or(string(id), CommonsName) }

// Location is where a skill lives: in a user's private layer, or in a collection. The zero value is the commons.
type Location struct {
	Owner      string
	Collection CollectionID
}

// Layer says whether the location is shared.
func (l Location) Layer() Layer {
	if l.Owner == "" {
		return Commons
	}
	return Private
}

// Qualify returns a name in the form that finds it from anywhere.
// In the commons and a private layer that is the name alone.
func (l Location) Qualify(name string) string {
	if l.Collection == "" {
		return name
	}
	return RefIn(l.Collection.Name(), name).String()
}

// Where names the location in a sentence.
func (l Location) Where() string {
	switch {
	case l.Owner != "":
		return "your private layer"
	case l.Collection == "":
		return "the commons"
	}
	return "the collection " + l.Collection.Name()
}

// Visibility says who can know of a collection.
type Visibility string

// Admins see a collection for Members too.
const (
	Everyone Visibility = "EVERYONE"
	Members  Visibility = "MEMBERS"
)

// Collection is a named set of skills, with the people who keep it.
type Collection struct {
	ID          CollectionID
	Description string
	Visibility  Visibility
	// Review says that its skills change only when a proposal is approved.
	Review bool
	// ReviewedAt is when review was last turned on; zero if that is not known.
	ReviewedAt time.Time
	// Required puts it first in every scope of those who see it.
	Required bool
	// ManagedBy is the only user who writes it, since its skills are kept in git; empty if it is not managed.
	ManagedBy string
	// AllowExecutables lets its plugin deliver what runs without the agent asking, such as hooks and servers.
	AllowExecutables bool
	// Members is sorted by user.
	Members []Member
	// A deleted collection still decides who may read its skills' history.
	Deleted bool
}

// Member is a user who sees a collection. A maintainer also writes it.
type Member struct {
	User       string
	Maintainer bool
	// FromGroup says that a group at the sign-in provider gave the membership, and can take it away.
	FromGroup bool
}

// Viewer is who looks at the registry. The zero value is an anonymous reader.
type Viewer struct {
	User  string
	Admin bool
	// Only, if set, is the key of the one collection that they see beside the commons.
	Only string
	// Withheld says that they would see more, if the server could confirm that they still may.
	Withheld bool
}

// Owner is the user whose private layer the viewer sees; empty if none.
func (v Viewer) Owner() string {
	if v.Only != "" {
		return ""
	}
	return v.User
}

// TheCommons is the default collection, as it is until someone changes its settings.
func TheCommons() *Collection { return &Collection{Visibility: Everyone} }

// Name is what people call the collection.
func (c *Collection) Name() string { return c.ID.Name() }

// Location is that of the collection's skills.
func (c *Collection) Location() Location { return Location{Collection: c.ID} }

// UnderReview reports whether its skills change only through approval. Those of a deleted one can be moved out.
func (c *Collection) UnderReview() bool { return c.Review && !c.Deleted }

// Member returns a user's membership.
func (c *Collection) Member(user string) (member Member, found bool) {
	at, found := slices.BinarySearchFunc(c.Members, user, func(m Member, user string) int {
		return strings.Compare(m.User, user)
	})
	if found {
		member = c.Members[at]
	}
	return member, found
}

// Maintainers returns their names.
func (c *Collection) Maintainers() (users []string) {
	for _, m := range c.Members {
		if m.Maintainer {
			users = append(users, m.User)
		}
	}
	return users
}

// VisibleTo reports whether someone may know that the collection exists.
func (c *Collection) VisibleTo(v Viewer) bool {
	if v.Only != "" && c.ID != "" && c.ID.Key() != v.Only {
		return false
	}
	_, member := c.Member(v.User)
	return c.Visibility == Everyone || member || v.Admin
}

// Audience is a digest that changes whenever other people come to see the collection.
func (c *Collection) Audience() string {
	parts := []string{c.ID.Key(), string(c.Visibility)}
	if c.Visibility == Members {
		for _, m := range c.Members {
			parts = append(parts, m.User)
		}
	}
	return HashOf(parts...).String()[:16]
}

// Validate reports why the collection's settings cannot be stored.
func (c *Collection) Validate() error {
	switch {
	case utf8.RuneCountInString(c.Description) > MaxCollectionDescription:
		return Errorf(TooLarge, "the description is longer than %d characters", MaxCollectionDescription)
	case !isLine(c.Description):
		return Errorf(Invalid, "the description must be one line of text")
	case c.ID == "" && c.Visibility != Everyone:
		return Errorf(Invalid, "the commons is for everyone; move its skills to a collection to hide them")
	case c.ID == "" && c.Required:
		return Errorf(Invalid, "the commons cannot be required, since every editor writes it; use a collection")
	case c.ID == "" && c.ManagedBy != "":
		return Errorf(Invalid, "the commons cannot be managed, since every editor writes it; use a collection")
	case c.ID == "" && c.AllowExecutables:
		return Errorf(Invalid, "the commons cannot allow executables, since every editor writes it; use a collection")
	}
	return nil
}

// CollectionName returns the name that a new collection gets for what was typed.
func CollectionName(typed string) (string, error) {
	switch name := Slug(Shorten(typed, MaxNameLength)); {
	case name == "":
		return "", Errorf(Invalid, "the name %s needs at least one letter or digit", Quote(typed))
	case utf8.RuneCountInString(name) > MaxFolderLength:
		return "", Errorf(TooLarge, "a collection's name has at most %d characters", MaxFolderLength)
	case name == CommonsName || name == PrivateName:
		return "", Errorf(Conflict, "the name %q is reserved; choose another", name)
	default:
		return name, nil
	}
}

// ClosedTo reports whether only another user writes the collection. The skills of a deleted one can be moved out.
func (c *Collection) ClosedTo(user string) bool { return c.Managed() && c.ManagedBy != user }

// Managed reports whether its skills are kept in git, and one user writes them.
func (c *Collection) Managed() bool { return c.ManagedBy != "" && !c.Deleted }
