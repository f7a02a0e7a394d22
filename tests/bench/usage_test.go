package bench

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// BenchmarkUsageReport asks for a year's whole report, as `skillgraph usage` does, of a million tallies.
// They are spread evenly over 1,000 skills, 199 projects and 4 agents, and each skill has 20 people.
func BenchmarkUsageReport(b *testing.B) {
	const skills, tallies, days = 1000, 1_000_000, 365
	db := storetest.SQLite(b)
	s := rig.Spawn(b, db)
	ids := make([]string, skills)
	for i := range ids {
		ids[i] = s.Create(fmt.Sprint("skill-", i), "A skill.", "Do it.")
	}
	s.Kill()
	storeTallies(b, db, ids, tallies, days-1) // a day less, since the run may pass midnight
	s = rig.Spawn(b, db)
	c, err := client.New(s.URL, "")
	if err != nil {
		b.Fatal(err)
	}
	var cpu, wall []float64
	for range 5 {
		before := cpuMS(s.Caller)
		wall = append(wall, milliseconds(func() {
			report, err := client.GetUsage(b.Context(), c, nil, days, "", "", 20)
			if err != nil {
				b.Fatal(err)
			} else if report.Usage.Total.Fetched != tallies {
				b.Fatalf("the report has %d fetches", report.Usage.Total.Fetched)
			}
		}))
		cpu = append(cpu, cpuMS(s.Caller)-before)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(cpu, 50), "cpu-ms")
	b.ReportMetric(percentile(wall, 50), "ms")
}

// storeTallies writes tallies of the last days, each with one fetch. Through the store that takes minutes.
func storeTallies(b *testing.B, location string, ids []string, total, days int) {
	db, err := sql.Open("sqlite", location+"?_pragma=cache_size(-500000)")
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	list, _ := json.Marshal(ids) // of plain values
	const skills = `CREATE TEMP TABLE ids (n integer PRIMARY KEY, id text);
		INSERT INTO ids SELECT key, value FROM json_each($1)`
	const tallies = `WITH RECURSIVE rows(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM rows WHERE n + 1 < $1)
		INSERT INTO tallies (id, day, skill_id, revision, project, project_key, agent, suggested, fetched, invoked)
		SELECT format('%032d', rows.n), $2 - rows.n * $3 / $1, ids.id, 1, 'project-' || (rows.n % 199),
			format('%032x', rows.n % 199), 'agent-number-' || (rows.n % 1009 % 4), rows.n % 19, 1, rows.n % 3
		FROM rows CROSS JOIN ids ON ids.n = rows.n % $4`
	const visits = `INSERT INTO visits (id, skill_id, day)
		SELECT ids.id || '/' || people.n, ids.id, $1 FROM ids, ids AS people WHERE people.n < 20`
	db.SetMaxOpenConns(1) // which has the temporary table
	run := func(statement string, args ...any) {
		if _, err := db.ExecContext(b.Context(), statement, args...); err != nil {
			b.Fatal(err)
		}
	}
	today := int(skill.DayOf(time.Now()))
	run(skills, string(list))
	run(tallies, total, today, days, len(ids))
	run(visits, today)
}
