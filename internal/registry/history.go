package registry

import (
	"cmp"
	"context"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/store"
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
		if err != nil || first == 0 {
			return &History{Skill: sk}, err
		}
		revisions, err := db.Revisions(sk, cmp.Or(before, sk.Number+1)-1, first)
		return &History{Skill: sk, Revisions: revisions}, err
	})
}

// RestoreSkill saves an earlier revision, files included, as the newest, with today's rules.
// The skill is live afterwards, even if it was deleted.
func (s *Session) RestoreSkill(ctx context.Context, id string, revision int, expectedRevision *int) (*Saved, error) {
	return s.change(ctx, id, skill.Restored, func(tx publisher, sk *skill.Skill) error {
		earlier, err := revisionOf(&tx.Reader, sk, revision)
		if err != nil {
			return err
		}
		if err := checkRevision(sk, expectedRevision); err != nil {
			return err
		}
		sk.Content, sk.Archived, sk.Deleted = earlier.Content, false, false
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
		sk.Content, sk.Archived, sk.Deleted = *shipped, false, false
		return tx.SaveSeed(seedKey(skill.KindSkill, sk.Seed), store.Seed{Generation: tx.seeds.Generation, Fingerprint: shipped.Identify().Fingerprint()})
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

// readFor reads the database for a caller, who is not kept waiting on one that is down.
func readFor[T any](ctx context.Context, s *Session, fn func(*store.Reader) (T, error)) (none T, _ error) {
	if err := s.registry.checkDatabase(); err != nil {
		return none, err
	}
	return read(ctx, s.registry.store, fn)
}
