package search

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestATaskThatIsNearlyAnExampleFindsEvenALongDocument(t *testing.T) {
	taught := &doc{
		Name: "kiln", Body: strings.Repeat(lorem, 50),
		Examples: []string{"bisque the bowls", "my mugs came out cracked"},
	}
	hit := expect(t, indexOf(taught, &doc{Name: "other", Body: lorem}),
		Query{Task: "mugs came out cracked", Floor: DefaultFloor}, "kiln")[0]
	if example := hit.Explanation().Example; example == nil || example.Task != taught.Examples[1] {
		t.Errorf("the explanation has the example %v", example)
	}
}

func TestNoNearExampleIsPassedOver(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	phrase := func() string {
		words := make([]string, 1+random.IntN(30))
		for i := range words {
			words[i] = fmt.Sprint("w", random.IntN(60))
		}
		return strings.Join(words, " ")
	}
	var docs []*doc
	for i := range 20 {
		docs = append(docs, &doc{Name: fmt.Sprint("d", i), Examples: []string{phrase(), phrase(), phrase()}})
	}
	x := indexOf(docs...)
	for range 100 {
		for _, hit := range x.Rank(Query{Task: phrase(), Limit: 20}) {
			checkExplanation(t, hit) // which looks at every example
		}
	}
}

func TestShorthandFindsWhatItStandsForAndChatterNothing(t *testing.T) {
	x := indexOf(&doc{Name: "pull-requests", Description: "Open a pull request", Body: lorem +
		"Try it, look ahead, then go."}, &doc{Name: "other", Body: lorem})
	hit := expect(t, x, Query{Task: "make a PR", Typed: true, TypedFloor: true}, "pull-requests")[0]
	checkExplanation(t, hit)
	if term := hit.Explanation().Terms[0].Term; !strings.HasPrefix(term, "pr → ") {
		t.Errorf("the best term is %q", term)
	}
	expect(t, x, Query{Task: "yes go ahead and try", Typed: true, TypedFloor: true})
}

func TestASearchForACommonSubjectPassesTheFloorInALargeLibrary(t *testing.T) {
	docs := []*doc{
		{Name: "code-review", Description: "Review code before it is merged", Body: "A code review finds faults."},
	}
	for i := range 2000 {
		docs = append(docs, &doc{
			Name: fmt.Sprint("d", i), Body: lorem + []string{"review", "code", "", "", "", "", "", "", "", ""}[i%10],
		})
	}
	x := indexOf(docs...)
	expect(t, x, Query{Task: "code review", Floor: DefaultFloor, Limit: 1}, "code-review")
	expect(t, x, Query{Task: "code review", Typed: true, TypedFloor: true, Limit: 1}, "code-review")
}
