package skill

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// User is a person or a program.
type User struct {
	Name     string
	Disabled bool
	// Identity is the zero value unless they sign in at a provider.
	Identity Identity
	// FixedRole, if an admin has set one, is what a sign-in gives in place of the role of their groups.
	FixedRole Role
	// Tokens are those that work now, oldest first.
	Tokens []Token
}

// UserChange is what to change of a user. A nil field stays.
type UserChange struct {
	Disabled *bool
	// Role is given to the tokens that work now, and to later sign-ins. RoleFromGroups lets groups decide again.
	Role           *Role
	RoleFromGroups bool
	// Link is the identity that signs in as the user. An empty subject unlinks, and an empty issuer is the server's.
	Link *Identity
	// Stamp, unless it is empty, refuses the change if the user's is another.
	Stamp string
	// TakenFrom, unless it is nil, refuses a Link that is not this user's now. The empty name is nobody.
	TakenFrom *string
	// Force allows a change that leaves no admin.
	Force bool
}

// Leftover is something that needs another person once a user is disabled:
// a webhook, a collection, a proposal or a token.
type Leftover struct {
	Kind     Kind
	ID, Name string
}

// Identity is who someone is at a sign-in provider. Unlike a name or an address, it is never given to another.
type Identity struct{ Issuer, Subject string }

// Validate reports why the identity cannot be stored.
func (id Identity) Validate() error {
	if id.Subject == "" || len(id.Issuer)+len(id.Subject) > MaxPathBytes || !isLine(id.Issuer) || !isLine(id.Subject) {
		return Errorf(Invalid, "an issuer and a subject must each be one short line of text")
	}
	return nil
}

// Role is the highest that the user's tokens have; empty if none works.
func (u *User) Role() (role Role) {
	for _, t := range u.Tokens {
		if !role.Includes(t.Role) {
			role = t.Role
		}
	}
	return role
}

// WhyCannotMaintain says why a membership as a maintainer gives the user no rights; it is empty if it does.
// The user is nil if nobody has that name yet.
func (u *User) WhyCannotMaintain(m Member) string {
	if u == nil {
		return "has no token"
	}
	switch role := cmp.Or(u.Role(), u.FixedRole); {
	case u.Disabled:
		return "is disabled"
	case role.Includes(Editor):
		return ""
	case role != "":
		return "is only a reader"
	case m.FromGroup: // their sign-in has run out, and their group makes them an editor at the next
		return ""
	case u.Identity.Subject != "":
		return "is not signed in"
	}
	return "has no token"
}

// Stamp is a digest of all that an admin can change of the user.
func (u *User) Stamp() string {
	return HashOf(fmt.Sprint(u.Disabled), string(u.Role()), string(u.FixedRole), u.Identity.Subject).String()[:16]
}

// HasAdmin reports whether any of some tokens can manage the others at a time.
func HasAdmin(tokens []Token, now time.Time) bool {
	return slices.ContainsFunc(tokens, func(t Token) bool { return t.Role == Admin && !t.Narrowed() && t.Live(now) })
}

// Arrival is someone whom the provider has just vouched for, with what their groups give them.
type Arrival struct {
	Identity
	// Name is the one that they get if they are new.
	Name string
	// Role is empty if no group gives them one.
	Role Role
	// Maintains has the names of their collections, each true if they are a maintainer of it.
	Maintains map[string]bool
}

// Login is a terminal that waits for someone to approve its code in a browser.
type Login struct {
	// Hash is that of the secret that the terminal holds.
	Hash string
	Code string
	// Address is where the request came from.
	Address   string
	ExpiresAt time.Time
	// ApprovedWith is the id of the approver's token; empty until then.
	ApprovedWith string
}
