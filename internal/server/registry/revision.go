package registry

import (
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Fetch returns the live skill that the caller means by ref, or whose former name that is. Given a number, it returns
// that revision whole, even of an archived or deleted skill, with today's tool commands and schemas.
// It never returns content that was recalled.
func (s *Session) Fetch(ctx context.Context, ref string, number *int) (*catalog.Entry, error) {
	if skill.IsProposalID(ref) {
		return s.Proposals().Fetch(ctx, ref, number)
	}
	if number == nil {
		return s.View().Follow(ref)
	}
	if e, err := s.View().WithoutHints().Find(ref); err == nil && e.Number == *number {
		return e, nil
	}
	return s.fetchRevision(ctx, *number, func(db *store.Reader) (*skill.Skill, error) { return s.locate(db, ref) })
}

// FetchByID is Fetch for an id alone, which also finds an archived skill.
func (s *Session) FetchByID(ctx context.Context, id string, number *int) (*catalog.Entry, error) {
	if skill.IsProposalID(id) {
		return s.Proposals().Fetch(ctx, id, number)
	}
	if e, err := s.View().ByID(id); number == nil || err == nil && e.Number == *number {
		return e, err
	}
	return s.fetchRevision(ctx, *number, func(db *store.Reader) (*skill.Skill, error) { return s.LoadSkill(db, id) })
}

func (s *Session) fetchRevision(
	ctx context.Context, number int, find func(*store.Reader) (*skill.Skill, error),
) (*catalog.Entry, error) {
	sk, err := replica.Read(ctx, s.Session, func(db *store.Reader) (*skill.Skill, error) {
		newest, err := find(db)
		if err != nil {
			return nil, err
		}
		sk := *newest
		if sk.Deleted() { // an old revision is delivered as that of an archived skill
			sk.State = skill.StateArchived
		}
		sk.Revision, err = db.Revision(newest, number)
		return &sk, err
	})
	if err != nil {
		return nil, err
	}
	return catalog.Deliverable(s.View().Resolve(sk), nil)
}

// locate finds the skill that the caller means by ref, even if it is archived or deleted.
// Of several such with one name, it is the one that changed last. It may lack its content, but for the name.
func (s *Session) locate(db *store.Reader, ref string) (*skill.Skill, error) {
	live, notFound := s.View().Follow(ref)
	if notFound == nil {
		if head := s.Unscoped().Newest(live.ID); head != nil {
			return head.Skill, nil
		}
		ref = live.ID // pinned, and deleted since
	}
	if sk, err := db.SkillSeenBy(s.Viewer(), ref); err != nil || sk != nil {
		return sk, err
	}
	locations, slug := s.View().Locations(), catalog.SlugOf(ref)
	if location, name, qualified := s.View().Split(ref); qualified {
		locations, slug = []skill.Location{location}, name
	}
	// Not the private layer first: there, a promotion leaves an archived copy that is older than the skill meant.
	var last *skill.Skill
	for _, location := range slices.Backward(locations) {
		sk, err := db.Namesake(location, slug)
		if err != nil {
			return nil, err
		}
		if sk != nil && (last == nil || sk.CreatedAt.After(last.CreatedAt)) {
			last = sk
		}
	}
	if last != nil {
		return last, nil
	}
	if renamed := s.View().Renamed(ref); renamed != nil {
		return db.Skill(renamed.ID)
	}
	return nil, notFound
}
