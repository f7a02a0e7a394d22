package store

import (
	"math/rand/v2"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/change"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// chunk keeps IN lists and bulk inserts under both engines' limits on parameters.
const chunk = 500

// Mark identifies the newest entry in the change log; it is zero when that is empty.
// It fails once a newer release has migrated the database, so that this one neither misreads nor writes it.
func (r *Reader) Mark() (skill.Mark, error) {
	version, err := schemaVersion(r.ctx, r.ent)
	if err != nil {
		return skill.Mark{}, err
	}
	if err := checkVersion(version); err != nil {
		return skill.Mark{}, &skill.Error{Code: skill.Unavailable, Message: "the database was upgraded, and this server is to be replaced; try again shortly", Cause: err}
	}
	row, err := r.ent.Change.Query().Order(ent.Desc(change.FieldID)).Select(change.FieldNonce).First(r.ctx)
	if err != nil {
		return skill.Mark{}, ent.MaskNotFound(err)
	}
	return skill.Mark{Position: row.ID, Nonce: row.Nonce}, nil
}

// Since returns what a snapshot at a mark lacks. It is everything when the snapshot
// is empty, or has seen an entry that the log lacks because a backup was restored.
func (r *Reader) Since(mark skill.Mark) (delta skill.Delta, err error) {
	if delta.Mark, err = r.Mark(); err != nil || delta.Mark == mark {
		return delta, err
	}
	changed, err := r.changedSince(mark)
	if err != nil {
		return delta, err
	}
	delta.Whole, delta.Purged = changed.whole, changed.purged
	if delta.Skills, err = r.skills(changed.skills); err != nil {
		return delta, err
	}
	if changed.definitions {
		if delta.Definitions, err = r.definitions(); err != nil {
			return delta, err
		}
	}
	if changed.tokens {
		delta.Tokens, err = r.Tokens()
	}
	return delta, err
}

// A changeSet says what some entries of the log touched.
type changeSet struct {
	whole, purged       bool
	skills              []string
	definitions, tokens bool
}

func (r *Reader) changedSince(mark skill.Mark) (set changeSet, err error) {
	continues, err := r.ent.Change.Query().Where(change.ID(mark.Position), change.Nonce(mark.Nonce)).Exist(r.ctx)
	if err != nil {
		return set, err
	}
	if !continues {
		ids, err := r.ent.Skill.Query().Where(entskill.Deleted(false)).IDs(r.ctx)
		return changeSet{whole: true, skills: ids, definitions: true, tokens: true}, err
	}
	rows, err := r.ent.Change.Query().Where(change.IDGT(mark.Position)).Select(change.FieldKind, change.FieldKey, change.FieldAction).All(r.ctx)
	for _, row := range rows {
		switch skill.Kind(row.Kind) {
		case skill.KindSkill:
			set.skills = append(set.skills, row.Key)
			set.purged = set.purged || skill.Action(row.Action) == skill.Purged
		case skill.KindToken:
			set.tokens = true
		case skill.KindTool, skill.KindRule, skill.KindSchema:
			set.definitions = true
		}
	}
	set.skills = skill.Distinct(set.skills)
	return set, err
}

// Changes returns up to limit entries before a position (0 for the newest), newest
// first. Changes to private skills other than user's own are left out.
func (r *Reader) Changes(user string, before int64, limit int) ([]skill.Change, error) {
	query := r.ent.Change.Query().Where(change.OwnerIn("", user)).Order(ent.Desc(change.FieldID)).Limit(limit)
	if before > 0 {
		query.Where(change.IDLT(before))
	}
	rows, err := query.All(r.ctx)
	return convertAll(rows, toChange), err
}

// log appends to the change log. Every method of Tx that changes what a snapshot holds calls it.
func (tx *Tx) log(kind skill.Kind, action skill.Action, key, name, owner string) error {
	tx.mark = skill.Mark{Position: tx.mark.Position + 1, Nonce: rand.Int64()}
	entry := tx.ent.Change.Create().SetID(tx.mark.Position).SetNonce(tx.mark.Nonce).SetActor(tx.actor).SetAt(tx.now)
	return entry.SetKind(string(kind)).SetAction(string(action)).SetKey(key).SetName(name).SetOwner(owner).Exec(tx.ctx)
}
