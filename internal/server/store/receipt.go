package store

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/receipt"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// AddReceipts stores receipts with distinct keys, each until some time after its last delivery. It is not logged.
// One that is stored already is widened, so replicas may write in any order, and a batch may be written twice.
func (tx UsageWriter) AddReceipts(receipts []skill.Receipt, keep time.Duration) error {
	widen := sql.ResolveWith(func(row *sql.UpdateSet) {
		keepIf := func(column, comparison string) {
			const format = "CASE WHEN %[1]s.%[2]s %[3]s excluded.%[2]s THEN %[1]s.%[2]s ELSE excluded.%[2]s END"
			row.Set(column, sql.Raw(fmt.Sprintf(format, receipt.Table, column, comparison)))
		}
		keepIf(receipt.FieldFirstAt, "<")
		keepIf(receipt.FieldLastAt, ">")
		keepIf(receipt.FieldExpiresAt, ">")
	})
	for some := range slices.Chunk(receipts, chunk) {
		rows := tx.ent.Receipt.MapCreateBulk(some, func(row *ent.ReceiptCreate, i int) {
			r := &some[i]
			id := skill.HashOf(r.Skill, strconv.Itoa(r.Revision), r.User, r.TokenID, strconv.FormatInt(r.Hour, 10))
			row.SetID(id.String()).SetSkillID(r.Skill).SetRevision(r.Revision).SetUserName(r.User).SetTokenID(r.TokenID)
			row.SetFirstAt(r.FirstAt.UnixMilli()).SetLastAt(r.LastAt.UnixMilli())
			row.SetExpiresAt(r.LastAt.Add(keep).UnixMilli())
		})
		if err := rows.OnConflict(sql.ConflictColumns(receipt.FieldID), widen).Exec(tx.ctx); err != nil {
			return err
		}
	}
	return nil
}

func receiptsOf(skillID string, since time.Time) predicate.Receipt {
	return receipt.And(receipt.SkillID(skillID), receipt.LastAtGTE(since.UnixMilli()),
		receipt.ExpiresAtGT(time.Now().UnixMilli()))
}

// CountReceipts counts a skill's receipts that have a delivery since an instant.
func (r UsageReader) CountReceipts(skillID string, since time.Time) (int, error) {
	return r.ent.Receipt.Query().Where(receiptsOf(skillID, since)).Count(r.ctx)
}

// Receipts returns a page of those, newest first, and the cursor of the next page; empty if there is none.
func (r UsageReader) Receipts(
	skillID string, since time.Time, first int, after string,
) (_ []skill.Receipt, next string, _ error) {
	query := r.ent.Receipt.Query().Where(receiptsOf(skillID, since))
	if after != "" {
		var at int64
		var id string
		if _, err := fmt.Sscanf(after, "%d-%s", &at, &id); err != nil || !skill.IsText(id) {
			return nil, "", skill.Errorf(skill.Invalid, "%s is not the cursor of a page", skill.Quote(after))
		}
		query.Where(receipt.FirstAtLTE(at), receipt.Or(receipt.FirstAtLT(at), receipt.IDGT(id)))
	}
	rows, err := query.Order(receipt.ByFirstAt(sql.OrderDesc()), receipt.ByID()).Limit(first + 1).All(r.ctx)
	if len(rows) > first {
		rows = rows[:first]
		if first > 0 {
			next = fmt.Sprintf("%d-%s", rows[first-1].FirstAt, rows[first-1].ID)
		}
	}
	return convertAll(rows, toReceipt), next, err
}

func toReceipt(row *ent.Receipt) skill.Receipt {
	return skill.Receipt{
		ReceiptKey: skill.ReceiptKey{
			Skill: row.SkillID, Revision: row.Revision, User: row.UserName, TokenID: row.TokenID,
			Hour: row.FirstAt / time.Hour.Milliseconds(),
		},
		FirstAt: time.UnixMilli(row.FirstAt).UTC(), LastAt: time.UnixMilli(row.LastAt).UTC(),
	}
}

// ExpiredReceipts returns the ids of some that are past their time, few enough for one DeleteReceipts.
func (r UsageReader) ExpiredReceipts() ([]string, error) {
	return r.ent.Receipt.Query().Where(receipt.ExpiresAtLTE(time.Now().UnixMilli())).Limit(chunk).IDs(r.ctx)
}

// DeleteReceipts erases those of some receipts that are still past their time.
func (tx UsageWriter) DeleteReceipts(ids []string) error {
	return tx.deleteAll(tx.ent.Receipt.Delete().Where(receipt.IDIn(ids...), receipt.ExpiresAtLTE(tx.now.UnixMilli())))
}
