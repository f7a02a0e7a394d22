package publish

import (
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
		return skill.RemedyFreeSpace.Errorf(skill.TooLarge,
			"your private skills, with their history, and your proposals take %s, and %s more would pass your quota of %s; "+
				"purging a skill or withdrawing a proposal frees space, and deleting does not", inUnits(*q.used),
			inUnits(bytes), inUnits(q.limit))
	}
	*q.used += bytes
	return nil
}

func inUnits(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// textWeight is the size of a content's text. It is more for text that is mostly
// words which occur once, such as ids, since the index of that is several times its size.
func textWeight(c *skill.Content, analysis skill.Analysis) int64 {
	return int64(max(c.TextBytes(), len(analysis.Terms)*5/4) + ListingBytes(c))
}

// ListingBytes is about what the rows of a content's files take, even if those are empty.
func ListingBytes(c *skill.Content) (total int) {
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
