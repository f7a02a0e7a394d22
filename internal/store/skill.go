package store

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/blob"
	"github.com/skillgraph/skillgraph/ent/file"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/revision"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Skill returns the skill with an id, even a deleted one. Like every lookup of one thing, it is nil if there is none.
func (r *Reader) Skill(id string) (*skill.Skill, error) {
	if !skill.IsText(id) { // PostgreSQL would reject the query
		return nil, nil
	}
	return r.newestSkill(entskill.ID(id))
}

// LiveSkill returns the live skill of a layer that has a slug.
func (r *Reader) LiveSkill(owner, slug string) (*skill.Skill, error) {
	return r.newestSkill(entskill.Owner(owner), entskill.LiveSlug(slug))
}

// SkillWithToken returns the live skill of a layer that a slash token invokes.
func (r *Reader) SkillWithToken(owner, token string) (*skill.Skill, error) {
	return r.newestSkill(entskill.Owner(owner), entskill.LiveToken(token))
}

// LastSkill returns the skill of a layer with a slug that changed last, live or not.
func (r *Reader) LastSkill(owner, slug string) (*skill.Skill, error) {
	return r.newestSkill(entskill.Owner(owner), entskill.Slug(slug))
}

// SeededSkill returns the skill that began as the built-in with a slug.
func (r *Reader) SeededSkill(seed string) (*skill.Skill, error) {
	return r.newestSkill(entskill.Seed(seed))
}

func (r *Reader) newestSkill(where ...predicate.Skill) (*skill.Skill, error) {
	row, err := r.ent.Skill.Query().Where(where...).Order(ent.Desc(entskill.FieldUpdatedAt)).WithFiles().First(r.ctx)
	return found(row, err, toSkill)
}

// Revisions returns up to limit revisions of a skill, newest first, starting at number from.
func (r *Reader) Revisions(id string, from, limit int) ([]skill.Revision, error) {
	rows, err := r.ent.Revision.Query().Where(revision.SkillID(id), revision.NumberLTE(from)).
		Order(ent.Desc(revision.FieldNumber)).Limit(limit).All(r.ctx)
	if err != nil {
		return nil, err
	}
	revisions := make([]skill.Revision, len(rows))
	for i, row := range rows {
		if revisions[i], err = toRevision(row); err != nil {
			return nil, err
		}
	}
	return revisions, nil
}

// Blob returns the bytes of a file.
func (r *Reader) Blob(digest string) ([]byte, error) {
	row, err := r.ent.Blob.Get(r.ctx, digest)
	if err != nil {
		return nil, err
	}
	return row.Data, nil
}

// PutBlobs stores the bytes that are not yet stored.
func (tx *Tx) PutBlobs(blobs map[string][]byte) error {
	for digest, data := range blobs {
		exists, err := tx.ent.Blob.Query().Where(blob.ID(digest)).Exist(tx.ctx)
		if err == nil && !exists {
			if data == nil {
				data = []byte{} // nil would be NULL
			}
			err = tx.ent.Blob.Create().SetID(digest).SetData(data).Exec(tx.ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// SaveSkill stores s as its next revision, and sets its id (if it is new), revision, author and time.
// The blobs of its files must be stored already.
func (tx *Tx) SaveSkill(s *skill.Skill, action skill.Action) error {
	if s.ID == "" {
		s.ID = newID("sk")
	} else if _, err := tx.ent.File.Delete().Where(file.SkillID(s.ID)).Exec(tx.ctx); err != nil {
		return err
	}
	s.Revision++
	s.Author, s.UpdatedAt = tx.actor, tx.now
	if err := tx.putSkillRow(s); err != nil {
		return err
	}
	err := tx.ent.File.MapCreateBulk(s.Files, func(create *ent.FileCreate, i int) {
		f := s.Files[i]
		create.SetID(s.ID + "/" + f.Path).SetSkillID(s.ID).SetBlobID(f.Digest).SetPath(f.Path).SetSize(f.Size).SetExecutable(f.Executable)
	}).Exec(tx.ctx)
	if err != nil {
		return err
	}
	content, err := json.Marshal(s.Content)
	if err != nil {
		return err
	}
	err = tx.ent.Revision.Create().SetID(fmt.Sprintf("%s/%d", s.ID, s.Revision)).SetSkillID(s.ID).SetNumber(s.Revision).
		SetAction(string(action)).SetAuthor(s.Author).SetCreatedAt(s.UpdatedAt).SetContent(string(content)).Exec(tx.ctx)
	if err != nil {
		return err
	}
	return tx.log(skill.KindSkill, action, s.ID, s.Name, s.Owner)
}

func (tx *Tx) putSkillRow(s *skill.Skill) error {
	create := tx.ent.Skill.Create().SetID(s.ID).SetOwner(s.Owner).SetName(s.Name).SetSlug(s.Slug()).
		SetDescription(s.Description).SetNotFor(s.NotFor).SetBody(s.Body).
		SetToolWhitelist(s.ToolWhitelist).SetAppliesTo(s.AppliesTo).SetFrontmatter(string(s.Frontmatter)).
		SetUserFacing(s.UserFacing).SetUserOnly(s.UserOnly).SetSlash(s.Slash).
		SetArchived(s.Archived).SetDeleted(s.Deleted).SetOrigin(string(s.Origin)).SetAuthor(s.Author).
		SetRevision(s.Revision).SetUpdatedAt(s.UpdatedAt).SetSeed(s.Seed).SetImported(s.Imported)
	if s.Live() {
		create.SetLiveSlug(s.Slug()).SetNillableLiveToken(nullable(s.Token()))
	}
	return create.OnConflictColumns(entskill.FieldID).UpdateNewValues().UpdateLiveSlug().UpdateLiveToken().Exec(tx.ctx)
}

// newID returns 80 random bits behind a prefix. The underscore keeps an id from ever being a slug.
func newID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:16]) }
