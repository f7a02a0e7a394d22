package registry

import (
	"cmp"
	"context"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/review"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Diff returns a unified diff between two revisions of a skill. A nil to means
// the newest; a nil from, the one before to. Revision 0 is the empty skill, and so is a purged one,
// and for all but reviewers a recalled one.
func (s *Session) Diff(ctx context.Context, ref string, from, to *int) (string, error) {
	var sk *skill.Skill
	sides, err := replica.Read(ctx, s.Session, func(db *store.Reader) (sides [2]skill.Revision, err error) {
		if sk, err = s.locate(db, ref); err != nil {
			return sides, err
		}
		last := *cmp.Or(to, &sk.Number)
		first := *cmp.Or(from, new(max(0, last-1)))
		for i, number := range []int{first, last} {
			if number == 0 {
				continue
			}
			if sides[i], err = db.RevisionRecord(sk, number); err != nil {
				return sides, err
			}
			s.screen(sk, &sides[i])
		}
		return sides, nil
	})
	if err != nil {
		return "", err
	}
	if sides[1].Recall != nil && sides[0].Blank() && sides[1].Blank() { // an empty diff would say that they are alike
		return "", sides[1].Recall.Err()
	}
	s.trail.DeliveredOf(sk, sides[:]...)
	if sk.IsParts() { // whose files are nearly all that they have
		return s.Compare(ctx, sides[0], sides[1])
	}
	diff := review.Diff(&sides[0], &sides[1])
	return diff, s.Hold(len(diff))
}

// Compare returns a diff of all the content of two revisions that the session has read,
// their bundled text files included.
func (s *Session) Compare(ctx context.Context, before, after skill.Revision) (string, error) {
	change := &review.Change{Before: before, After: after}
	if _, err := replica.Read(ctx, s.Session,
		func(db *store.Reader) (*review.Change, error) {
			return change, change.LoadFiles(db.Blob, s.Meter.Grow)
		}); err != nil {
		return "", err
	}
	diff := change.Diff()
	return diff, s.Hold(len(diff))
}

// UpstreamDiff returns a diff from what the last import read to the skill as it is, with its bundled text files.
func (s *Session) UpstreamDiff(ctx context.Context, ref string) (string, error) {
	s.Uncacheable = true // an import can move the base while the view stays
	var upstream skill.Revision
	sk, err := replica.Read(ctx, s.Session, func(db *store.Reader) (*skill.Skill, error) {
		sk, err := s.locate(db, ref)
		if err != nil {
			return nil, err
		}
		if sk, err = db.Skill(sk.ID); err != nil {
			return nil, err
		}
		content, err := s.upstreamOf(db, sk)
		if err == nil {
			upstream = skill.Revision{Content: *content, Rules: sk.Rules}
		}
		return sk, err
	})
	if err != nil {
		return "", err
	}
	s.trail.DeliveredOf(sk, sk.Revision)
	return s.Compare(ctx, upstream, sk.Revision)
}

// upstreamOf returns what the last import read. A recall cannot name that content, so after any, only reviewers get it.
func (s *Session) upstreamOf(db *store.Reader, sk *skill.Skill) (*skill.Content, error) {
	recalls, err := db.Recalls.OfSkills(sk.ID)
	if err != nil {
		return nil, err
	}
	place := access.Place{Owner: sk.Owner, Collection: s.View().Collections().At(sk.Location)}
	if len(recalls) > 0 && !s.ReadsRecalled(place) {
		return nil, skill.Errorf(skill.Forbidden,
			"some of %q was recalled, so only its reviewers may compare it with its source", sk.QualifiedName())
	}
	content, err := db.Content(sk.Imported)
	if err == nil && content == nil {
		return nil, skill.Errorf(skill.NotFound,
			"%q has no imported text to compare with: it was never imported, or that was purged", sk.QualifiedName())
	}
	return content, err
}
