package search

import (
	"math"
	"slices"
	"strings"
	"testing"
)

type doc Document

func (d *doc) Document() Document { return Document(*d) }

func additions(docs ...*doc) (all []Addition[*doc]) {
	var a Analyzer
	for _, d := range docs {
		all = append(all, Addition[*doc]{Item: d, Name: d.Name, Terms: a.Analyze((*Document)(d))})
	}
	return all
}

func indexOf(docs ...*doc) Index[*doc] { return Index[*doc]{}.Edit(nil, additions(docs...)) }

func names(hits []Hit[*doc]) (found []string) {
	for _, hit := range hits {
		found = append(found, hit.Item.Name)
	}
	return found
}

func expect(t *testing.T, x Index[*doc], q Query, want ...string) []Hit[*doc] {
	t.Helper()
	if q.Limit == 0 {
		q.Limit = 10
	}
	hits := x.Rank(q)
	if !slices.Equal(names(hits), want) {
		t.Fatalf("%.60q found %v, want %v", q.Task, names(hits), want)
	}
	return hits
}

// checkExplanation checks that the parts of an explanation add up to the score that ranked the hit.
func checkExplanation(t *testing.T, hit Hit[*doc]) {
	t.Helper()
	e := hit.Explanation()
	var total float64
	for _, term := range e.Terms {
		var fields float64
		for _, field := range term.Fields {
			fields += field.Score
		}
		if math.Abs(fields-term.Score) > 1e-9 {
			t.Errorf("the fields of %q add up to %v, not %v", term.Term, fields, term.Score)
		}
		total += term.Score
	}
	if e.Example != nil {
		total += e.Example.Score
	}
	if e.Meaning != nil {
		total += e.Meaning.Score
	}
	if total *= e.NotForFactor; !(math.Abs(total/e.Score-1) < 1e-4) {
		t.Errorf("the explanation adds up to %v, not %v", total, e.Score)
	}
	if !(0 < hit.Confidence && hit.Confidence < 1) || hit.Confidence != confidence(e.Score) {
		t.Errorf("a score of %v has confidence %v", e.Score, hit.Confidence)
	}
}

var lorem = strings.Repeat("Lorem ipsum dolor sit amet.\n", 20)

func TestAWordCountsByWhereItStands(t *testing.T) {
	x := indexOf(
		&doc{Name: "a", Body: lorem + "```\n# invoice\n```\n" + lorem},
		&doc{Name: "b", Body: lorem + "# Invoice\n" + lorem},
		&doc{Name: "c", Description: "Send an invoice", Body: lorem + lorem},
		&doc{Name: "invoice", Body: lorem + lorem},
		&doc{Name: "other", Body: lorem},
	)
	expect(t, x, Query{Task: "invoice"}, "invoice", "c", "b", "a")
	expect(t, x, Query{Task: "invoice", Limit: 2}, "invoice", "c")
}

func TestTheExactFormAndTheWordOrderDecideBetweenEquals(t *testing.T) {
	expect(t, indexOf(&doc{Name: "x", Body: "tests"}, &doc{Name: "y", Body: "testing"}), Query{Task: "testing"}, "y",
		"x")
	expect(t, indexOf(&doc{Name: "x", Body: "notes release"}, &doc{Name: "y", Body: "release notes"}),
		Query{Task: "release notes"}, "y", "x")
}

func TestTiesBreakByNameWhateverTheOrderOfArrival(t *testing.T) {
	var x Index[*doc]
	for _, name := range []string{"n4", "n2", "n5", "n1", "n3"} {
		x = x.Edit(nil, additions(&doc{Name: name, Description: "Rotate the keys"}))
	}
	expect(t, x, Query{Task: "rotate", Limit: 3}, "n1", "n2", "n3")
}

func TestNothingIsFoundWithoutAWordInCommon(t *testing.T) {
	x := indexOf(&doc{Name: "release-notes", Description: "Write the notes for a release"})
	for _, task := range []string{"", " ?! ", "thanks, that is all", "bake bread"} {
		expect(t, x, Query{Task: task})
	}
	expect(t, Index[*doc]{}, Query{Task: "release"})
	expect(t, x, Query{Task: "release", Limit: -1})
}

func TestTheDefaultFloorPassesASubjectAndStopsAPassingMention(t *testing.T) {
	x := indexOf(&doc{
		Name: "release-notes", Description: "Write the notes for a release",
		Body: lorem + "Ask which tools the team uses.",
	})
	expect(t, x, Query{Task: "write release notes", Floor: DefaultFloor}, "release-notes")
	expect(t, x, Query{Task: "what tools do you have?"}, "release-notes")
	expect(t, x, Query{Task: "what tools do you have?", Floor: DefaultFloor})
}

func TestNotForLowersANearerRequestAndAttractsNone(t *testing.T) {
	plain := &doc{Name: "research", Description: "Search the web for sources"}
	guarded := &doc{Name: plain.Name, Description: plain.Description, NotFor: "Searching local folders or a repository"}
	rival := &doc{Name: "shell", Description: "Lists folders", Body: lorem}
	with, without := indexOf(guarded, rival), indexOf(plain, rival)

	expect(t, without, Query{Task: "search local folders"}, "research", "shell")
	lowered := expect(t, with, Query{Task: "search local folders"}, "shell", "research")[1]
	if factor := lowered.Explanation().NotForFactor; factor < minNotForFactor || factor > maxNotForFactor {
		t.Errorf("not_for's factor is %v", factor)
	}
	checkExplanation(t, lowered)
	expect(t, with, Query{Task: "search local folders", Limit: 1}, "shell")

	q := Query{Task: "search the web for local sources"}
	if a, b := expect(t, with, q, "research")[0], expect(t, without, q, "research")[0]; a.Confidence != b.Confidence {
		t.Errorf("not_for moved a request nearer to the description from %v to %v", b.Confidence, a.Confidence)
	}
	expect(t, with, Query{Task: "local repository"})
}

func TestAnExplanationNamesTheWordsAndFieldsThatEarnedTheScore(t *testing.T) {
	x := indexOf(&doc{
		Name: "release-notes", Description: "Write a changelog", Body: "Release day.\n" + lorem + "# Releases\nrelease",
	})
	hit := expect(t, x, Query{Task: "Release notes, changelog and zebras"}, "release-notes")[0]
	checkExplanation(t, hit)
	var got []string
	for _, term := range hit.Explanation().Terms {
		line := term.Term + ":"
		for _, field := range term.Fields {
			line += " " + field.Field
		}
		got = append(got, line)
	}
	if want := []string{
		"release: name body", "notes: name", "changelog: description", "release notes: name",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAHitStaysExplainableAfterOtherQueries(t *testing.T) {
	x := indexOf(&doc{Name: "alpha"}, &doc{Name: "beta"})
	first := expect(t, x, Query{Task: "alpha"}, "alpha")[0]
	expect(t, x, Query{Task: "beta"}, "beta")
	checkExplanation(t, first)
}

func TestAVeryLongTaskIsRankedByItsStartAndEnd(t *testing.T) {
	x := indexOf(&doc{Name: "alpha"}, &doc{Name: "middle"}, &doc{Name: "omega"})
	paste := strings.Repeat("é ", maxTaskBytes)
	expect(t, x, Query{Task: "alpha " + paste + " middle " + paste + " omega"}, "alpha", "omega")
}
