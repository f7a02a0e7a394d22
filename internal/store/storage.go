package store

import (
	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/content"
	"github.com/skillgraph/skillgraph/ent/file"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/revision"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// StorageOf returns what a user's private skills take.
func (r *Reader) StorageOf(user string) (skill.Storage, error) {
	all, err := r.storage(entskill.Owner(user))
	if len(all) == 0 {
		return skill.Storage{User: user}, err
	}
	return all[0], err
}

// Storage is StorageOf for every user whose private skills take anything.
func (r *Reader) Storage() ([]skill.Storage, error) { return r.storage(entskill.OwnerNEQ("")) }

func (r *Reader) storage(owners predicate.Skill) (all []skill.Storage, _ error) {
	var rows []struct {
		Owner string `json:"owner"`
		Count int    `json:"count"`
		Sum   int64  `json:"sum"`
	}
	query := r.ent.Skill.Query().Where(owners, entskill.StoredBytesGT(0)).GroupBy(entskill.FieldOwner)
	err := query.Aggregate(ent.Count(), ent.Sum(entskill.FieldStoredBytes)).Scan(r.ctx, &rows)
	for _, row := range rows {
		all = append(all, skill.Storage{User: row.Owner, Skills: row.Count, Bytes: row.Sum})
	}
	return all, err
}

// StoredSkills returns up to limit of a user's private skills that still have words. Each has only its identity and its name.
func (r *Reader) StoredSkills(user string, limit int) ([]skill.Skill, error) {
	rows, err := r.ent.Skill.Query().Where(entskill.Owner(user), entskill.StoredBytesGT(0)).Limit(limit).All(r.ctx)
	return convertAll(rows, toIdentity), err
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
	query := tx.ent.File.Query().Where(file.HasContentWith(content.HasRevisionsWith(kept)))
	if err := query.Unique(true).Select(file.FieldBlobID, file.FieldSize).Scan(tx.ctx, &files); err != nil {
		return err
	}
	var total int64
	for _, bytes := range revisions {
		total += int64(bytes)
	}
	for _, f := range files {
		total += f.Size
	}
	return tx.ent.Skill.Update().Where(entskill.ID(id)).SetStoredBytes(total).Exec(tx.ctx)
}
