package bench

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// BenchmarkRankingTyped offers the hook's suggestions for prompts as developers type them. Only the set "tuning" was looked at.
func BenchmarkRankingTyped(b *testing.B) {
	for _, set := range []struct{ prompts, library string }{{"heldout", "typed-library"}, {"other", "other-library"}, {"tuning", "typed-library"}} {
		b.Run(set.prompts, func(b *testing.B) {
			view := snapshotOf(library(b, set.library)).View(skill.Viewer{})
			file, err := os.Open(filepath.Join("testdata", "typed-"+set.prompts+".jsonl"))
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = file.Close() }()
			var wanted, first, suggested, unwanted, silent float64
			for _, r := range readRows[request](b, file) {
				right := func(m catalog.Match) bool { return r.answeredBy(m.Item.Name) }
				offered := view.Match(catalog.MatchOptions{Task: r.Query, First: 3, Typed: true})
				if len(r.Relevant) == 0 {
					unwanted, silent = unwanted+1, silent+oneIf(len(offered) == 0)
					continue
				}
				wanted, suggested = wanted+1, suggested+oneIf(slices.ContainsFunc(offered, right))
				first += oneIf(slices.ContainsFunc(view.Match(catalog.MatchOptions{Task: r.Query, First: 1, MinConfidence: new(0.0)}), right))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first/wanted, "Hit@1")
			b.ReportMetric(suggested/wanted, "suggested")
			b.ReportMetric(silent/unwanted, "silent")
		})
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
