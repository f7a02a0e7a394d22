package store

import (
	"cmp"
	"encoding/json"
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
	"github.com/skillgraph/skillgraph/ent/tally"
	"github.com/skillgraph/skillgraph/ent/visit"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxProjects bounds those whose pins are known. The ones that were heard from longest ago make room.
const maxProjects = 1000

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
	if err := tx.putPins(b.Pins); err != nil {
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
			row.SetID(skill.HashOf(key.Day.String(), key.Skill, strconv.Itoa(key.Revision), key.Project,
				key.Agent).String())
			row.SetDay(int(key.Day)).SetSkillID(key.Skill).SetRevision(key.Revision).SetProject(key.Project).
				SetAgent(key.Agent)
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

func (tx UsageWriter) putScopes(scopes map[skill.ProjectScope]skill.Day) error {
	for some := range slices.Chunk(slices.Collect(maps.Keys(scopes)), chunk) {
		rows := tx.ent.ProjectScope.MapCreateBulk(some, func(row *ent.ProjectScopeCreate, i int) {
			scope := some[i]
			row.SetID(skill.HashOf(scope.Project, scope.Collections).String())
			row.SetProject(scope.Project).SetCollections(scope.Collections).SetDay(int(scopes[scope]))
		})
		if err := rows.OnConflictColumns(projectscope.FieldID).UpdateDay().Exec(tx.ctx); err != nil {
			return err
		}
	}
	return nil
}

// ProjectScopes returns every scope that a project has used.
func (r UsageReader) ProjectScopes() ([]skill.ProjectScope, error) {
	rows, err := r.ent.ProjectScope.Query().All(r.ctx)
	return convertAll(rows, func(row *ent.ProjectScope) skill.ProjectScope {
		return skill.ProjectScope{Project: row.Project, Collections: row.Collections}
	}), err
}

func (tx UsageWriter) putPins(projects map[string]skill.ProjectPins) (err error) {
	if len(projects) == 0 {
		return nil
	}
	for name, p := range projects {
		if len(p.Pins) == 0 {
			_, err = tx.ent.Project.Delete().Where(project.ID(name)).Exec(tx.ctx)
		} else {
			pins, _ := json.Marshal(p.Pins) // of plain values
			row := tx.ent.Project.Create().SetID(name).SetPins(string(pins)).SetDay(int(p.Day))
			err = row.OnConflictColumns(project.FieldID).UpdateNewValues().Exec(tx.ctx)
		}
		if err != nil {
			return err
		}
	}
	oldest, err := tx.ent.Project.Query().Order(project.ByDay(sql.OrderDesc())).Offset(maxProjects).IDs(tx.ctx)
	if err == nil && len(oldest) > 0 {
		_, err = tx.ent.Project.Delete().Where(project.IDIn(oldest...)).Exec(tx.ctx)
	}
	return err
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

// TallyFilter selects the uses, since a day, of the skills that are not deleted.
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
	ByProject  Dimension = tally.FieldProject
	ByAgent    Dimension = tally.FieldAgent
)

// Tallies sums the uses that a filter selects, in no order.
func (r UsageReader) Tallies(f TallyFilter, by Dimension) ([]skill.Tally, error) {
	skills := []predicate.Skill{notDeleted()}
	if f.Viewer != nil {
		skills = append(skills, seenBy(*f.Viewer))
	}
	if f.Collection != nil {
		skills = append(skills, at(skill.Location{Collection: *f.Collection}))
	}
	query := r.ent.Tally.Query().Where(tally.DayGTE(int(f.Since)), tally.HasSkillWith(skills...))
	if f.SkillID != "" {
		query.Where(tally.SkillID(f.SkillID))
	}
	sum := func(column string) ent.AggregateFunc { return ent.As(ent.Sum(column), column) }
	var rows []ent.Tally
	err := query.GroupBy(string(by)).Aggregate(sum(tally.FieldSuggested), sum(tally.FieldFetched),
		sum(tally.FieldInvoked)).Scan(r.ctx, &rows)
	tallies := make([]skill.Tally, len(rows))
	for i := range rows {
		row := &rows[i]
		tallies[i] = skill.Tally{
			Key:    keyOf(row, by),
			Counts: skill.Counts{Suggested: row.Suggested, Fetched: row.Fetched, Invoked: row.Invoked},
		}
	}
	return tallies, err
}

func keyOf(row *ent.Tally, by Dimension) string {
	switch by {
	case ByDay:
		return skill.Day(row.Day).String()
	case ByRevision:
		return strconv.Itoa(row.Revision)
	default:
		return cmp.Or(row.SkillID, row.Project, row.Agent)
	}
}

// People counts, for each skill, those who have taken it since a day.
func (r UsageReader) People(since skill.Day) (map[string]int, error) {
	var rows []struct {
		SkillID string `json:"skill_id"`
		Count   int    `json:"count"`
	}
	err := r.ent.Visit.Query().Where(visit.DayGTE(int(since))).GroupBy(visit.FieldSkillID).Aggregate(ent.Count()).
		Scan(r.ctx, &rows)
	people := make(map[string]int, len(rows))
	for _, row := range rows {
		people[row.SkillID] = row.Count
	}
	return people, err
}

// EachProject calls visit for each project that has pins and was heard from since a day, in order of name.
func (r UsageReader) EachProject(since skill.Day, visit func(skill.ProjectPins) error) error {
	const page = 20
	for offset := 0; ; offset += page {
		rows, err := r.ent.Project.Query().Where(project.DayGTE(int(since))).Order(project.ByID()).Offset(offset).
			Limit(page).All(r.ctx)
		for i := 0; i < len(rows) && err == nil; i++ {
			p := skill.ProjectPins{Project: rows[i].ID, Day: skill.Day(rows[i].Day)}
			err = json.Unmarshal([]byte(rows[i].Pins), &p.Pins)
			if err == nil {
				err = visit(p)
			}
		}
		if err != nil || len(rows) < page {
			return err
		}
	}
}
