package bench

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// BenchmarkUsageReport asks for a year's whole report, as `skillgraph usage` does, of a million tallies.
// They are spread evenly over 1,000 skills, 200 projects and 4 agents, and each skill has 20 people.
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

// storeTallies writes one day after another, up to today. Each tally has one fetch.
func storeTallies(b *testing.B, db string, ids []string, total, days int) {
	s, err := store.Open(b.Context(), db)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	random := rand.New(rand.NewPCG(1, 2))
	agents := []string{"claude-code", "codex", "cursor", "gemini-cli"}
	today := skill.DayOf(time.Now())
	for left := days; left > 0; left-- {
		batch := skill.UsageBatch{Tallies: map[skill.TallyKey]skill.Counts{}, Visits: map[skill.Visit]skill.Day{}}
		for len(batch.Tallies) < total/left {
			project := strconv.Itoa(random.IntN(200))
			key := skill.TallyKey{
				Day: today - skill.Day(left-1), Skill: ids[random.IntN(len(ids))], Revision: 1,
				Project: skill.ProjectID{Name: "project-" + project, Key: skill.HashOf(project).String()},
				Agent:   agents[random.IntN(len(agents))],
			}
			batch.Tallies[key] = skill.Counts{Suggested: random.Int64N(20), Fetched: 1, Invoked: random.Int64N(3)}
			if left <= 30 {
				person := skill.HashOf(key.Skill, strconv.Itoa(random.IntN(20))).String()
				batch.Visits[skill.Visit{Skill: key.Skill, Person: person}] = key.Day
			}
		}
		total -= len(batch.Tallies)
		if _, err := s.Write(b.Context(), "bench", func(tx *store.Tx) error { return tx.Usage.Add(&batch) }); err != nil {
			b.Fatal(err)
		}
	}
}
