package skill

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// Role says what a token's holder may do.
type Role string

// Each role may do all that the ones before it may.
const (
	// Reader reads, and writes their own private layer.
	Reader Role = "READER"
	// Editor also writes the commons, tools, rules and schemas.
	Editor Role = "EDITOR"
	// Admin also manages tokens and reads the change log.
	Admin Role = "ADMIN"
)

// LocalUser is the one user of a server on which no token was ever made.
const LocalUser = "local"

// SeedAuthor is the author of built-ins. No token can take the name.
const SeedAuthor = "skillgraph"

// lastYear keeps a time, in any zone, within the four digits that SQLite and JSON can read back.
const lastYear = 9998

var (
	roles    = []Role{Reader, Editor, Admin}
	userName = lazy.Regexp(`^[\pL\pN][\pL\pM\pN._@+'-]*$`)
)

// Includes reports whether r may do what needed may. The empty role, an anonymous caller's, includes none.
func (r Role) Includes(needed Role) bool {
	return slices.Index(roles, r) >= slices.Index(roles, needed)
}

// Token is a credential without its secret.
type Token struct {
	ID        string
	User      string
	Role      Role
	Hash      string
	CreatedAt time.Time
	ExpiresAt *time.Time
	RevokedAt *time.Time
	Narrowing
	// SSO says that it came of a sign-in at the provider, so its role follows the user's groups.
	SSO bool
	// SelfMade says that its user got it without an admin, as they can many more.
	SelfMade bool
	// Label says what it is for.
	Label string
	// CreatedBy is the user who made it, or else Operator or Provider.
	CreatedBy string
	// Parent is the id of the token that its user made it with, if it is to end with that one.
	Parent string
	// LastUsedAt is right to about a minute; nil if no use is known.
	LastUsedAt *time.Time
}

// TokenRequest says what a new token is to be.
type TokenRequest struct {
	User string
	Role Role
	// ExpiresAt is nil for a token that never expires.
	ExpiresAt *time.Time
	ReadOnly  bool
	// Collection names the one collection that the token reaches; empty for all.
	Collection string
	Label      string
}

// Inherit makes a token end no later than the one that it was made with, and follow the same sign-in.
func (t *Token) Inherit(parent *Token) {
	t.Parent = parent.ID
	t.SSO = parent.SSO
	if parent.ExpiresAt != nil && (t.ExpiresAt == nil || t.ExpiresAt.After(*parent.ExpiresAt)) {
		t.ExpiresAt = parent.ExpiresAt
	}
}

// RisesWithUser reports whether the token gets a higher role when its user does.
// One that was narrowed, or that a signed-in person made for a purpose, keeps its role.
func (t *Token) RisesWithUser() bool {
	madeAfterSignIn := t.SSO && t.CreatedBy == t.User
	return !t.Narrowed() && !madeAfterSignIn
}

// Narrowing takes rights from a token, for an agent or a pipeline. The zero value takes none.
type Narrowing struct {
	ReadOnly bool
	// Only is the key of the one collection that the token reaches. It still reads the commons.
	Only string
}

// Narrowed reports whether any right is taken.
func (n Narrowing) Narrowed() bool { return n != Narrowing{} }

// OnlyCollection is the name of the one collection; empty if the token reaches all.
func (n Narrowing) OnlyCollection() string {
	name, _, _ := strings.Cut(n.Only, ".")
	return name
}

// Validate reports why nobody can have the role.
func (r Role) Validate() error {
	if !slices.Contains(roles, r) {
		return Errorf(Invalid, "the role %s is not reader, editor or admin", Quote(string(r)))
	}
	return nil
}

// ValidateUser reports why nobody can have a name.
func ValidateUser(name string) error {
	switch {
	case len(name) > MaxNameLength || !userName().MatchString(name):
		return Errorf(Invalid, "the user name %s must be letters and digits, with . _ @ + ' - after the first",
			Quote(name))
	case Slug(name) == SeedAuthor:
		return Errorf(Invalid, "the user name %q is reserved for the built-ins", name)
	}
	return nil
}

// Validate reports why the token cannot be made.
func (t *Token) Validate() error {
	if err := ValidateUser(t.User); err != nil {
		return err
	}
	if err := t.Role.Validate(); err != nil {
		return err
	}
	switch {
	case !isLine(t.Label) || utf8.RuneCountInString(t.Label) > MaxLabelLength:
		return Errorf(Invalid, "a token's label is one line of at most %d characters", MaxLabelLength)
	case t.ExpiresAt != nil && !t.ExpiresAt.After(t.CreatedAt):
		return Errorf(Invalid, "the expiry %s is in the past", t.ExpiresAt.Format(time.RFC3339))
	case t.ExpiresAt != nil && t.ExpiresAt.Year() > lastYear:
		return Errorf(Invalid, "the expiry is past the year %d; leave it out for a token that never expires", lastYear)
	}
	return nil
}

// Check reports why the token is not good at the given time.
func (t *Token) Check(now time.Time) error {
	if t.Live(now) {
		return nil
	}
	ended := "has expired"
	if t.RevokedAt != nil {
		ended = "was revoked"
	}
	if t.SSO {
		return RemedyLogIn.Errorf(Unauthenticated, "the token %s; sign in again", ended)
	}
	return Errorf(Unauthenticated, "the token %s; ask an admin for a new one", ended)
}

// Live reports whether the token is good at the given time.
func (t *Token) Live(now time.Time) bool {
	return t.RevokedAt == nil && (t.ExpiresAt == nil || now.Before(*t.ExpiresAt))
}

// Operator is the actor of a change made directly in the database. No user can have this name.
const Operator = "(operator)"

// Provider is the actor of a change that a sign-in makes.
const Provider = "(sign-in)"

// HashSecret is how a secret is stored. It needs no salt or stretching: a secret is 128 random bits.
func HashSecret(secret string) string { return Digest([]byte(secret)) }
