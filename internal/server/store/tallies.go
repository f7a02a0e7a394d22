package store

import (
	"strconv"
	"strings"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent/predicate"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/ent/tally"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// TallyFilter selects the uses, since a day, of the skills that are not deleted, or of one in any state.
type TallyFilter struct {
	Since skill.Day
	// Each of these, if it is set, leaves fewer skills.
	Viewer     *skill.Viewer
	Collection *skill.CollectionID
	SkillID    string
}

// tallyLine is a tally as one text. No name of an agent or a project holds a tab or a line break.
//
// SQLite takes seconds to sort a year's tallies for each GROUP BY, and one to hand them over column by column.
// So the index tally_lines holds this very expression, and a query only joins each skill's lines.
const tallyLine = "day || '\t' || revision || '\t' || suggested || '\t' || fetched || '\t' || invoked || '\t' || " +
	"agent || '\t' || project_key || '\t' || project"

// Sums adds up the uses that a filter selects, by everything at once.
func (r UsageReader) Sums(f TallyFilter) (*skill.UsageSums, error) {
	query, args := r.linesQuery(f)
	rows, err := r.ent.QueryContext(r.ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	sums := skill.NewUsageSums()
	for rows.Next() {
		var id, lines string
		if err := rows.Scan(&id, &lines); err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(lines, "\n") {
			sums.Add(parseTally(id, line))
		}
	}
	return sums, rows.Err()
}

// linesQuery selects each skill's id and lines.
func (r UsageReader) linesQuery(f TallyFilter) (query string, args []any) {
	skills := []predicate.Skill{notDeleted()}
	if f.SkillID != "" {
		skills = []predicate.Skill{entskill.ID(f.SkillID)}
	}
	if f.Viewer != nil {
		skills = append(skills, seenBy(*f.Viewer))
	}
	if f.Collection != nil {
		skills = append(skills, at(skill.Location{Collection: *f.Collection}))
	}
	build := sql.Dialect(r.dialect)
	ids := build.Select(entskill.FieldID).From(sql.Table(entskill.Table))
	entskill.And(skills...)(ids)
	return build.Select(tally.FieldSkillID).AppendSelectExpr(sql.Raw("string_agg(" + tallyLine + ", '\n')")).
		From(sql.Table(tally.Table)).Where(sql.And(sql.In(tally.FieldSkillID, ids),
		sql.GTE(tally.FieldDay, int(f.Since)))).
		GroupBy(tally.FieldSkillID).Query()
}

func parseTally(skillID, line string) (skill.TallyKey, skill.Counts) {
	text := func() (field string) {
		field, line, _ = strings.Cut(line, "\t")
		return field
	}
	number := func() int64 {
		n, _ := strconv.ParseInt(text(), 10, 64) // the database wrote it
		return n
	}
	key := skill.TallyKey{Skill: skillID, Day: skill.Day(number()), Revision: int(number())}
	counts := skill.Counts{Suggested: number(), Fetched: number(), Invoked: number()}
	key.Agent = text()
	key.Project = skill.ProjectID{Key: text(), Name: text()}
	return key, counts
}
