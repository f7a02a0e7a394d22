package registry

import (
	"context"
	"sync/atomic"

	"github.com/skillgraph/skillgraph/internal/server/account"
	"github.com/skillgraph/skillgraph/internal/server/audit"
	"github.com/skillgraph/skillgraph/internal/server/proposal"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/report"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Session is one caller's access for one request. Only Authenticate makes one, so no transport can skip the check.
type Session struct {
	*replica.Session
	registry *Registry
	trail    audit.Trail
	// signals gathers what the session's matches went by.
	signals    atomic.Uint32
	popularity *skill.Popularity
	shown      Shown
}

// Authenticate starts a session for the holder of a token; secret is empty for a caller without one.
func (r *Registry) Authenticate(secret string) (*Session, error) {
	return r.session(r.replica.Authenticate(secret))
}

func (r *Registry) session(s *replica.Session, err error) (*Session, error) {
	if err != nil {
		return nil, err
	}
	return &Session{Session: s, registry: r, trail: r.audit.For(s)}, nil
}

// Credential is what a connection keeps between its requests. It holds no snapshot.
type Credential struct {
	*replica.Credential
	registry *Registry
}

// Keep returns the session's credential.
func (s *Session) Keep() Credential { return Credential{s.Credential, s.registry} }

// Renew starts a session on the newest snapshot, if the credential is still good.
func (c Credential) Renew() (*Session, error) { return c.registry.session(c.Credential.Renew()) }

// Renew is Credential.Renew.
func (s *Session) Renew() (*Session, error) { return s.Keep().Renew() }

// Accounts is the tokens, users and webhooks that the caller may manage.
func (s *Session) Accounts() account.Accounts {
	return account.For(s.Session, s.registry.options.Issuer)
}

// Proposals is those that the caller has made or may review.
func (s *Session) Proposals() proposal.Queue {
	return proposal.For(s.Session, s.registry.publish, &s.trail)
}

// Usage counts the caller's uses, and reports to them.
func (s *Session) Usage() usage.Counter { return s.registry.usage.For(s.Session) }

// Reports takes the caller's reports of what fails, and shows them those of the skills that they maintain.
func (s *Session) Reports() report.Reports { return report.For(s.Session) }

// Audit records what the caller is delivered. Whatever hands out a skill's text tells it; Files and Diff do that
// themselves.
func (s *Session) Audit() *audit.Trail { return &s.trail }

// Collections changes collections and their members.
func (s *Session) Collections() Collections { return Collections{s} }

// Definitions changes tools, rules and schemas.
func (s *Session) Definitions() Definitions { return Definitions{s} }

func (s *Session) write(ctx context.Context, needed skill.Role, fn func(publish.Tx) error) error {
	return s.registry.publish.Write(ctx, s.Session, needed, func(tx publish.Tx) error {
		if err := s.checkShown(&tx.Reader); err != nil {
			return err
		}
		return fn(tx)
	})
}
