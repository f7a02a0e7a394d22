package store

import (
	"maps"
	"slices"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/comment"
	"github.com/skillgraph/skillgraph/ent/file"
	"github.com/skillgraph/skillgraph/ent/proposal"
	"github.com/skillgraph/skillgraph/ent/revision"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// StorageOf returns what a user's private skills and proposals take.
func (r *Reader) StorageOf(user string) (skill.Storage, error) {
	all, err := r.storage(func(column string) func(*sql.Selector) { return sql.FieldEQ(column, user) })
	if len(all) == 0 {
		return skill.Storage{User: user}, err
	}
	return all[0], err
}

// Storage is StorageOf for every user who stores anything.
func (r *Reader) Storage() ([]skill.Storage, error) {
	return r.storage(func(column string) func(*sql.Selector) { return sql.FieldNEQ(column, "") })
}

func (r *Reader) storage(users func(column string) func(*sql.Selector)) ([]skill.Storage, error) {
	var skills, proposals, comments []struct {
		Owner  string `json:"owner"`
		Author string `json:"author"`
		Count  int    `json:"count"`
		Sum    int64  `json:"sum"`
	}
	private := r.ent.Skill.Query().Where(users(entskill.FieldOwner), entskill.StoredBytesGT(0)).
		GroupBy(entskill.FieldOwner)
	if err := private.Aggregate(ent.Count(), ent.Sum(entskill.FieldStoredBytes)).Scan(r.ctx, &skills); err != nil {
		return nil, err
	}
	proposed := r.ent.Proposal.Query().Where(users(proposal.FieldAuthor), proposal.BytesGT(0)).
		GroupBy(proposal.FieldAuthor)
	if err := proposed.Aggregate(ent.Sum(proposal.FieldBytes)).Scan(r.ctx, &proposals); err != nil {
		return nil, err
	}
	unapproved := comment.HasProposalWith(proposal.StateNEQ(string(skill.Approved)))
	said := r.ent.Comment.Query().Where(users(comment.FieldAuthor), unapproved).GroupBy(comment.FieldAuthor)
	if err := said.Aggregate(ent.Sum(comment.FieldBytes)).Scan(r.ctx, &comments); err != nil {
		return nil, err
	}
	byUser := map[string]skill.Storage{}
	for _, row := range skills {
		byUser[row.Owner] = skill.Storage{User: row.Owner, Skills: row.Count, Bytes: row.Sum}
	}
	for _, row := range append(proposals, comments...) {
		total := byUser[row.Author]
		total.User = row.Author
		total.ProposedBytes += row.Sum
		byUser[row.Author] = total
	}
	return slices.Collect(maps.Values(byUser)), nil
}

// StoredSkills returns up to limit of a user's private skills that still have content,
// and stops once they take some bytes.
// Each has only its identity and its name.
func (r *Reader) StoredSkills(user string, limit int, bytes int64) ([]skill.Skill, error) {
	rows, err := r.ent.Skill.Query().Where(entskill.Owner(user), entskill.StoredBytesGT(0)).Limit(limit).All(r.ctx)
	n := 0
	for ; n < len(rows) && bytes > 0; n++ {
		bytes -= rows[n].StoredBytes
	}
	return convertAll(rows[:n], toIdentity), err
}

// LogLayerPurge records, where admins can read it, that a user's private skills were erased.
func (tx *Tx) LogLayerPurge(user string) error {
	return tx.log(skill.KindSkill, skill.Purged, "", "the private skills of "+user)
}

// recountBytes sets what a private skill takes, after a purge.
func (tx *Tx) recountBytes(id string) error {
	kept := revision.And(revision.SkillID(id), revision.ContentIDNotNil())
	revisions, err := tx.ent.Revision.Query().Where(kept).Select(revision.FieldBytes).Ints(tx.ctx)
	if err != nil {
		return err
	}
	var files []struct {
		BlobID string `json:"blob_id"`
		Size   int64  `json:"size"`
	}
	query := tx.ent.File.Query().Where(contentAmong(revision.Table, sql.EQ(revision.FieldSkillID, id)))
	if err := query.Unique(true).Select(file.FieldBlobID, file.FieldSize).Scan(tx.ctx, &files); err != nil {
		return err
	}
	teaching, err := tx.ent.Skill.Query().Where(entskill.ID(id)).Select(entskill.FieldTeaching).String(tx.ctx)
	if err != nil {
		return err
	}
	total := int64(len(teaching))
	for _, bytes := range revisions {
		total += int64(bytes)
	}
	for _, f := range files {
		total += f.Size
	}
	return tx.ent.Skill.Update().Where(entskill.ID(id)).SetStoredBytes(total).Exec(tx.ctx)
}
