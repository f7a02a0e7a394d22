package replica

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Writing runs fn in the caller's slot for writes, if they have at least the needed role. fn may Commit.
func (s *Session) Writing(needed skill.Role, fn func() error) error {
	if err := s.Require(needed); err != nil {
		return err
	}
	if s.ReadOnly {
		return s.RequireWhole()
	}
	if err := s.replica.CheckDatabase(); err != nil { // fail now, not after a wait in the queue of writers
		return err
	}
	return s.Meter.In(budget.Writing, fn)
}

// Commit runs fn as one transaction, and returns once reads see it.
func (s *Session) Commit(ctx context.Context, fn func(*store.Tx) error) error {
	r := s.replica
	mark, err := r.store.Write(ctx, s.User, func(tx *store.Tx) error {
		defer s.Meter.ChargeSince(time.Now())
		if err := s.confirm(tx); err != nil {
			return err
		}
		return fn(tx)
	})
	// The caller will fetch again, and must see the write that won on another replica.
	if skill.Is(err, skill.Conflict) {
		_ = r.unlessDown(r.advance)
	}
	if err != nil {
		return err
	}
	s.position.Store(mark.Position)
	if r.state.Load().Mark() != mark {
		if err := r.advanceFor(r.background, s.Meter); err != nil {
			return errUnread(err)
		}
	}
	s.state.Store(r.state.Load())
	s.scoped = nil
	return nil
}

// WriteAccounts is a write of tokens and users. It goes ahead of writes of content, and waits for no snapshot.
func (s *Session) WriteAccounts(ctx context.Context, fn func(*store.Tx) error) error {
	r := s.replica
	if err := s.Require(skill.Reader); err != nil {
		return err
	}
	if err := r.CheckDatabase(); err != nil {
		return err
	}
	return s.Meter.In(budget.Database, func() error {
		mark, err := r.store.WriteUrgently(ctx, s.User, func(tx *store.Tx) error {
			if err := s.confirm(tx); err != nil {
				return err
			}
			return fn(tx)
		})
		if err != nil {
			return err
		}
		s.position.Store(mark.Position)
		if err := r.refreshTokens(r.background); err != nil {
			return errUnread(err)
		}
		return nil
	})
}

func errUnread(cause error) error {
	return &skill.Error{
		Code: skill.Unavailable, Message: "the write was saved, but the database failed before it could be read back",
		Cause: cause,
	}
}

// confirm checks the caller's right again in the database, where another replica may have just ended it.
func (s *Session) confirm(tx *store.Tx) error {
	if s.TokenID == "" {
		closed, err := tx.Accounts.HasTokens()
		if err == nil && closed {
			return access.ErrNoToken
		}
		return err
	}
	token, err := tx.Accounts.Token(s.TokenID)
	switch {
	case err != nil:
		return err
	case token == nil:
		return errUnknownToken
	case token.Role != s.Role:
		return errNewRole
	}
	return token.Check(tx.Now())
}

// WriteAs is a write for which no session answers, such as a sign-in. It returns once reads see it.
func (r *Replica) WriteAs(ctx context.Context, actor string, fn func(*store.Tx) error) error {
	if err := r.CheckDatabase(); err != nil {
		return err
	}
	mark, err := r.store.Write(ctx, actor, fn)
	if err != nil || mark == r.state.Load().Mark() {
		return err
	}
	return r.advance(ctx)
}
