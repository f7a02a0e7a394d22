package registry

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Storage is what users' private skills take.
type Storage struct {
	// Quota is the most for one user; 0 is no limit.
	Quota int64
	// Users has the largest first.
	Users []skill.Storage
}

// Storage reports on every user to an admin, and otherwise on the caller.
func (s *Session) Storage(ctx context.Context) (*Storage, error) {
	if err := s.Require(skill.Reader); err != nil {
		return nil, err
	}
	users, err := replica.Read(ctx, s.Session, func(db *store.Reader) ([]skill.Storage, error) {
		if s.IsAdmin() {
			return db.Storage()
		}
		own, err := db.StorageOf(s.User)
		return []skill.Storage{own}, err
	})
	slices.SortFunc(users, func(a, b skill.Storage) int {
		return cmp.Or(cmp.Compare(b.Bytes+b.ProposedBytes, a.Bytes+a.ProposedBytes), cmp.Compare(a.User, b.User))
	})
	return &Storage{Quota: s.registry.options.Quota, Users: users}, err
}

// PurgeUser erases all of a user's private skills, for an admin, who never sees them, or for that user.
// It returns what they took.
func (s *Session) PurgeUser(ctx context.Context, user string, dryRun bool) (freed skill.Storage, err error) {
	needed := skill.Admin
	if user == s.User {
		needed = skill.Reader
	}
	err = s.Writing(needed, func() error {
		if err := s.RequireWhole(); err != nil {
			return err
		}
		if user == "" || !skill.IsText(user) {
			return skill.Errorf(skill.Invalid, "name the user whose private skills are to go")
		}
		freed, err = store.Get(ctx, s.Replica().Store(), func(db *store.Reader) (skill.Storage, error) {
			return db.StorageOf(user)
		})
		for more := freed.Skills > 0 && !dryRun; more && err == nil; {
			err = s.registry.publish.Commit(ctx, s.Session, nil, func(tx publish.Tx) (err error) {
				more, err = purgeSome(tx.Tx, user)
				return err
			})
		}
		return err
	})
	return freed, err
}

// purgeSome erases a few of a user's private skills, so that others can write in between.
func purgeSome(tx *store.Tx, user string) (more bool, err error) {
	const maxSkills, maxBytes = 200, 4 << 20
	skills, err := tx.StoredSkills(user, maxSkills, maxBytes)
	if err != nil {
		return false, err
	}
	if len(skills) == 0 {
		return false, tx.LogLayerPurge(user)
	}
	for i := range skills {
		if _, err := tx.Unlink(&skills[i], store.Selection{}); err != nil {
			return false, err
		}
	}
	return true, tx.DeleteUnused()
}
