package registry

import (
	"cmp"
	"context"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// MaxRevisions is the most revisions in one page of history: each holds a whole SKILL.md.
const MaxRevisions = 50

// History is a page of a skill's revisions, newest first.
type History struct {
	*skill.Skill
	Revisions []skill.Revision
	// Newest is nil for a deleted skill.
	Newest *catalog.Entry
}

// History returns revisions below the number before (0 for the newest) of a live, archived or deleted skill.
// Only reviewers get the content of one that was recalled.
func (s *Session) History(ctx context.Context, ref string, first, before int) (*History, error) {
	if err := catalog.CheckCount(first, MaxRevisions); err != nil {
		return nil, err
	}
	return replica.Read(ctx, s.Session, func(db *store.Reader) (*History, error) {
		sk, err := s.locate(db, ref)
		if err != nil {
			return nil, err
		}
		revisions, err := db.Revisions(sk, cmp.Or(before, sk.Number+1)-1, first)
		for i := range revisions {
			s.screen(sk, &revisions[i])
		}
		return &History{Skill: sk, Revisions: revisions, Newest: s.View().Newest(sk.ID)}, err
	})
}

// Changes returns entries of the change log before a position (0 for the newest), newest first.
func (s *Session) Changes(ctx context.Context, first int, before int64) ([]skill.Change, error) {
	if err := s.Require(skill.Admin); err != nil {
		return nil, err
	}
	if err := catalog.CheckCount(first, skill.MaxPage); err != nil || first == 0 {
		return nil, err
	}
	return replica.Read(ctx, s.Session, func(db *store.Reader) ([]skill.Change, error) {
		return db.Changes(s.User, before, first)
	})
}

// ChangesSince says how the list that a model sees has changed since a mark.
// It is nil if the log cannot tell, or not briefly.
func (s *Session) ChangesSince(ctx context.Context, mark string) (*catalog.ListChange, error) {
	since, err := skill.ParseMark(mark)
	if err != nil {
		return nil, err
	}
	const maxEntries = 2 * skill.MaxPage
	view := s.View()
	return replica.Read(ctx, s.Session, func(db *store.Reader) (*catalog.ListChange, error) {
		log, ok, err := db.ChangesBetween(view.Watched(), since, view.Mark().Position, maxEntries)
		if !ok {
			return nil, err
		}
		return view.Replay(log), err
	})
}
