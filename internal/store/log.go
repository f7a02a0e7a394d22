package store

import (
	"slices"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/change"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// chunk keeps IN lists and bulk inserts under both engines' limits on parameters.
const chunk = 500

// Position is the place of the newest entry in the change log; 0 when it is empty.
func (r *Reader) Position() (int64, error) {
	position, err := r.ent.Change.Query().Order(ent.Desc(change.FieldID)).FirstID(r.ctx)
	return position, ent.MaskNotFound(err)
}

// Since returns what a snapshot at position lacks. It is everything when the
// snapshot is empty, or is ahead of a database that was restored from a backup.
func (r *Reader) Since(position int64) (delta skill.Delta, err error) {
	if delta.Position, err = r.Position(); err != nil || delta.Position == position {
		return delta, err
	}
	var ids []string
	var references, tokens bool
	if delta.Whole = position == 0 || delta.Position < position; delta.Whole {
		references, tokens = true, true
		ids, err = r.ent.Skill.Query().Where(entskill.Deleted(false)).IDs(r.ctx)
	} else {
		ids, references, tokens, err = r.touched(position)
	}
	if err == nil {
		delta.Skills, err = r.skills(ids)
	}
	if err == nil && references {
		delta.References, err = r.references()
	}
	if err == nil && tokens {
		delta.Tokens, err = r.Tokens()
	}
	return delta, err
}

func (r *Reader) touched(after int64) (skills []string, references, tokens bool, err error) {
	rows, err := r.ent.Change.Query().Where(change.IDGT(after)).Select(change.FieldKind, change.FieldKey).All(r.ctx)
	for _, row := range rows {
		switch skill.Kind(row.Kind) {
		case skill.KindSkill:
			skills = append(skills, row.Key)
		case skill.KindToken:
			tokens = true
		case skill.KindTool, skill.KindRule, skill.KindSchema:
			references = true
		}
	}
	return skill.Distinct(skills), references, tokens, err
}

func (r *Reader) skills(ids []string) ([]skill.Skill, error) {
	skills := make([]skill.Skill, 0, len(ids))
	for some := range slices.Chunk(ids, chunk) {
		rows, err := r.ent.Skill.Query().Where(entskill.IDIn(some...)).WithFiles().All(r.ctx)
		if err != nil {
			return nil, err
		}
		skills = append(skills, convertAll(rows, toSkill)...)
	}
	return skills, nil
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
	tx.position++
	return tx.ent.Change.Create().SetID(tx.position).SetKind(string(kind)).SetAction(string(action)).
		SetKey(key).SetName(name).SetOwner(owner).SetActor(tx.actor).SetAt(tx.now).Exec(tx.ctx)
}
