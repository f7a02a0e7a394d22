package registry

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
	"github.com/skillgraph/skillgraph/internal/store"
)

// Saved is a skill as a write left it, and the list's version after the write.
type Saved struct {
	Skill   *catalog.Entry
	Version string
	// Dependents are the live skills that refer to it by a name that the write took away.
	Dependents []*catalog.Entry
}

// CreateSkill adds a skill to a layer.
func (s *Session) CreateSkill(ctx context.Context, layer skill.Layer, content skill.Content) (*Saved, error) {
	sk := &skill.Skill{Owner: s.owner(layer)}
	err := s.write(ctx, writerOf(layer), func(tx publisher) error { return tx.publish(sk, sk.With(content), skill.Created, nil) })
	if err != nil {
		return nil, err
	}
	return s.saved(sk, ""), nil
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
	name := ""
	if e, err := s.View().ByID(id); err == nil {
		name = e.Name
	}
	document, invalid := skillmd.Parse([]byte(markdown), name) // before the write, since it may be slow
	return s.change(ctx, id, skill.Updated, func(_ publisher, sk *skill.Skill) error {
		if err := checkRevision(sk, expectedRevision); err != nil {
			return err
		}
		if sk.Name != name { // a text without a name keeps the skill's
			name = sk.Name
			document, invalid = skillmd.Parse([]byte(markdown), name)
		}
		if invalid != nil {
			return invalid
		}
		content := document.Content
		content.KeepFiles(&sk.Content)
		sk.Content = content
		return nil
	})
}

// ArchiveSkill takes a skill out of lists and matches, and frees its name.
func (s *Session) ArchiveSkill(ctx context.Context, id string) (*Saved, error) {
	return s.change(ctx, id, skill.Archived, func(_ publisher, sk *skill.Skill) error {
		sk.Archived = true
		return nil
	})
}

// UnarchiveSkill brings an archived skill back.
func (s *Session) UnarchiveSkill(ctx context.Context, id string) (*Saved, error) {
	return s.change(ctx, id, skill.Unarchived, func(_ publisher, sk *skill.Skill) error {
		sk.Archived = false
		return nil
	})
}

// DeleteSkill removes a skill. Its history stays, and RestoreSkill can bring it back.
func (s *Session) DeleteSkill(ctx context.Context, id string, expectedRevision *int) (*Saved, error) {
	return s.change(ctx, id, skill.Deleted, func(_ publisher, sk *skill.Skill) error {
		sk.Deleted = true
		return checkRevision(sk, expectedRevision)
	})
}

// PromoteSkill puts one of the caller's private skills in the commons and archives the private copy.
// A commons skill of the same name that differs is replaced only with force.
func (s *Session) PromoteSkill(ctx context.Context, id string, force bool) (*Saved, error) {
	var shared *skill.Skill
	err := s.write(ctx, skill.Editor, func(tx publisher) error {
		private, err := s.load(&tx.Reader, id, false)
		if err != nil {
			return err
		}
		if private.Owner == "" || private.Archived {
			return skill.Errorf(skill.Invalid, "skill %q is not a live private skill, so there is nothing to promote", private.Name)
		}
		if shared, err = promotionTarget(tx, private, force); err != nil {
			return err
		}
		if err := tx.publish(shared, shared.With(private.Content), skill.Promoted, nil); err != nil {
			return err
		}
		archived := *private
		archived.Archived = true
		return tx.publish(private, archived, skill.Promoted, nil)
	})
	if err != nil {
		return nil, err
	}
	return s.saved(shared, ""), nil
}

// promotionTarget returns the commons skill that a private one would replace, or a new one.
func promotionTarget(tx publisher, private *skill.Skill, force bool) (*skill.Skill, error) {
	shared, err := tx.Namesake("", private.Slug())
	switch {
	case err != nil:
		return nil, err
	case shared == nil || !shared.Live():
		return &skill.Skill{}, nil
	case !force && shared.ContentID != private.ContentID:
		return nil, skill.Errorf(skill.Conflict, "the commons already has a different %q (revision %d, by %s); --force replaces it, and its history stays",
			shared.Name, shared.Number, shared.Author)
	}
	return tx.Skill(shared.ID)
}

// change loads a skill that the caller may write, and saves what mutate makes of it.
func (s *Session) change(ctx context.Context, id string, action skill.Action, mutate func(publisher, *skill.Skill) error) (*Saved, error) {
	var sk *skill.Skill
	var formerSlug string
	err := s.write(ctx, skill.Reader, func(tx publisher) (err error) {
		if sk, err = s.load(&tx.Reader, id, action == skill.Restored || action == skill.Reset); err != nil {
			return err
		}
		if err := s.require(writerOf(sk.Layer())); err != nil {
			return err
		}
		next := *sk
		formerSlug = sk.Slug()
		if err := mutate(tx, &next); err != nil {
			return err
		}
		return tx.publish(sk, next, action, nil)
	})
	if err != nil {
		return nil, err
	}
	return s.saved(sk, formerSlug), nil
}

// load returns a skill that the caller may see. Someone else's private skill is as if it did not exist.
func (s *Session) load(db *store.Reader, id string, includeDeleted bool) (*skill.Skill, error) {
	sk, err := db.Skill(id)
	if err == nil && (sk == nil || !sk.VisibleTo(s.User) || sk.Deleted && !includeDeleted) {
		return nil, skill.Errorf(skill.NotFound, "no skill has the id %s", skill.Quote(id))
	}
	return sk, err
}

func (s *Session) saved(sk *skill.Skill, formerSlug string) *Saved {
	view := s.View()
	return &Saved{Skill: view.Resolve(sk), Version: view.Version(), Dependents: view.Dependents(formerSlug)}
}

func checkRevision(sk *skill.Skill, expected *int) error {
	if expected != nil && *expected != sk.Number {
		return skill.Errorf(skill.Conflict, "skill %q is at revision %d, saved by %s, and not at %d; fetch it again and reapply your change",
			sk.Name, sk.Number, sk.Author, *expected)
	}
	return nil
}
