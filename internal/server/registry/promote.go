package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Promotion says where a private skill goes, and what becomes of a shared one of its name that differs.
type Promotion struct {
	Collection string
	// Force replaces that one; with ExpectedRevision, only at that revision.
	Force            bool
	ExpectedRevision *int
	// KeepFiles keeps those of its files that the private skill lacks.
	KeepFiles bool
}

// ContentOver returns what a private skill's content becomes in place of a shared one's.
func (p Promotion) ContentOver(private, shared *skill.Content) skill.Content {
	content := *private
	if !p.KeepFiles {
		return content
	}
	content.KeepFiles(shared)
	content.Files = slices.Concat(private.Files, slices.DeleteFunc(slices.Clone(shared.Files), func(kept skill.File) bool {
		return slices.ContainsFunc(private.Files, func(f skill.File) bool { return strings.EqualFold(f.Path, kept.Path) })
	}))
	return content
}

// PromoteSkill puts one of the caller's private skills in a collection and archives the private copy.
func (s *Session) PromoteSkill(ctx context.Context, id string, p Promotion) (*Saved, error) {
	var shared *skill.Skill
	err := s.write(ctx, skill.Reader, func(tx publisher) error {
		private, err := s.load(&tx.Reader, id, false)
		if err != nil {
			return err
		}
		if private.Owner == "" || private.Archived() {
			return skill.Errorf(skill.Invalid, "skill %q is not a live private skill, so there is nothing to promote", private.Name)
		}
		location, err := s.destination(&tx.Reader, Target{Collection: p.Collection})
		if err != nil {
			return err
		}
		if shared, err = promotionTarget(tx, location, private, p); err != nil {
			return err
		}
		if err := tx.publish(shared, shared.With(p.ContentOver(&private.Content, &shared.Content)), skill.Promoted, nil); err != nil {
			return err
		}
		lesson, _ := shared.LessonOf(slices.Concat(shared.ImportedExamples, private.Examples))
		if err := tx.teach(shared, skill.Lesson{Add: lesson.Add}); err != nil {
			return err
		}
		archived := *private
		archived.State = skill.StateArchived
		return tx.publish(private, archived, skill.Promoted, nil)
	})
	if err != nil {
		return nil, err
	}
	return s.saved(shared, nil), nil
}

// promotionTarget returns the shared skill that a private one would replace, or a new one.
func promotionTarget(tx publisher, location skill.Location, private *skill.Skill, p Promotion) (*skill.Skill, error) {
	if err := tx.checkDirect(location); err != nil {
		return nil, err
	}
	shared, err := liveOrNew(tx, location, private.Slug())
	if err != nil || shared.ID == "" {
		return shared, err
	}
	if !p.Force && shared.ContentID != private.ContentID {
		return nil, skill.Errorf(skill.Conflict, "%s already has a different %q (revision %d, by %s); --force replaces it, and its history stays",
			location.Where(), shared.Name, shared.Number, shared.Author)
	}
	return shared, checkRevision(shared, p.ExpectedRevision)
}
