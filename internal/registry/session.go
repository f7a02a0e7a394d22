package registry

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/store"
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
		if r.state.Load().Token(c.hash) == nil && r.unknownTokens.Allow() {
			_ = r.advanceBriefly() // another process may have just made it; if this fails, it stays unknown
		}
	}
	var err error
	if c.Caller, err = r.identify(c.hash, r.state.Load()); err != nil {
		return nil, err
	}
	return c.Renew()
}

func (r *Registry) identify(hash string, now *state) (Caller, error) {
	switch token := now.Token(hash); {
	case token != nil:
		return Caller{User: token.User, Role: token.Role, TokenID: token.ID}, token.Check(time.Now())
	case hash != "":
		return Caller{}, errUnknownToken
	case r.options.LocalUser && len(now.Tokens()) == 0:
		return Caller{User: skill.LocalUser, Role: skill.Admin}, nil
	case r.options.PublicRead:
		return Caller{}, nil
	}
	return Caller{}, errNoToken
}

// Renew starts a session on the newest snapshot, if the credential is still good.
func (c *Credential) Renew() (*Session, error) {
	now := c.registry.state.Load()
	if err := c.check(now); err != nil {
		return nil, err
	}
	s := &Session{Credential: c}
	s.state.Store(now)
	return s, nil
}

// check fails unless the credential still means the same caller.
func (c *Credential) check(now *state) error {
	caller, err := c.registry.identify(c.hash, now)
	if err == nil && caller != c.Caller {
		return errNoToken
	}
	return err
}

// View is what the caller sees.
func (s *Session) View() *catalog.View { return s.state.Load().View(s.User) }

// Serial identifies the session's snapshot within this process. A later snapshot has a greater one.
func (s *Session) Serial() uint64 { return s.state.Load().serial }

// Outdated is closed once a newer snapshot has replaced the session's.
func (s *Session) Outdated() <-chan struct{} { return s.state.Load().replaced }

// Position is the place in the change log of the session's last write; 0 if it made none.
func (s *Session) Position() int64 { return s.position.Load() }

// write runs fn as one transaction, for a caller with at least the needed role, and returns once reads see it.
func (s *Session) write(ctx context.Context, needed skill.Role, fn func(publisher) error) error {
	if err := s.require(needed); err != nil {
		return err
	}
	r := s.registry
	if err := r.checkDatabase(); err != nil { // fail now, not after a wait in the queue of writers
		return err
	}
	mark, err := r.store.Write(ctx, s.User, func(tx *store.Tx) error {
		if err := s.confirm(tx); err != nil {
			return err
		}
		return fn(publisher{tx, &r.options.Seeds})
	})
	if skill.Is(err, skill.Conflict) { // the caller will fetch again, and must see the write that won on another replica
		_ = r.advanceBriefly()
	}
	if err != nil {
		return err
	}
	s.position.Store(mark.Position)
	if r.state.Load().Mark() != mark {
		if err := r.advance(r.background); err != nil {
			return &skill.Error{Code: skill.Unavailable, Message: "the write was saved, but the database failed before it could be read back", Cause: err}
		}
	}
	s.state.Store(r.state.Load())
	return nil
}

// confirm checks the caller's right again in the database, where another replica may have just ended it.
func (s *Session) confirm(tx *store.Tx) error {
	if s.TokenID == "" {
		closed, err := tx.HasTokens()
		if err == nil && closed {
			return errNoToken
		}
		return err
	}
	token, err := tx.Token(s.TokenID)
	switch {
	case err != nil:
		return err
	case token == nil:
		return errUnknownToken
	}
	return token.Check(tx.Now())
}
