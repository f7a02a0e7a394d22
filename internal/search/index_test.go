package search

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// TestMain fixes the seed of the properties, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var (
	anyName = rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprint(rapid.SampledFrom([]string{"deploy", "review"}).Draw(t, "word"), "-",
			rapid.IntRange(0, 19).Draw(t, "number"))
	})
	anyText = rapid.Map(rapid.SliceOfN(
		rapid.SampledFrom(strings.Fields("deploy deploys review the code C++ getUser 报告 test")), 0, 6,
	),
		func(words []string) string { return strings.Join(words, " ") })
	anyDocs = rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) *doc {
		return &doc{
			Name: anyName.Draw(t, "name"), Description: anyText.Draw(t, "description"), Body: anyText.Draw(t, "body"),
			NotFor: anyText.Draw(t, "not_for"),
		}
	}), 0, 12, func(d *doc) string { return d.Name })
)

// results is everything that a caller can learn from a query.
func results(x Index[*doc], task string) []any {
	all := []any{x.Len()}
	for _, hit := range x.Rank(Query{Task: task, Limit: 8}) {
		all = append(all, hit.Item, hit.Confidence, hit.Explanation())
	}
	return all
}

// apply changes a model of an index, and returns the names that the change removes or replaces.
func apply(live map[string]*doc, remove []string, add []*doc) []string {
	for _, name := range remove {
		delete(live, name)
	}
	for _, d := range add {
		live[d.Name], remove = d, append(remove, d.Name)
	}
	return remove
}

func TestAnEditedIndexRanksExactlyAsAFreshOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var x Index[*doc]
		live := map[string]*doc{}
		for range rapid.IntRange(1, 15).Draw(t, "edits") {
			task, add := anyText.Draw(t, "task"), anyDocs.Draw(t, "add")
			old, before := x, results(x, task)
			x = x.Edit(apply(live, rapid.SliceOfN(anyName, 0, 3).Draw(t, "remove"), add), additions(add...))
			if diff := cmp.Diff(results(indexOf(slices.Collect(maps.Values(live))...), task),
				results(x, task)); diff != "" {
				t.Fatalf("(-fresh +edited)\n%s", diff)
			}
			if diff := cmp.Diff(before, results(old, task)); diff != "" {
				t.Fatalf("the edit changed the index before it:\n%s", diff)
			}
		}
	})
}

func TestAnOverlayRanksExactlyAsAFreshIndexAndLeavesItsBaseAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		below, top, task := anyDocs.Draw(t, "base"), anyDocs.Draw(t, "top"), anyText.Draw(t, "task")
		live := map[string]*doc{}
		apply(live, nil, below)
		base := indexOf(below...)
		overlay := Join(base.Without(apply(live, nil, top)), indexOf(top...))
		if diff := cmp.Diff(results(indexOf(slices.Collect(maps.Values(live))...), task),
			results(overlay, task)); diff != "" {
			t.Fatalf("(-fresh +overlay)\n%s", diff)
		}
		if diff := cmp.Diff(results(indexOf(below...), task), results(base, task)); diff != "" {
			t.Fatalf("the overlay changed its base:\n%s", diff)
		}
	})
}

func TestALibraryOfSeveralSegmentsStaysInFewPartsUnderEdits(t *testing.T) {
	docs := make([]*doc, 2*maxSegment+10)
	for i := range docs {
		docs[i] = &doc{Name: fmt.Sprint("n", i), Description: "common"}
	}
	x := indexOf(docs...)
	for i := 0; i < len(docs); i += 5 {
		docs[i] = &doc{Name: docs[i].Name, Description: "edited common"}
		x = x.Edit([]string{docs[i].Name}, additions(docs[i]))
	}
	if len(x.parts) > 16 {
		t.Errorf("the index has %d parts", len(x.parts))
	}
	for _, task := range []string{"common", "edited", "n4095 n4096 n8201"} {
		if diff := cmp.Diff(results(indexOf(docs...), task), results(x, task)); diff != "" {
			t.Errorf("%q (-fresh +edited)\n%s", task, diff)
		}
	}
}

func TestAFewRemovedDocumentsDoNotCountTowardsACommonWord(t *testing.T) {
	docs := make([]*doc, 600)
	for i := range docs {
		docs[i] = &doc{
			Name: fmt.Sprint([]string{"common ", "", ""}[i%3], "n", i), Description: []string{"common", "other"}[i%2],
		}
	}
	edited := indexOf(docs...).Edit([]string{docs[0].Name, docs[599].Name}, nil)
	if diff := cmp.Diff(results(indexOf(docs[1:599]...), "common other"), results(edited, "common other")); diff != "" {
		t.Errorf("(-fresh +edited)\n%s", diff)
	}
}

func TestSomeGroupsOfAnIndexRankExactlyAsAnIndexOfOnlyThem(t *testing.T) {
	var all []Addition[*doc]
	for i := range 1500 {
		a := additions(&doc{
			Name:        fmt.Sprint([]string{"common ", ""}[i%2], "n", i),
			Description: strings.Repeat("common ", i%5) + strings.Repeat("late ", i%20/15),
		})[0]
		a.Group = fmt.Sprint(i % 20)
		all = append(all, a)
	}
	x := Index[*doc]{}.Edit(nil, all)
	rapid.Check(t, func(t *rapid.T) {
		groups := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("0 1 2 3 7 9 15 16 19 none")), 0, 6).Draw(t, "groups")
		added, removed := all[rapid.IntRange(0, 1499).Draw(t, "added")].Name,
			all[rapid.IntRange(0, 1499).Draw(t, "removed")].Name
		alone := slices.DeleteFunc(slices.Clone(all), func(a Addition[*doc]) bool {
			return a.Name == removed || a.Name != added && !slices.Contains(groups, a.Group)
		})
		picked := x.Edit([]string{removed}, nil).Only(groups, []string{added})
		if diff := cmp.Diff(results(Index[*doc]{}.Edit(nil, alone), "common late"),
			results(picked, "common late")); diff != "" {
			t.Fatalf("(-alone +picked)\n%s", diff)
		}
	})
}

func TestTermsAreMadeAsTheirFormatSays(t *testing.T) {
	body := strings.Repeat("Run getUser on the C++ servers, résumé 报告的 テスト.\n# A heading\n```\n# code\n```\n", 40)
	terms := new(Analyzer).Analyze(&Document{
		Name: "deploy-it", Description: "Deploys things.", NotFor: "Reviews", Body: body,
	})
	if got := fmt.Sprintf("%d %x", TermsFormat, sha256.Sum256(terms))[:18]; got != "4 c55a3b09327fabea" {
		t.Errorf("terms changed, so stored ones are stale: raise TermsFormat, and then expect %q here", got)
	}
}

func TestARadixSortAgreesWithComparing(t *testing.T) {
	values := make([]uint64, 5000)
	for i := range values {
		values[i] = uint64(newTerm(uint64(i%700), stem))<<24 | uint64(i)
	}
	want := slices.Sorted(slices.Values(values))
	if sortFrom(20, values); !slices.Equal(values, want) {
		t.Error("the orders differ")
	}
}
