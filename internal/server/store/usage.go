package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/project"
	"github.com/skillgraph/skillgraph/ent/projectscope"
	"github.com/skillgraph/skillgraph/ent/tally"
	"github.com/skillgraph/skillgraph/ent/visit"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Add adds a batch to what is stored. It is not logged.
func (tx UsageWriter) Add(b *skill.UsageBatch) error {
	if err := tx.addTallies(b.Tallies); err != nil {
		return err
	}
	if err := tx.addVisits(b.Visits); err != nil {
		return err
	}
	if err := tx.putScopes(b.Scopes); err != nil {
		return err
	}
	if err := tx.putChoices(b.Choices); err != nil {
		return err
	}
	return tx.addTasks(b.Tasks)
}

// SurelyUnsaved reports whether a write failed before its commit, in a way that may pass.
func SurelyUnsaved(err error) bool {
	return skill.Is(err, skill.Unavailable) && !errors.Is(err, errCommit)
}

func (tx UsageWriter) addTallies(tallies map[skill.TallyKey]skill.Counts) error {
	add := sql.ResolveWith(func(row *sql.UpdateSet) {
		for _, column := range []string{tally.FieldSuggested, tally.FieldFetched, tally.FieldInvoked} {
			row.Set(column, sql.Raw(fmt.Sprintf("%s.%s + excluded.%[2]s", tally.Table, column)))
		}
	})
	for keys := range slices.Chunk(slices.Collect(maps.Keys(tallies)), chunk) {
		rows := tx.ent.Tally.MapCreateBulk(keys, func(row *ent.TallyCreate, i int) {
			key := keys[i]
			counts := tallies[keys[i]]
			row.SetID(skill.HashOf(key.Day.String(), key.Skill, strconv.Itoa(key.Revision), key.Project.Name,
				key.Project.Key, key.Agent).String())
			row.SetDay(int(key.Day)).SetSkillID(key.Skill).SetRevision(key.Revision).SetAgent(key.Agent)
			row.SetProject(key.Project.Name).SetProjectKey(key.Project.Key)
			row.SetSuggested(counts.Suggested).SetFetched(counts.Fetched).SetInvoked(counts.Invoked)
		})
		if err := rows.OnConflict(sql.ConflictColumns(tally.FieldID), add).Exec(tx.ctx); err != nil {
			return err
		}
	}
	return nil
}

func (tx UsageWriter) addVisits(visits map[skill.Visit]skill.Day) error {
	for some := range slices.Chunk(slices.Collect(maps.Keys(visits)), chunk) {
		rows := tx.ent.Visit.MapCreateBulk(some, func(row *ent.VisitCreate, i int) {
			row.SetID(some[i].Person).SetSkillID(some[i].Skill).SetDay(int(visits[some[i]]))
		})
		if err := rows.OnConflictColumns(visit.FieldID).UpdateDay().Exec(tx.ctx); err != nil {
			return err
		}
	}
	return nil
}

// DeleteBefore forgets what was counted before a day.
func (tx UsageWriter) DeleteBefore(day skill.Day) error {
	return tx.deleteAll(
		tx.ent.Tally.Delete().Where(tally.DayLT(int(day))),
		tx.ent.Visit.Delete().Where(visit.DayLT(int(day))),
		tx.ent.Project.Delete().Where(project.DayLT(int(day))),
		tx.ent.ProjectScope.Delete().Where(projectscope.DayLT(int(day))),
	)
}

func sumOf(column string) ent.AggregateFunc { return ent.As(ent.Sum(column), column) }

func countsOf(row *ent.Tally) skill.Counts {
	return skill.Counts{Suggested: row.Suggested, Fetched: row.Fetched, Invoked: row.Invoked}
}

// People counts, for each skill or for the one with an id, those who have taken it since a day.
func (r UsageReader) People(since skill.Day, id string) (map[string]int, error) {
	var rows []struct {
		SkillID string `json:"skill_id"`
		Count   int    `json:"count"`
	}
	query := r.ent.Visit.Query().Where(visit.DayGTE(int(since)))
	if id != "" {
		query.Where(visit.SkillID(id))
	}
	err := query.GroupBy(visit.FieldSkillID).Aggregate(ent.Count()).Scan(r.ctx, &rows)
	people := make(map[string]int, len(rows))
	for _, row := range rows {
		people[row.SkillID] = row.Count
	}
	return people, err
}
