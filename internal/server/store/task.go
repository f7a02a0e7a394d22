package store

import (
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/task"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxTasks bounds those that are kept. The oldest make room.
const maxTasks = 20_000

func (tx UsageWriter) addTasks(tasks []skill.KeptTask) error {
	for some := range slices.Chunk(tasks, chunk) {
		rows := tx.ent.Task.MapCreateBulk(some, func(row *ent.TaskCreate, i int) {
			t := &some[i]
			row.SetID(newID("ts")).SetAt(t.At.UTC()).SetChain(t.Chain).SetText(t.Text).SetSkillID(t.Skill).
				SetMatched(t.Matched)
			row.SetCollections(skill.JoinIDs(t.Collections))
		})
		if err := rows.Exec(tx.ctx); err != nil {
			return err
		}
	}
	if len(tasks) == 0 {
		return nil
	}
	last, err := tx.ent.Task.Query().Order(task.ByAt(sql.OrderDesc())).Offset(maxTasks - 1).Select(task.FieldAt).
		First(tx.ctx)
	if err != nil {
		return ent.MaskNotFound(err)
	}
	_, err = tx.ent.Task.Delete().Where(task.AtLT(last.At.UTC())).Exec(tx.ctx)
	return err
}

// Tasks returns those since an instant, oldest first.
func (r UsageReader) Tasks(since time.Time) ([]skill.KeptTask, error) {
	rows, err := r.ent.Task.Query().Where(task.AtGTE(since.UTC())).Order(task.ByAt()).All(r.ctx)
	return convertAll(rows, func(row *ent.Task) skill.KeptTask {
		return skill.KeptTask{
			At: row.At, Chain: row.Chain, Text: row.Text, Skill: row.SkillID, Matched: row.Matched,
			Collections: skill.SplitIDs(row.Collections),
		}
	}), err
}

// DeleteTasksBefore erases those that are older than an instant.
func (tx UsageWriter) DeleteTasksBefore(t time.Time) error {
	n, err := tx.ent.Task.Delete().Where(task.AtLT(t.UTC())).Exec(tx.ctx)
	tx.purged = tx.purged || n > 0
	return err
}

// ForgetTask erases the text of each kept prompt that has it.
// The rows stay, so that their fetches follow no earlier prompt.
func (tx UsageWriter) ForgetTask(text string) error {
	tx.purged = true
	return tx.ent.Task.Update().Where(task.TextEqualFold(text)).SetText("").Exec(tx.ctx)
}
