package replica

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	errUnknownToken = skill.RemedyLogIn.Errorf(skill.Unauthenticated, "this server does not know the token; check it")
	errNewRole      = skill.Errorf(skill.Unavailable, "your role has just changed; try again")
)

// Credential is a caller's proof of who they are. It holds no snapshot, so a connection may keep it.
type Credential struct {
	access.Caller
	replica *Replica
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
	// Uncacheable says that the request has read something that can change while its view does not.
	Uncacheable bool

	state atomic.Pointer[state]
	// scoped is the view of the scope in use; nil for the default one.
	scoped   *catalog.View
	scope    *skill.Scope
	position atomic.Int64
}

// Authenticate starts a session for the holder of a token; secret is empty for a caller without one.
func (r *Replica) Authenticate(secret string) (*Session, error) {
	c := &Credential{replica: r}
	if secret != "" {
		c.hash = skill.HashSecret(secret)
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

func (r *Replica) identify(hash string) (access.Caller, error) {
	tokens := r.tokens.Load()
	switch token := tokens.token(hash); {
	case token != nil:
		now := time.Now()
		if err := token.Check(now); err != nil {
			return access.Caller{}, err
		}
		r.tokenUses.note(token, now)
		return access.Caller{
			User: token.User, Role: token.Role, TokenID: token.ID, SelfMade: token.SelfMade, Narrowing: token.Narrowing,
		}, nil
	case hash != "":
		return access.Caller{}, errUnknownToken
	case r.options.LocalUser && tokens.byHash.Len() == 0:
		return access.Caller{User: skill.LocalUser, Role: skill.Admin}, nil
	case r.options.PublicRead:
		return access.Caller{}, nil
	}
	return access.Caller{}, access.ErrNoToken
}

// Renew starts a session on the newest snapshot, if the credential is still good.
func (c *Credential) Renew() (*Session, error) {
	now := c.replica.state.Load()
	if err := c.Check(); err != nil {
		return nil, err
	}
	s := &Session{Credential: c}
	s.state.Store(now)
	return s, nil
}

// Check fails unless the credential still means the same caller.
func (c *Credential) Check() error {
	caller, err := c.replica.identify(c.hash)
	switch {
	case err != nil || caller == c.Caller:
		return err
	case c.hash != "":
		return errNewRole
	}
	return access.ErrNoToken
}

// Replica is the one that the credential is good for.
func (c *Credential) Replica() *Replica { return c.replica }

// Recheck returns a channel that closes when the credential may have ended.
func (c *Credential) Recheck() <-chan struct{} { return c.replica.tokens.Load().recheck }

// View is what the caller sees, in the scope that is in use.
func (s *Session) View() *catalog.View {
	view := s.scoped
	if view == nil {
		view = s.Unscoped()
	}
	if s.NoHints {
		return view.WithoutHints()
	}
	return view
}

// Unscoped is what the caller sees without a scope. Callers who see the same have the same one.
func (s *Session) Unscoped() *catalog.View { return s.state.Load().View(s.Viewer()) }

// Use puts a scope, which may be nil, in use until the next call or the next write.
func (s *Session) Use(ctx context.Context, scope *skill.Scope) (err error) {
	s.scoped = nil
	if !scope.IsDefault() {
		s.scoped, err = s.In(ctx, scope)
		s.scope = scope
	}
	return err
}

// UseEverywhere is Use for all that the caller sees, in every collection.
func (s *Session) UseEverywhere() {
	s.scoped, s.scope = s.state.Load().Everywhere(s.Viewer()), nil
}

// Scope is the one in use, as the caller gave it; nil for the default one.
func (s *Session) Scope() *skill.Scope {
	if s.scoped == nil {
		return nil
	}
	return s.scope
}

// In returns what the caller sees in a scope.
func (s *Session) In(ctx context.Context, scope *skill.Scope) (*catalog.View, error) {
	return s.state.Load().Scoped(s.Viewer(), scope, func(pins []skill.Pin) ([]skill.Skill, error) {
		if err := s.Meter.Check(); err != nil {
			return nil, err
		}
		return Read(ctx, s, func(db *store.Reader) ([]skill.Skill, error) { return db.Pinned(s.Viewer(), pins) })
	})
}

// Serial identifies the session's snapshot within this process. A later snapshot has a greater one.
func (s *Session) Serial() uint64 { return s.state.Load().serial }

// Outdated is closed once a newer snapshot has replaced the session's.
func (s *Session) Outdated() <-chan struct{} { return s.state.Load().replaced }

// Position is the place in the change log of the session's last write; 0 if it made none.
func (s *Session) Position() int64 { return s.position.Load() }
