package bench

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// BenchmarkRankingTyped offers the hook's suggestions for prompts as developers type them.
// Only the set "tuning" was looked at.
func BenchmarkRankingTyped(b *testing.B) {
	for _, set := range []struct{ prompts, library string }{
		{"heldout", "typed-library"}, {"other", "other-library"}, {"tuning", "typed-library"},
	} {
		b.Run(set.prompts, func(b *testing.B) {
			view := snapshotOf(library(b, set.library)).View(skill.Viewer{})
			var wanted, first, suggested, unwanted, silent float64
			for _, r := range typedPrompts(b, set.prompts) {
				right := func(m catalog.Match) bool { return r.answeredBy(m.Item.Name) }
				offered := view.Ranking().Match(catalog.MatchOptions{Task: r.Query, First: 3, Typed: true})
				if len(r.Relevant) == 0 {
					unwanted, silent = unwanted+1, silent+oneIf(len(offered) == 0)
					continue
				}
				wanted, suggested = wanted+1, suggested+oneIf(slices.ContainsFunc(offered, right))
				first += oneIf(
					slices.ContainsFunc(
						view.Ranking().Match(catalog.MatchOptions{Task: r.Query, First: 1, MinConfidence: new(0.0)}),
						right,
					),
				)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first/wanted, "Hit@1")
			b.ReportMetric(suggested/wanted, "suggested")
			b.ReportMetric(silent/unwanted, "silent")
		})
	}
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
	for _, r := range typedPrompts(b, "tuning") {
		if len(r.Relevant) == 0 {
			chatter, answered = chatter+1, answered+finds(r.Query, true)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(searched/float64(len(skills)), "found")
	b.ReportMetric(typed/float64(len(skills)), "suggested")
	b.ReportMetric(1-answered/chatter, "silent")
}

func typedPrompts(b *testing.B, set string) []request {
	data, err := os.ReadFile(filepath.Join("testdata", "typed-"+set+".jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	return readRows[request](b, bytes.NewReader(data))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
