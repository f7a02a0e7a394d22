package registry

import (
	"cmp"
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// MaxRevisions is the most revisions in one page of history: each holds a whole SKILL.md.
const MaxRevisions = 50

// History is a page of a skill's revisions, newest first.
type History struct {
	*skill.Skill
	Revisions []skill.Revision
}

// History returns revisions below the number before (0 for the newest) of a live, archived or deleted skill.
func (s *Session) History(ctx context.Context, ref string, first, before int) (*History, error) {
	if err := catalog.CheckCount(first, MaxRevisions); err != nil {
		return nil, err
	}
	return readFor(ctx, s, func(db *store.Reader) (*History, error) {
		sk, err := s.locate(db, ref)
		if err != nil {
			return nil, err
		}
		revisions, err := db.Revisions(sk, cmp.Or(before, sk.Number+1)-1, first)
		return &History{Skill: sk, Revisions: revisions}, err
	})
}

// RestoreSkill saves an earlier revision, files included, as the newest, with today's rules.
// The skill is live afterwards, even if it was deleted.
func (s *Session) RestoreSkill(ctx context.Context, id string, revision int, expectedRevision *int) (*Saved, error) {
	return s.change(ctx, id, skill.Restored, func(tx publisher, sk *skill.Skill) error {
		earlier, err := tx.Revision(sk, revision)
		if err != nil {
			return err
		}
		if err := checkRevision(sk, expectedRevision); err != nil {
			return err
		}
		sk.Content = earlier.Content
		return nil
	})
}

// ResetSkill brings back the shipped text of a built-in, and makes it live.
func (s *Session) ResetSkill(ctx context.Context, id string) (*Saved, error) {
	return s.change(ctx, id, skill.Reset, func(tx publisher, sk *skill.Skill) error {
		shipped := tx.shipped(sk.Seed)
		if shipped == nil {
			return skill.Errorf(skill.Invalid, "%q is not a built-in, so it has no shipped text; restore a revision instead", sk.Name)
		}
		sk.Content = *shipped
		return tx.Definitions.SaveSeed(seedKey(skill.KindSkill, sk.Seed), store.Seed{Generation: tx.seeds.Generation, Fingerprint: shipped.Identify().Fingerprint()})
	})
}

// Changes returns entries of the change log before a position (0 for the newest), newest first.
func (s *Session) Changes(ctx context.Context, first int, before int64) ([]skill.Change, error) {
	if err := s.require(skill.Admin); err != nil {
		return nil, err
	}
	if err := catalog.CheckCount(first, skill.MaxPage); err != nil || first == 0 {
		return nil, err
	}
	return readFor(ctx, s, func(db *store.Reader) ([]skill.Change, error) { return db.Changes(s.User, before, first) })
}

// ChangesSince says how the list that a model sees has changed since a mark. It is nil if the log cannot tell, or not briefly.
func (s *Session) ChangesSince(ctx context.Context, mark string) (*catalog.ListChange, error) {
	since, err := skill.ParseMark(mark)
	if err != nil {
		return nil, err
	}
	const mostEntries = 2 * skill.MaxPage
	view := s.View()
	return readFor(ctx, s, func(db *store.Reader) (*catalog.ListChange, error) {
		log, ok, err := db.ChangesBetween(view.Watched(), since, view.Mark().Position, mostEntries)
		if !ok {
			return nil, err
		}
		return view.Replay(log), err
	})
}

// readFor reads the database for a caller, who is not kept waiting on one that is down, nor charged for one that hangs.
func readFor[T any](ctx context.Context, s *Session, fn func(*store.Reader) (T, error)) (value T, err error) {
	if err := s.registry.checkDatabase(); err != nil {
		return value, err
	}
	metered := func(db *store.Reader) (T, error) {
		db.Meter(s.holdLoaded)
		return fn(db)
	}
	err = s.Meter.In(budget.Database, func() error {
		began := time.Now()
		if value, err = read(ctx, s.registry.store, metered); !skill.Is(err, skill.Unavailable) || ctx.Err() != nil {
			s.Meter.ChargeSince(began)
		}
		return err
	})
	return value, err
}

// holdLoaded counts the memory of what is read from the database. It counts by half, since what is sent of it counts again.
func (s *Session) holdLoaded(bytes int) error { return s.Meter.Grow(bytes / 2) }
