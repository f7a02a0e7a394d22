package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/publish"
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
	content.Files = slices.Concat(private.Files,
		slices.DeleteFunc(slices.Clone(shared.Files), func(kept skill.File) bool {
			return slices.ContainsFunc(private.Files, func(f skill.File) bool {
				return strings.EqualFold(f.Path, kept.Path)
			})
		}))
	return content
}

// Promote puts one of the caller's private skills in a collection, and archives the private copy.
func (s *Session) Promote(ctx context.Context, id string, p Promotion) (*Result, error) {
	var shared *skill.Skill
	err := s.write(ctx, skill.Reader, func(tx publish.Tx) error {
		private, err := s.loadFor(&tx.Reader, id, skill.Promoted)
		if err != nil {
			return err
		}
		if private.Owner == "" || !private.Live() {
			return skill.Errorf(skill.Invalid, "skill %q is not a live private skill, so there is nothing to promote",
				private.Name)
		}
		location, err := s.destination(&tx.Reader, Target{Collection: p.Collection}, private.Slug(), access.Never)
		if err != nil {
			return err
		}
		if shared, err = liveOrNew(tx, location, private.Slug()); err != nil {
			return err
		}
		return p.carryOut(tx, private, shared)
	})
	if err != nil {
		return nil, err
	}
	return &Result{Skill: s.View().Resolve(shared), Version: s.View().Version()}, nil
}

// carryOut publishes over a shared skill, which has no id if it is new.
func (p Promotion) carryOut(tx publish.Tx, private, shared *skill.Skill) error {
	if shared.ID != "" {
		if !p.Force && shared.ContentID != private.ContentID {
			return skill.RemedyForce.Errorf(skill.Conflict,
				"%s already has a different %q (revision %d, by %s); forcing replaces it, and its history stays",
				shared.Where(), shared.Name, shared.Number, shared.Author)
		}
		if err := checkRevision(shared, p.ExpectedRevision); err != nil {
			return err
		}
	}
	next := shared.With(p.ContentOver(&private.Content, &shared.Content))
	if err := tx.Publish(shared, next, skill.Promoted, nil); err != nil {
		return err
	}
	if err := tx.Teach(shared, examplesToShare(private, shared)); err != nil {
		return err
	}
	archived := *private
	archived.State = skill.StateArchived
	return tx.Publish(private, archived, skill.Promoted, nil)
}

// examplesToShare adds those of a private skill's examples that a shared one lacks, and has room for.
func examplesToShare(private, shared *skill.Skill) skill.Lesson {
	lesson, _ := shared.LessonOf(slices.Concat(shared.ImportedExamples, private.Examples), private.Generated)
	return skill.Lesson{Add: lesson.Add, Generated: lesson.Generated}
}

// ProposeCopy offers a collection the content of one revision of a skill, the newest if revision is nil.
// A private skill takes its examples along, and is archived on approval. Nothing else of the skill is shown.
// Without a collection, a private skill goes to the commons, and a shared one is restored where it is.
func (s *Session) ProposeCopy(
	ctx context.Context, id string, revision *int, collection, note string,
) (made *skill.Proposal, err error) {
	err = s.write(ctx, skill.Reader, func(tx publish.Tx) error {
		from, err := s.LoadSkill(&tx.Reader, id)
		if err != nil {
			return err
		}
		copied, err := tx.Revision(from, *cmp.Or(revision, &from.Number))
		if err != nil {
			return err
		}
		to, err := s.destination(&tx.Reader, Target{Collection: cmp.Or(collection, from.Collection.Name())},
			copied.Slug(), access.Always)
		if err != nil {
			return err
		}
		draft := publish.Draft{Current: from, Content: &copied.Content, Action: skill.Restored, Note: note}
		if to != from.Location {
			if draft.Current, err = liveOrNew(tx, to, copied.Slug()); err != nil {
				return err
			}
			draft.Action = writeOf(draft.Current)
		}
		if from.Owner != "" {
			draft.Details.Lesson = examplesToShare(from, draft.Current)
			draft.Details.Private = skill.PrivateCopy{ID: from.ID, Content: copied.ContentID}
		}
		made, err = tx.Propose(draft)
		return err
	})
	return made, err
}

// liveOrNew returns the live skill of a location that has a slug, or else a new one.
func liveOrNew(tx publish.Tx, location skill.Location, slug string) (*skill.Skill, error) {
	namesake, err := tx.Namesake(location, slug)
	if err != nil || namesake == nil || !namesake.Live() {
		return &skill.Skill{Location: location}, err
	}
	return tx.Skill(namesake.ID)
}

// writeOf is the action of a plain write over a skill.
func writeOf(sk *skill.Skill) skill.Action {
	if sk.ID != "" {
		return skill.Updated
	}
	return skill.Created
}
