package bench

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	_ "modernc.org/sqlite"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// labelledSets pairs each set of requests with the library that answers it.
var labelledSets = []struct{ requests, library string }{
	{"prompts", "library"}, {"tasks", "library"}, {"brief", "brief-library"},
}

// A ranker returns the names of the best skills for a task whose confidence reaches a floor.
type ranker func(task string, first int, floor float64) []string

func snapshotOf(contents []skill.Content) *catalog.Snapshot { return taughtSnapshot(contents, nil) }

func taughtSnapshot(contents []skill.Content, examples map[string][]string) *catalog.Snapshot {
	delta := skill.Delta{Whole: true}
	for i, content := range contents {
		s := skill.Skill{Revision: skill.Revision{Content: content, ContentID: content.Identify()}, ID: fmt.Sprint(i)}
		s.Examples = examples[content.Name]
		delta.Skills = append(delta.Skills, s)
	}
	return catalog.Empty().Advance(delta)
}

// rankerOf matches as the server does, so a user-only skill is never found. A task that meanings lacks goes by words.
func rankerOf(snapshot *catalog.Snapshot, meanings map[string]*search.Meaning) ranker {
	view := snapshot.View(skill.Viewer{})
	return func(task string, first int, floor float64) (names []string) {
		for _, match := range view.Ranking().Match(catalog.MatchOptions{
			Task: task, First: first, MinConfidence: &floor, Meaning: meanings[task],
		}) {
			names = append(names, match.Item.Name)
		}
		return names
	}
}

func rankerByWords(contents []skill.Content) ranker { return rankerOf(snapshotOf(contents), nil) }

// BenchmarkRankingQuality ranks by words, with no floor.
func BenchmarkRankingQuality(b *testing.B) {
	for _, set := range labelledSets {
		b.Run(set.requests, func(b *testing.B) {
			reportQuality(b, rankerByWords(library(b, set.library)), requests(b, set.requests))
		})
	}
}

// reportQuality counts a request towards Recall@10 if any skill that answers it is among the first ten.
func reportQuality(b *testing.B, rank ranker, asked []request) {
	var first, inTen, reciprocal float64
	for _, r := range asked {
		if at := slices.IndexFunc(rank(r.Query, 10, 0), r.answeredBy); at >= 0 {
			inTen, reciprocal = inTen+1, reciprocal+1/float64(at+1)
			if at == 0 {
				first++
			}
		}
	}
	n := float64(len(asked))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(first/n, "Hit@1")
	b.ReportMetric(inTen/n, "Recall@10")
	b.ReportMetric(reciprocal/n, "MRR@10")
}

// BenchmarkRankingFloor applies the default floor to random libraries of several sizes, and to the brief one.
func BenchmarkRankingFloor(b *testing.B) {
	benchmarkFloor(b, func(_ *testing.B, contents []skill.Content) ranker { return rankerByWords(contents) })
}

func benchmarkFloor(b *testing.B, build func(*testing.B, []skill.Content) ranker) {
	all, prompts, offtopic := library(b, "library"), requests(b, "prompts"), requests(b, "offtopic")
	for _, size := range []int{10, 100, 1000, len(all)} {
		b.Run(fmt.Sprint(size, "-skills"), func(b *testing.B) {
			// The shuffled library is dealt out, so that nearly every prompt is asked once at each size.
			shuffled := slices.Clone(all)
			rand.New(rand.NewPCG(1, uint64(size))).Shuffle(len(all), func(i, j int) {
				shuffled[i], shuffled[j] = shuffled[j], shuffled[i]
			})
			var tally floorTally
			for some := range slices.Chunk(shuffled, size) {
				if len(some) > size*9/10 {
					tally.add(build(b, some), some, prompts, offtopic)
				}
			}
			tally.report(b)
		})
	}
	b.Run("brief", func(b *testing.B) {
		var tally floorTally
		skills := library(b, "brief-library")
		tally.add(build(b, skills), skills, requests(b, "brief"), offtopic)
		tally.report(b)
	})
}

type floorTally struct{ prompts, right, rightWithoutFloor, offtopic, silent float64 }

func (t *floorTally) add(rank ranker, skills []skill.Content, prompts, offtopic []request) {
	for _, r := range prompts {
		if !slices.ContainsFunc(skills, func(c skill.Content) bool { return r.answeredBy(c.Name) }) {
			continue
		}
		t.prompts++
		if slices.ContainsFunc(rank(r.Query, 1, search.DefaultFloor), r.answeredBy) {
			t.right++
		}
		if slices.ContainsFunc(rank(r.Query, 1, 0), r.answeredBy) {
			t.rightWithoutFloor++
		}
	}
	for _, r := range offtopic {
		t.offtopic++
		if len(rank(r.Query, 1, search.DefaultFloor)) == 0 {
			t.silent++
		}
	}
}

func (t *floorTally) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(t.silent/t.offtopic, "silent")
	b.ReportMetric(t.right/t.prompts, "Hit@1")
	b.ReportMetric(t.rightWithoutFloor/t.prompts, "Hit@1-no-floor")
}

// BenchmarkRankingSpeed times the best ten for every third prompt, against SQLite's FTS5 in memory.
func BenchmarkRankingSpeed(b *testing.B) {
	skills := library(b, "library")
	var prompts []request
	for three := range slices.Chunk(requests(b, "prompts"), 3) {
		prompts = append(prompts, three[0])
	}
	ours, theirs := timePerRequest(rankerByWords(skills), prompts), timePerRequest(fts5(b, skills), prompts)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()*1e6, "µs/prompt")
	b.ReportMetric(theirs.Seconds()*1e6, "FTS5-µs/prompt")
	b.ReportMetric(float64(theirs)/float64(ours), "times-FTS5")
}

// timePerRequest asks each request once, or in rounds until a second has passed, so that one pause does not decide it.
func timePerRequest(rank ranker, asked []request) time.Duration {
	began, count := time.Now(), 0
	for ; time.Since(began) < time.Second; count += len(asked) {
		for _, r := range asked {
			rank(r.Query, 10, 0)
		}
	}
	return time.Since(began) / time.Duration(count)
}

// fts5 ranks with the porter tokenizer, the distinct words joined by OR, and weights 10, 5 and 1. It has no floor.
func fts5(b *testing.B, skills []skill.Content) ranker {
	succeed := func(_ any, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	db, err := sql.Open("sqlite", ":memory:")
	succeed(db, err)
	b.Cleanup(func() { _ = db.Close() })
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	succeed(db.Exec(`CREATE VIRTUAL TABLE skills USING fts5(name, description, body, tokenize = 'porter')`))
	for _, c := range skills {
		succeed(db.Exec(`INSERT INTO skills VALUES (?, ?, ?)`, c.Name, c.Description, c.Body))
	}
	succeed(db.Exec(`INSERT INTO skills(skills) VALUES ('optimize')`))
	return func(task string, first int, _ float64) (names []string) {
		words := strings.FieldsFunc(strings.ToLower(task), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r)
		})
		rows, err := db.Query(`SELECT rowid FROM skills WHERE skills MATCH ? ORDER BY bm25(skills, 10, 5, 1) LIMIT ?`,
			`"`+strings.Join(skill.Distinct(words), `" OR "`)+`"`, first)
		succeed(rows, err)
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			var id int
			succeed(nil, rows.Scan(&id))
			names = append(names, skills[id-1].Name)
		}
		succeed(nil, rows.Err())
		return names
	}
}
