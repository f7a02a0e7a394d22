package store

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/project"
	"github.com/skillgraph/skillgraph/ent/projectscope"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/ent/tally"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxProjects bounds those whose choices are known. The ones that were heard from longest ago make room.
const maxProjects = 1000

func (tx UsageWriter) putScopes(scopes map[skill.ProjectScope]skill.Day) error {
	for some := range slices.Chunk(slices.Collect(maps.Keys(scopes)), chunk) {
		rows := tx.ent.ProjectScope.MapCreateBulk(some, func(row *ent.ProjectScopeCreate, i int) {
			scope := some[i]
			row.SetID(skill.HashOf(scope.Project.Name, scope.Project.Key, scope.Collections).String())
			row.SetProject(scope.Project.Name).SetProjectKey(scope.Project.Key)
			row.SetCollections(scope.Collections).SetDay(int(scopes[scope]))
		})
		if err := rows.OnConflictColumns(projectscope.FieldID).UpdateDay().Exec(tx.ctx); err != nil {
			return err
		}
	}
	return nil
}

// ProjectScopes returns every scope that a project has used.
func (r UsageReader) ProjectScopes() ([]skill.DatedScope, error) {
	rows, err := r.ent.ProjectScope.Query().All(r.ctx)
	return convertAll(rows, func(row *ent.ProjectScope) skill.DatedScope {
		id := skill.ProjectID{Name: row.Project, Key: row.ProjectKey}
		return skill.DatedScope{
			ProjectScope: skill.ProjectScope{Project: id, Collections: row.Collections}, Day: skill.Day(row.Day),
		}
	}), err
}

func (tx UsageWriter) putChoices(choices map[string]skill.ProjectChoice) error {
	if len(choices) == 0 {
		return nil
	}
	// A choice also replaces the one that was reported under its name without a key.
	var replaced []string
	for id, choice := range choices {
		replaced = append(replaced, id, choice.Project.Name)
	}
	if err := tx.deleteAll(tx.ent.Project.Delete().Where(project.IDIn(replaced...))); err != nil {
		return err
	}
	for _, choice := range choices {
		if err := tx.addChoice(choice); err != nil {
			return err
		}
	}
	oldest, err := tx.ent.Project.Query().Order(project.ByDay(sql.OrderDesc())).Offset(maxProjects).IDs(tx.ctx)
	if err == nil && len(oldest) > 0 {
		_, err = tx.ent.Project.Delete().Where(project.IDIn(oldest...)).Exec(tx.ctx)
	}
	return err
}

func (tx UsageWriter) addChoice(choice skill.ProjectChoice) error {
	if len(choice.Pins)+len(choice.Named) == 0 {
		return nil
	}
	pins, _ := json.Marshal(choice.Pins) // of plain values
	row := tx.ent.Project.Create().SetID(choice.Project.String()).SetDay(int(choice.Day))
	if choice.Project.Key != "" {
		row.SetName(choice.Project.Name)
	}
	return row.SetPins(string(pins)).SetNamed(strings.Join(choice.Named, " ")).Exec(tx.ctx)
}

// EachProject calls visit for each project that pins or names skills, and was heard from since a day.
// Given some skills' ids, it may leave out the projects that have none of them.
func (r UsageReader) EachProject(since skill.Day, ids []string, visit func(skill.ProjectChoice)) error {
	const page = 20
	query := r.ent.Project.Query().Where(project.DayGTE(int(since))).Order(project.ByID()).Limit(page)
	if len(ids) == 1 {
		query.Where(project.Or(project.PinsContains(ids[0]), project.NamedContains(ids[0])))
	}
	for after := ""; ; {
		rows, err := query.Clone().Where(project.IDGT(after)).All(r.ctx)
		if err != nil {
			return err
		}
		for _, row := range rows {
			choice, err := toChoice(row)
			if err != nil {
				return err
			}
			visit(choice)
			after = row.ID
		}
		if len(rows) < page {
			return nil
		}
	}
}

func toChoice(row *ent.Project) (skill.ProjectChoice, error) {
	choice := skill.ProjectChoice{Day: skill.Day(row.Day), Named: strings.Fields(row.Named)}
	choice.Project.Name = cmp.Or(row.Name, row.ID)
	if row.Name != "" {
		choice.Project.Key = row.ID
	}
	err := json.Unmarshal([]byte(row.Pins), &choice.Pins)
	return choice, err
}

// EachTaking calls visit for each revision of some skills that a project fetched or invoked since a day.
func (r UsageReader) EachTaking(since skill.Day, ids []string, visit func(skill.Taking)) error {
	for some := range slices.Chunk(ids, chunk) {
		var rows []ent.Tally
		err := r.ent.Tally.Query().
			Where(tally.SkillIDIn(some...), tally.DayGTE(int(since)), tally.ProjectNEQ(""),
				tally.Or(tally.FetchedGT(0), tally.InvokedGT(0))).
			GroupBy(tally.FieldSkillID, tally.FieldRevision, tally.FieldProject, tally.FieldProjectKey).
			Aggregate(sumOf(tally.FieldFetched), sumOf(tally.FieldInvoked),
				ent.As(ent.Max(tally.FieldDay), tally.FieldDay)).
			Scan(r.ctx, &rows)
		if err != nil {
			return err
		}
		for i := range rows {
			row := &rows[i]
			visit(skill.Taking{
				Project: skill.ProjectID{Name: row.Project, Key: row.ProjectKey}, Skill: row.SkillID,
				Revision: row.Revision, Count: int(countsOf(row).Taken()), Day: skill.Day(row.Day),
			})
		}
	}
	return nil
}

// SkillsNotLive returns those that someone may know of. Of its content, each has only the name.
func (r UsageReader) SkillsNotLive(v skill.Viewer) ([]*skill.Skill, error) {
	const skillBytes = 1 << 10
	rows, err := r.ent.Skill.Query().Where(entskill.StateNEQ(string(skill.StateLive)), seenBy(v)).WithHead().All(r.ctx)
	if err != nil {
		return nil, err
	}
	skills := convertAll(rows, func(row *ent.Skill) *skill.Skill {
		s := toIdentity(row)
		s.Revision = toRevisionRecord(row.Edges.Head)
		s.Name = row.Name
		return &s
	})
	return skills, r.loaded(skillBytes * len(skills))
}
