package registry

import (
	"context"
	"errors"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// write runs fn as one transaction, for a caller with at least the needed role, and returns once reads see it.
// fn runs again, from the start, if it publishes a content that first has to be analyzed.
func (s *Session) write(ctx context.Context, needed skill.Role, fn func(publisher) error) error {
	return s.writing(needed, func() error { return s.commit(ctx, analyses{}, fn) })
}

// writing runs fn in the caller's turn to write, if they have at least the needed role.
func (s *Session) writing(needed skill.Role, fn func() error) error {
	if err := s.require(needed); err != nil {
		return err
	}
	if s.ReadOnly {
		return s.requireWhole()
	}
	if err := s.registry.checkDatabase(); err != nil { // fail now, not after a wait in the queue of writers
		return err
	}
	return s.Meter.In(budget.Writing, fn)
}

// commit is write for a caller whose turn it is.
func (s *Session) commit(ctx context.Context, known analyses, fn func(publisher) error) error {
	r := s.registry
	mark, err := r.store.Write(ctx, s.User, func(tx *store.Tx) error {
		defer s.Meter.ChargeSince(time.Now())
		if err := s.confirm(tx); err != nil {
			return err
		}
		return fn(r.publisher(ctx, tx, known))
	})
	if lacking, ok := errors.AsType[notAnalyzed](err); ok {
		began := time.Now()
		known.add(lacking.id, lacking.content)
		s.Meter.ChargeSince(began)
		return s.commit(ctx, known, fn)
	}
	if skill.Is(err, skill.Conflict) { // the caller will fetch again, and must see the write that won on another replica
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

// writeAccounts is write for tokens and users. It goes ahead of writes of content, and waits for no snapshot.
func (s *Session) writeAccounts(ctx context.Context, fn func(*store.Tx) error) error {
	r := s.registry
	if err := s.require(skill.Reader); err != nil {
		return err
	}
	if err := r.checkDatabase(); err != nil {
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
	return &skill.Error{Code: skill.Unavailable, Message: "the write was saved, but the database failed before it could be read back", Cause: cause}
}

// confirm checks the caller's right again in the database, where another replica may have just ended it.
func (s *Session) confirm(tx *store.Tx) error {
	if s.TokenID == "" {
		closed, err := tx.Accounts.HasTokens()
		if err == nil && closed {
			return errNoToken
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
