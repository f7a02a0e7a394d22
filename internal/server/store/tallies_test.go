package store

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// SQLite uses the index only for the very same expression, and rebuilding the table would lose it.
func TestSumsReadNothingButTheIndexOfLines(t *testing.T) {
	s := open(t, storetest.SQLite(t))
	plan := read(t, s, func(r *Reader) (plan string, _ error) {
		query, args := r.Usage.linesQuery(TallyFilter{Viewer: &skill.Viewer{User: "ada"}})
		rows, err := r.ent.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+query, args...)
		if err != nil {
			return "", err
		}
		defer rows.Close()
		for rows.Next() {
			var step string
			check(t, rows.Scan(new(int), new(int), new(int), &step))
			plan += step + "\n"
		}
		return plan, rows.Err()
	})
	if !strings.Contains(plan, "COVERING INDEX tally_lines") || strings.Contains(plan, "B-TREE") {
		t.Errorf("the plan is:\n%s", plan)
	}
}
