package registry

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Saved is a skill as a write left it, and the list's version after the write.
type Saved struct {
	Skill   *catalog.Entry
	Version string
	// Dependents are the live skills that refer to it by a name that the write took away.
	Dependents []*catalog.Entry
}

// CreateSkill adds a skill.
func (s *Session) CreateSkill(ctx context.Context, target Target, content skill.Content) (*Saved, error) {
	sk := &skill.Skill{}
	err := s.write(ctx, skill.Reader, func(tx publisher) (err error) {
		if sk.Location, err = s.destination(&tx.Reader, target); err != nil {
			return err
		}
		return tx.publish(sk, sk.With(content), skill.Created, nil)
	})
	if err != nil {
		return nil, err
	}
	return s.saved(sk, nil), nil
}

// UpdateSkill applies edit to a skill's content. With expectedRevision, it fails if someone else saved first.
func (s *Session) UpdateSkill(ctx context.Context, id string, expectedRevision *int, edit func(*skill.Content)) (*Saved, error) {
	return s.change(ctx, id, skill.Updated, func(_ publisher, sk *skill.Skill) error {
		if err := checkRevision(sk, expectedRevision); err != nil {
			return err
		}
		edit(&sk.Content)
		return nil
	})
}

// EditSkill replaces a skill's SKILL.md, and keeps its files.
func (s *Session) EditSkill(ctx context.Context, id string, expectedRevision *int, markdown string) (*Saved, error) {
	edit := s.parseEdit(id, markdown)
	return s.change(ctx, id, skill.Updated, func(_ publisher, sk *skill.Skill) error {
		if err := checkRevision(sk, expectedRevision); err != nil {
			return err
		}
		content, err := edit.over(&sk.Content)
		if err == nil {
			sk.Content = *content
		}
		return err
	})
}

// ArchiveSkill takes a skill out of lists and matches, and frees its name.
func (s *Session) ArchiveSkill(ctx context.Context, id string) (*Saved, error) {
	return s.change(ctx, id, skill.Archived, func(_ publisher, sk *skill.Skill) error {
		return nil
	})
}

// PruneSkill archives a skill that has left its source.
func (s *Session) PruneSkill(ctx context.Context, id string) (*Saved, error) {
	return s.change(ctx, id, skill.Pruned, func(_ publisher, sk *skill.Skill) error {
		return nil
	})
}

// MoveSkill puts a shared skill in another collection, with its id and its history. The caller must be able to write both.
func (s *Session) MoveSkill(ctx context.Context, id, collection string) (*Saved, error) {
	return s.change(ctx, id, skill.Moved, func(tx publisher, sk *skill.Skill) (err error) {
		if sk.Owner != "" {
			return skill.Errorf(skill.Invalid, "%q is private, and a move would show all its history; `skillgraph promote --collection` shares its newest text", sk.Name)
		}
		sk.Location, err = s.destination(&tx.Reader, Target{Collection: collection})
		narrowSource(sk)
		return err
	})
}

// UnarchiveSkill brings an archived skill back.
func (s *Session) UnarchiveSkill(ctx context.Context, id string) (*Saved, error) {
	return s.change(ctx, id, skill.Unarchived, func(_ publisher, sk *skill.Skill) error {
		return nil
	})
}

// DeleteSkill removes a skill. Its history stays, and RestoreSkill can bring it back.
func (s *Session) DeleteSkill(ctx context.Context, id string, expectedRevision *int) (*Saved, error) {
	return s.change(ctx, id, skill.Deleted, func(_ publisher, sk *skill.Skill) error {
		return checkRevision(sk, expectedRevision)
	})
}

// change loads a skill that the caller may write, and saves what mutate makes of it.
func (s *Session) change(ctx context.Context, id string, action skill.Action, mutate func(publisher, *skill.Skill) error) (*Saved, error) {
	return s.changeWithFiles(ctx, id, action, nil, mutate)
}

// changeWithFiles is change, given the bytes of the files that mutate adds.
func (s *Session) changeWithFiles(ctx context.Context, id string, action skill.Action, blobs map[string][]byte, mutate func(publisher, *skill.Skill) error) (*Saved, error) {
	var sk *skill.Skill
	var former skill.Skill
	err := s.write(ctx, skill.Reader, func(tx publisher) (err error) {
		if sk, err = s.load(&tx.Reader, id, skill.StateDeleted.Allows(action)); err != nil {
			return err
		}
		if err := s.authorize(&tx.Reader, sk.Location); err != nil {
			return err
		}
		if err := tx.checkDirect(sk.Location); err != nil { // before any lesser refusal
			return err
		}
		next := *sk
		former, next.State = *sk, sk.Following(action)
		if err := mutate(tx, &next); err != nil {
			return err
		}
		return tx.publish(sk, next, action, blobs)
	})
	if err != nil {
		return nil, err
	}
	return s.saved(sk, &former), nil
}

// saved reports on a write. former is the skill as it was; nil for a new one.
func (s *Session) saved(sk, former *skill.Skill) *Saved {
	view := s.View()
	saved := &Saved{Skill: view.Resolve(sk), Version: view.Version()}
	if former != nil {
		saved.Dependents = view.Dependents(former.Location, former.Slug())
	}
	return saved
}

func checkRevision(sk *skill.Skill, expected *int) error {
	if expected != nil && *expected != sk.Number {
		return skill.Errorf(skill.Conflict, "skill %q is at revision %d, saved by %s, and not at %d; fetch it again and reapply your change",
			sk.Name, sk.Number, sk.Author, *expected)
	}
	return nil
}
