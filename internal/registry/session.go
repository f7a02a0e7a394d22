package registry

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/skillgraph/skillgraph/internal/budget"
	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Caller is who a session acts for. The zero value is an anonymous reader of the commons.
type Caller struct {
	User string
	Role skill.Role
	// TokenID is empty for the local user and for anonymous callers.
	TokenID string
}

// MayWrite reports whether the caller may change skills in a layer.
func (c Caller) MayWrite(layer skill.Layer) bool { return c.Role.Includes(writerOf(layer)) }

func writerOf(layer skill.Layer) skill.Role {
	if layer == skill.Private {
		return skill.Reader
	}
	return skill.Editor
}

// require fails unless the caller has at least the needed role.
func (c Caller) require(needed skill.Role) error {
	switch {
	case c.Role.Includes(needed):
		return nil
	case c.User == "":
		return errNoToken
	}
	return skill.Errorf(skill.Forbidden, "this needs the %s role, and %s has the %s role",
		strings.ToLower(string(needed)), c.User, strings.ToLower(string(c.Role)))
}

// owner is the owner of the caller's skills in a layer.
func (c Caller) owner(layer skill.Layer) string {
	if layer == skill.Private {
		return c.User
	}
	return ""
}

var (
	errNoToken      = skill.Errorf(skill.Unauthenticated, "this needs a token; run `skillgraph login`, or send it as a bearer token")
	errUnknownToken = skill.Errorf(skill.Unauthenticated, "this server does not know the token; check it, or run `skillgraph login` again")
)

// Credential is a caller's proof of who they are. It holds no snapshot, so a connection may keep it.
type Credential struct {
	Caller
	registry *Registry
	// hash is that of the caller's token; empty without one.
	hash string
}

// Session is one caller's access for one request. Its reads all see the same snapshot, until it writes.
type Session struct {
	*Credential
	// Meter is what the request is charged to; nil if to nobody. The transport sets it, and closes it.
	Meter *budget.Meter
	// NoHints leaves near names out of errors that nobody will read.
	NoHints bool

	state    atomic.Pointer[state]
	position atomic.Int64
	// signals gathers what the session's matches went by.
	signals atomic.Uint32
}

// Authenticate starts a session for the holder of a token; secret is empty for a caller without one.
func (r *Registry) Authenticate(secret string) (*Session, error) {
	c := &Credential{registry: r}
	if secret != "" {
		c.hash = hashSecret(secret)
		if r.tokens.Load().token(c.hash) == nil && r.unknownTokens.Allow() {
			_ = r.unlessDown(r.refreshTokens) // another process may have just made it; if this fails, it stays unknown
		}
	}
	var err error
	if c.Caller, err = r.identify(c.hash); err != nil {
		return nil, err
	}
	return c.Renew()
}

func (r *Registry) identify(hash string) (Caller, error) {
	tokens := r.tokens.Load()
	switch token := tokens.token(hash); {
	case token != nil:
		return Caller{User: token.User, Role: token.Role, TokenID: token.ID}, token.Check(time.Now())
	case hash != "":
		return Caller{}, errUnknownToken
	case r.options.LocalUser && tokens.byHash.Len() == 0:
		return Caller{User: skill.LocalUser, Role: skill.Admin}, nil
	case r.options.PublicRead:
		return Caller{}, nil
	}
	return Caller{}, errNoToken
}

// Renew starts a session on the newest snapshot, if the credential is still good.
func (c *Credential) Renew() (*Session, error) {
	now := c.registry.state.Load()
	if err := c.check(); err != nil {
		return nil, err
	}
	s := &Session{Credential: c}
	s.state.Store(now)
	return s, nil
}

// check fails unless the credential still means the same caller.
func (c *Credential) check() error {
	caller, err := c.registry.identify(c.hash)
	if err == nil && caller != c.Caller {
		return errNoToken
	}
	return err
}

// View is what the caller sees.
func (s *Session) View() *catalog.View {
	view := s.state.Load().View(s.User)
	if s.NoHints {
		return view.WithoutHints()
	}
	return view
}

// Serial identifies the session's snapshot within this process. A later snapshot has a greater one.
func (s *Session) Serial() uint64 { return s.state.Load().serial }

// Outdated is closed once a newer snapshot has replaced the session's.
func (s *Session) Outdated() <-chan struct{} { return s.state.Load().replaced }

// Position is the place in the change log of the session's last write; 0 if it made none.
func (s *Session) Position() int64 { return s.position.Load() }
