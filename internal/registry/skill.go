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
}

// CreateSkill adds a skill to a layer.
func (s *Session) CreateSkill(ctx context.Context, layer skill.Layer, content skill.Content) (*Saved, error) {
	sk := &skill.Skill{Content: content, Owner: s.owner(layer), Origin: skill.UserWritten}
	if err := s.write(ctx, writerOf(layer), func(tx *store.Tx) error { return save(tx, sk, skill.Created) }); err != nil {
		return nil, err
	}
	return s.saved(sk), nil
}

// UpdateSkill applies edit to a skill's content. With expectedRevision, it fails if someone else saved first.
func (s *Session) UpdateSkill(ctx context.Context, id string, expectedRevision *int, edit func(*skill.Content)) (*Saved, error) {
	return s.change(ctx, id, skill.Updated, func(_ *store.Tx, sk *skill.Skill) error {
		if err := checkRevision(sk, expectedRevision); err != nil {
			return err
		}
		edit(&sk.Content)
		return nil
	})
}

// EditSkill replaces a skill's SKILL.md, and keeps its files.
func (s *Session) EditSkill(ctx context.Context, id string, expectedRevision *int, markdown string) (*Saved, error) {
	return s.change(ctx, id, skill.Updated, func(_ *store.Tx, sk *skill.Skill) error {
		if err := checkRevision(sk, expectedRevision); err != nil {
			return err
		}
		document, err := skillmd.Parse([]byte(markdown), sk.Name)
		if err != nil {
			return err
		}
		document.Files = sk.Files
		sk.Content = document.Content
		return nil
	})
}

// ArchiveSkill takes a skill out of lists and matches, and frees its name.
func (s *Session) ArchiveSkill(ctx context.Context, id string) (*Saved, error) {
	return s.change(ctx, id, skill.Archived, func(_ *store.Tx, sk *skill.Skill) error {
		sk.Archived = true
		return nil
	})
}

// UnarchiveSkill brings an archived skill back.
func (s *Session) UnarchiveSkill(ctx context.Context, id string) (*Saved, error) {
	return s.change(ctx, id, skill.Unarchived, func(_ *store.Tx, sk *skill.Skill) error {
		sk.Archived = false
		return nil
	})
}

// DeleteSkill removes a skill. Its history stays, and RestoreSkill can bring it back.
func (s *Session) DeleteSkill(ctx context.Context, id string, expectedRevision *int) (*Saved, error) {
	return s.change(ctx, id, skill.Deleted, func(_ *store.Tx, sk *skill.Skill) error {
		sk.Deleted = true
		return checkRevision(sk, expectedRevision)
	})
}

// PromoteSkill puts one of the caller's private skills in the commons and archives the private copy.
// A commons skill of the same name that differs is replaced only with force.
func (s *Session) PromoteSkill(ctx context.Context, id string, force bool) (*Saved, error) {
	var shared *skill.Skill
	err := s.write(ctx, skill.Editor, func(tx *store.Tx) error {
		private, err := s.load(tx, id, false)
		if err != nil {
			return err
		}
		if private.Owner == "" || private.Archived {
			return skill.Errorf(skill.Invalid, "skill %q is not a live private skill, so there is nothing to promote", private.Name)
		}
		if shared, err = tx.LiveSkill("", private.Slug()); err != nil {
			return err
		}
		if shared == nil {
			shared = &skill.Skill{Origin: skill.UserWritten}
		} else if !force && shared.Fingerprint() != private.Fingerprint() {
			return skill.Errorf(skill.Conflict, "the commons already has a different %q (revision %d, by %s); --force replaces it, and its history stays",
				shared.Name, shared.Revision, shared.Author)
		}
		next := *shared
		next.Content = private.Content
		if err := s.registry.revise(tx, shared, next, skill.Promoted); err != nil {
			return err
		}
		private.Archived = true
		return tx.SaveSkill(private, skill.Promoted)
	})
	if err != nil {
		return nil, err
	}
	return s.saved(shared), nil
}

// change loads a skill that the caller may write, and saves what mutate makes of it.
func (s *Session) change(ctx context.Context, id string, action skill.Action, mutate func(*store.Tx, *skill.Skill) error) (*Saved, error) {
	var sk *skill.Skill
	err := s.write(ctx, skill.Reader, func(tx *store.Tx) (err error) {
		if sk, err = s.load(tx, id, action == skill.Restored || action == skill.Reset); err != nil {
			return err
		}
		if err := s.require(writerOf(sk.Layer())); err != nil {
			return err
		}
		next := *sk
		if err := mutate(tx, &next); err != nil {
			return err
		}
		return s.registry.revise(tx, sk, next, action)
	})
	if err != nil {
		return nil, err
	}
	return s.saved(sk), nil
}

// load returns a skill that the caller may see. Someone else's private skill is as if it did not exist.
func (s *Session) load(tx *store.Tx, id string, includeDeleted bool) (*skill.Skill, error) {
	sk, err := tx.Skill(id)
	if err == nil && (sk == nil || !sk.VisibleTo(s.User) || sk.Deleted && !includeDeleted) {
		return nil, skill.Errorf(skill.NotFound, "no skill has the id %s", skill.Quote(id))
	}
	return sk, err
}

func (s *Session) saved(sk *skill.Skill) *Saved {
	view := s.View()
	return &Saved{Skill: view.Resolve(sk), Version: view.Version()}
}

// revise saves next over current, unless that would change nothing.
func (r *Registry) revise(tx *store.Tx, current *skill.Skill, next skill.Skill, action skill.Action) error {
	next.Normalize()
	fingerprint := next.Fingerprint()
	edited := fingerprint != current.Fingerprint()
	if next.Seed != "" && (edited || action == skill.Reset) {
		next.Origin = skill.BuiltInEdited
		if shipped := r.shipped(next.Seed); shipped != nil && shipped.Fingerprint() == fingerprint {
			next.Origin = skill.BuiltIn
		}
	}
	if !edited && next.Archived == current.Archived && next.Deleted == current.Deleted && next.Origin == current.Origin {
		return nil
	}
	*current = next
	return save(tx, current, action)
}

// save validates a skill and stores it as a new revision.
func save(tx *store.Tx, sk *skill.Skill, action skill.Action) error {
	sk.Normalize()
	if err := sk.Validate(); err != nil {
		return err
	}
	if err := checkClashes(tx, sk); err != nil {
		return err
	}
	return tx.SaveSkill(sk, action)
}

// checkClashes fails if another live skill of the layer has the same slug or slash token.
func checkClashes(tx *store.Tx, sk *skill.Skill) error {
	if !sk.Live() {
		return nil
	}
	other, err := tx.LiveSkill(sk.Owner, sk.Slug())
	if other != nil && other.ID != sk.ID {
		return skill.Errorf(skill.Conflict, "the name %q clashes with the skill %q: both have the slug %q; rename one, or edit the one that exists",
			sk.Name, other.Name, sk.Slug())
	}
	if err != nil || sk.Token() == "" {
		return err
	}
	other, err = tx.SkillWithToken(sk.Owner, sk.Token())
	if other != nil && other.ID != sk.ID {
		return skill.Errorf(skill.Conflict, "%q cannot take /%s, which runs the skill %q; set another slash", sk.Name, sk.Token(), other.Name)
	}
	return err
}

func checkRevision(sk *skill.Skill, expected *int) error {
	if expected != nil && *expected != sk.Revision {
		return skill.Errorf(skill.Conflict, "skill %q is at revision %d, saved by %s, and not at %d; fetch it again and reapply your change",
			sk.Name, sk.Revision, sk.Author, *expected)
	}
	return nil
}
