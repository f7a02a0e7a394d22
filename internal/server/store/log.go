package store

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/change"
	"github.com/skillgraph/skillgraph/ent/predicate"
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
		return skill.Mark{}, &skill.Error{
			Code:    skill.Unavailable,
			Message: "the database was upgraded, and this server is to be replaced; try again shortly", Cause: err,
		}
	}
	row, err := r.ent.Change.Query().Order(ent.Desc(change.FieldID)).Select(change.FieldNonce).First(r.ctx)
	if err != nil {
		return skill.Mark{}, ent.MaskNotFound(err)
	}
	return skill.Mark{Position: row.ID, Nonce: row.Nonce}, nil
}

// identity is made from the log's first entry, which every backup and replica shares. It is empty while there is none.
func (r *Reader) identity() (string, error) {
	first, err := r.ent.Change.Query().Order(change.ByID()).First(r.ctx)
	if err != nil {
		return "", ent.MaskNotFound(err)
	}
	return skill.HashOf(fmt.Sprint(first.Nonce, first.At.UnixMicro()), first.Key).String()[:16], nil
}

// hasEntry reports whether the log has the entry that a mark identifies.
func (r *Reader) hasEntry(mark skill.Mark) (bool, error) {
	return r.ent.Change.Query().Where(change.ID(mark.Position), change.Nonce(mark.Nonce)).Exist(r.ctx)
}

// ChangesBetween returns the entries after a mark and up to a position that bear on some locations, oldest first.
// It is not ok if the log lacks the mark, or has more than limit of them, or a collection became required
// or ceased to be.
func (r *Reader) ChangesBetween(
	in []skill.Location, mark skill.Mark, position int64, limit int,
) (_ []skill.Change, ok bool, _ error) {
	if known, err := r.hasEntry(mark); err != nil || !known && mark != (skill.Mark{}) {
		return nil, false, err
	}
	query := r.ent.Change.Query().Where(change.IDGT(mark.Position), change.IDLTE(position),
		change.ActionNEQ(string(skill.Taught)))
	relevant := []predicate.Change{
		change.KindIn(string(skill.KindTool), string(skill.KindSchema)), change.Action(string(skill.Mandated)),
	}
	for _, l := range in {
		relevant = append(relevant,
			change.And(change.Kind(string(skill.KindSkill)), change.Owner(l.Owner),
				change.CollectionID(string(l.Collection))))
	}
	query.Where(change.Or(relevant...))
	rows, err := query.Order(change.ByID()).Limit(limit + 1).All(r.ctx)
	restacked := slices.ContainsFunc(rows, func(row *ent.Change) bool { return row.Action == string(skill.Mandated) })
	return convertAll(rows, toChange), len(rows) <= limit && !restacked, err
}

// formerNames returns those that skills gave up after a position, oldest first.
func (r *Reader) formerNames(after int64) ([]skill.FormerName, error) {
	renamed := func(s *sql.Selector) { s.Where(sql.ColumnsNEQ(s.C(change.FieldWasName), s.C(change.FieldName))) }
	rows, err := r.ent.Change.Query().
		Where(change.IDGT(after), change.WasNameNEQ(""), change.Or(change.Action(string(skill.Moved)), renamed)).
		Order(change.ByID()).All(r.ctx)
	return convertAll(rows, func(row *ent.Change) skill.FormerName {
		return skill.FormerName{Location: toChange(row).Location, Name: row.WasName, SkillID: row.Key}
	}), err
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

// log appends to the change log. Every method of Tx that changes what a snapshot holds calls it, or logSkill.
func (tx *writing) log(kind skill.Kind, action skill.Action, key, name string) error {
	return tx.newEntry(kind, action, key, name).SetOwner("").Exec(tx.ctx)
}

func (tx *writing) logSkill(action skill.Action, s *skill.Skill, was skill.Listing) error {
	entry := tx.newEntry(skill.KindSkill, action, s.ID, s.Name).SetOwner(s.Owner).SetCollectionID(string(s.Collection))
	return entry.SetWasName(was.Name).SetWasUserOnly(was.UserOnly).Exec(tx.ctx)
}

func (tx *writing) newEntry(kind skill.Kind, action skill.Action, key, name string) *ent.ChangeCreate {
	tx.mark = skill.Mark{Position: tx.mark.Position + 1, Nonce: rand.Int64()}
	entry := tx.ent.Change.Create().SetID(tx.mark.Position).SetNonce(tx.mark.Nonce).SetActor(tx.actor).SetAt(tx.now)
	return entry.SetKind(string(kind)).SetAction(string(action)).SetKey(key).SetName(name)
}
