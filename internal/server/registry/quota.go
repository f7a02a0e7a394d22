package registry

import (
	"cmp"
	"context"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// revisionBytes is about what a revision's rows take, whatever it holds.
const revisionBytes = 1 << 10

// A quota bounds what the one user who makes a write may store in private skills and proposals.
type quota struct {
	limit int64
	// used is nil until it is first needed.
	used *int64
}

func (q *quota) take(tx *store.Tx, owner string, bytes int64) error {
	if q.limit == 0 {
		return nil
	}
	if q.used == nil {
		storage, err := tx.StorageOf(owner)
		if err != nil {
			return err
		}
		q.used = new(storage.Bytes + storage.ProposedBytes)
	}
	if *q.used+bytes > q.limit {
		return skill.Errorf(skill.TooLarge, "your private skills, with their history, and your proposals take %s, and %s more would pass your quota of %s; "+
			"`skillgraph purge SKILL` and `skillgraph proposal withdraw` free space, and deleting does not", inUnits(*q.used), inUnits(bytes), inUnits(q.limit))
	}
	*q.used += bytes
	return nil
}

func inUnits(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// textWeight is the size of a content's text. It is more for text that is mostly
// words which occur once, such as ids, since the index of that is several times its size.
func textWeight(c *skill.Content, analysis skill.Analysis) int64 {
	return int64(max(c.TextBytes(), len(analysis.Terms)*5/4) + listingBytes(c))
}

// listingBytes is about what the rows of a content's files take, even if those are empty.
func listingBytes(c *skill.Content) (total int) {
	const perFile = 512
	for _, f := range c.Files {
		total += perFile + len(f.Path)
	}
	return total
}

// newFileBytes is the size of the files that a revision has, and the one before it had not.
func newFileBytes(before, after []skill.File) (total int64) {
	stored := map[string]bool{}
	for _, f := range before {
		stored[f.Digest] = true
	}
	for _, f := range after {
		if !stored[f.Digest] {
			total, stored[f.Digest] = total+int64(f.Size), true
		}
	}
	return total
}

// Storage is what users' private skills take.
type Storage struct {
	// Quota is the most for one user; 0 is no limit.
	Quota int64
	// Users has the largest first.
	Users []skill.Storage
}

// Storage reports on every user to an admin, and otherwise on the caller.
func (s *Session) Storage(ctx context.Context) (*Storage, error) {
	if err := s.require(skill.Reader); err != nil {
		return nil, err
	}
	users, err := readFor(ctx, s, func(db *store.Reader) ([]skill.Storage, error) {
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

// PurgeUser erases all of a user's private skills, for an admin, who never sees them, or for that user. It returns what they took.
func (s *Session) PurgeUser(ctx context.Context, user string, dryRun bool) (freed skill.Storage, err error) {
	needed := skill.Admin
	if user == s.User {
		needed = skill.Reader
	}
	err = s.writing(needed, func() error {
		if err := s.requireWhole(); err != nil {
			return err
		}
		if user == "" || !skill.IsText(user) {
			return skill.Errorf(skill.Invalid, "name the user whose private skills are to go")
		}
		freed, err = read(ctx, s.registry.store, func(db *store.Reader) (skill.Storage, error) { return db.StorageOf(user) })
		for more := freed.Skills > 0 && !dryRun; more && err == nil; {
			err = s.commit(ctx, nil, func(tx publisher) (err error) {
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
	const mostSkills, mostBytes = 200, 4 << 20
	skills, err := tx.StoredSkills(user, mostSkills, mostBytes)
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
