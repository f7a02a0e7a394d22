package bench

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// taughtRanker ranks with the examples of the skills that are chosen.
func taughtRanker(contents []skill.Content, examples map[string][]string, chosen func(name string) bool) ranker {
	examples = maps.Clone(examples)
	maps.DeleteFunc(examples, func(name string, _ []string) bool { return !chosen(name) })
	return rankerOf(taughtSnapshot(contents, examples), nil)
}

// BenchmarkRankingTaught asks each request once, while its skill has up to five of its other requests as examples.
// It also teaches a random half of the skills, and asks the requests of the others.
func BenchmarkRankingTaught(b *testing.B) {
	for _, set := range []struct {
		requests, library string
		folds             int
	}{{"brief", "brief-library", 6}, {"prompts", "library", 3}} {
		b.Run(set.requests, func(b *testing.B) {
			skills, all, random := library(b, set.library), requests(b, set.requests), rand.New(rand.NewPCG(7, 7))
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			untaught := rankerByWords(skills)
			var taught, others, othersBefore, othersAfter, slowdown float64
			for fold := range set.folds {
				asked, examples := dealFold(all, fold, set.folds)
				half := map[string]bool{}
				for _, c := range skills {
					half[c.Name] = random.IntN(2) == 0
				}
				withAll := taughtRanker(skills, examples, func(string) bool { return true })
				withHalf := taughtRanker(skills, examples, func(name string) bool { return half[name] })
				for _, r := range asked {
					hit := func(rank ranker) float64 {
						return oneIf(slices.ContainsFunc(rank(r.Query, 1, 0), r.answeredBy))
					}
					if taught += hit(withAll); !half[r.Relevant[0]] {
						others, othersBefore, othersAfter = others+1, othersBefore+hit(untaught),
							othersAfter+hit(withHalf)
					}
				}
				if fold == 0 {
					timed := func(rank ranker) func() float64 {
						return func() float64 { return float64(timePerRequest(rank, asked)) }
					}
					_, _, slowdown = alternate(rounds, timed(withAll), timed(untaught))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(taught/float64(len(all)), "Hit@1")
			b.ReportMetric(100*(othersBefore-othersAfter)/others, "points-lost-by-untaught")
			b.ReportMetric(slowdown, "times-as-long")
		})
	}
}

func dealFold(all []request, fold, folds int) (asked []request, examples map[string][]string) {
	examples = map[string][]string{}
	for i, r := range all {
		if name := r.Relevant[0]; i%folds == fold {
			asked = append(asked, r)
		} else if len(examples[name]) < 5 {
			examples[name] = append(examples[name], skill.Shorten(r.Query, skill.MaxExampleLength))
		}
	}
	return asked, examples
}
