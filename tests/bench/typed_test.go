package bench

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/seeds"
)

// BenchmarkRankingTyped gives the hook's figures for the libraries that the weights were tuned with.
func BenchmarkRankingTyped(b *testing.B) {
	benchmarkTyped(b, "tuning", "general", "other", "marketing", "platform", "product")
}

// BenchmarkHeldOut gives them for the libraries that are kept out of all tuning. Do not run it while you tune.
func BenchmarkHeldOut(b *testing.B) { benchmarkTyped(b, "heldout", "office", "security") }

// benchmarkTyped offers the hook's suggestions for prompts as people type them, with the built-ins in each library.
func benchmarkTyped(b *testing.B, examplesSet string, sets ...string) {
	builtIn, err := seeds.Load()
	if err != nil {
		b.Fatal(err)
	}
	var m *embeddings
	for _, set := range sets {
		b.Run(set, func(b *testing.B) {
			skills, asked := library(b, set+"-library"), typedPrompts(b, set)
			for _, seed := range builtIn.Skills {
				if !slices.ContainsFunc(skills, func(c skill.Content) bool { return c.Name == seed.Name }) {
					skills = append(skills, seed)
				}
			}
			var meanings map[string]*search.Meaning
			measure := func(byWords, withModel string, snapshot *catalog.Snapshot) {
				b.Run(byWords, func(b *testing.B) { reportTyped(b, snapshot, asked, nil) })
				b.Run(withModel, func(b *testing.B) {
					if m == nil {
						m = newEmbeddings(b)
					}
					if meanings == nil {
						meanings = m.meanings(b, asked, true)
					}
					m.fill(b, snapshot.Passages())
					reportTyped(b, snapshot, asked, meanings)
				})
			}
			measure("words", "model", snapshotOf(skills))
			if examples := writtenExamples(b, examplesSet, set); len(examples) > 0 {
				measure("examples", "both", taughtSnapshot(skills, examples))
			}
		})
	}
}

func reportTyped(b *testing.B, snapshot *catalog.Snapshot, asked []request, meanings map[string]*search.Meaning) {
	ranking := snapshot.View(skill.Viewer{}).Ranking()
	var wanted, first, suggested, unwanted, silent, firm float64
	for _, r := range asked {
		options := catalog.MatchOptions{
			Task: r.Query, First: skill.MaxSuggestions, Typed: true, Meaning: meanings[r.Query],
		}
		offered := ranking.Match(options)
		if len(r.Relevant) == 0 {
			unwanted++
			silent += oneIf(len(offered) == 0)
			firm += oneIf(len(offered) > 0 && offered[0].Confidence >= search.DefaultFloor)
			continue
		}
		right := func(m catalog.Match) bool { return r.answeredBy(m.Item.Name) }
		options.MinConfidence = new(0.0)
		wanted++
		suggested += oneIf(slices.ContainsFunc(offered, right))
		first += oneIf(slices.IndexFunc(ranking.Match(options), right) == 0)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(first/wanted, "Hit@1")
	b.ReportMetric(suggested/wanted, "suggested")
	b.ReportMetric(silent/unwanted, "silent")
	b.ReportMetric(firm/unwanted, "firm-for-chatter")
}

// BenchmarkRankingKeywords asks a large library for the first two words of skills' names, as a search and as a prompt,
// and sends it chatter.
func BenchmarkRankingKeywords(b *testing.B) {
	skills := library(b, "library")
	view := snapshotOf(skills).View(skill.Viewer{})
	finds := func(task string, typed bool) float64 {
		return oneIf(len(view.Ranking().Match(catalog.MatchOptions{Task: task, First: 1, Typed: typed})) > 0)
	}
	var searched, typed, chatter, answered float64
	for _, c := range skills {
		words := strings.Split(c.Slug(), "-")
		task := strings.Join(words[:min(2, len(words))], " ")
		searched, typed = searched+finds(task, false), typed+finds(task, true)
	}
	for _, r := range typedPrompts(b, "general") {
		if len(r.Relevant) == 0 {
			chatter, answered = chatter+1, answered+finds(r.Query, true)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(searched/float64(len(skills)), "found")
	b.ReportMetric(typed/float64(len(skills)), "suggested")
	b.ReportMetric(1-answered/chatter, "silent")
}

func typedPrompts(b *testing.B, set string) []request { return testRows[request](b, "typed-"+set) }

// writtenExamples returns those that a model wrote for the skills of a library.
func writtenExamples(b *testing.B, set, library string) map[string][]string {
	examples := map[string][]string{}
	for _, row := range testRows[struct {
		Library, Skill string
		Examples       []string
	}](b, "examples-"+set) {
		if row.Library == library {
			examples[row.Skill] = row.Examples
		}
	}
	return examples
}

func testRows[Row any](b *testing.B, name string) []Row {
	data, err := os.ReadFile(filepath.Join("testdata", name+".jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	return readRows[Row](b, bytes.NewReader(data))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
