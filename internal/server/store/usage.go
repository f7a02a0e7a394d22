package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/project"
	"github.com/skillgraph/skillgraph/ent/projectscope"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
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

// TallyFilter selects the uses, since a day, of the skills that are not deleted, or of one in any state.
type TallyFilter struct {
	Since skill.Day
	// Each of these, if it is set, leaves fewer skills.
	Viewer     *skill.Viewer
	Collection *skill.CollectionID
	SkillID    string
}

// Dimension is what tallies are summed by.
type Dimension string

// The dimensions.
const (
	BySkill    Dimension = tally.FieldSkillID
	ByDay      Dimension = tally.FieldDay
	ByRevision Dimension = tally.FieldRevision
	ByAgent    Dimension = tally.FieldAgent
)

// Tallies sums the uses that a filter selects, in no order.
func (r UsageReader) Tallies(f TallyFilter, by Dimension) ([]skill.Tally, error) {
	rows, err := r.sumTallies(f, string(by))
	tallies := make([]skill.Tally, len(rows))
	for i := range rows {
		tallies[i] = skill.Tally{Key: keyOf(&rows[i], by), Counts: countsOf(&rows[i])}
	}
	return tallies, err
}

// ProjectTallies is Tallies by project.
func (r UsageReader) ProjectTallies(f TallyFilter) (map[skill.ProjectID]skill.Counts, error) {
	rows, err := r.sumTallies(f, tally.FieldProject, tally.FieldProjectKey)
	sums := make(map[skill.ProjectID]skill.Counts, len(rows))
	for i := range rows {
		sums[skill.ProjectID{Name: rows[i].Project, Key: rows[i].ProjectKey}] = countsOf(&rows[i])
	}
	return sums, err
}

func (r UsageReader) sumTallies(f TallyFilter, by string, andBy ...string) (rows []ent.Tally, _ error) {
	skills := []predicate.Skill{notDeleted()}
	query := r.ent.Tally.Query().Where(tally.DayGTE(int(f.Since)))
	if f.SkillID != "" {
		skills = []predicate.Skill{entskill.ID(f.SkillID)}
		query.Where(tally.SkillID(f.SkillID))
	}
	if f.Viewer != nil {
		skills = append(skills, seenBy(*f.Viewer))
	}
	if f.Collection != nil {
		skills = append(skills, at(skill.Location{Collection: *f.Collection}))
	}
	err := query.Where(tally.HasSkillWith(skills...)).GroupBy(by, andBy...).
		Aggregate(sumOf(tally.FieldSuggested), sumOf(tally.FieldFetched), sumOf(tally.FieldInvoked)).Scan(r.ctx, &rows)
	return rows, err
}

func sumOf(column string) ent.AggregateFunc { return ent.As(ent.Sum(column), column) }

func countsOf(row *ent.Tally) skill.Counts {
	return skill.Counts{Suggested: row.Suggested, Fetched: row.Fetched, Invoked: row.Invoked}
}

func keyOf(row *ent.Tally, by Dimension) string {
	switch by {
	case ByDay:
		return skill.Day(row.Day).String()
	case ByRevision:
		return strconv.Itoa(row.Revision)
	default:
		return cmp.Or(row.SkillID, row.Agent)
	}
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
