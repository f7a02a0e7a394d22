package search

import (
	"iter"
	"math"
	"strings"
	"testing"
)

// A toyModel gives each subject an axis, and puts any other text on one more.
// Every two of its vectors have at least its own value as their cosine.
type toyModel float64

var subjects = [][]string{{"vehicle", "automobile"}, {"invoice", "bill"}, {"refund", "reimburse"}}

func (m toyModel) embed(text string) *Vector {
	values := make([]float32, 11) // not a multiple of dot's stride
	var squares float64
	for axis, words := range subjects {
		for _, word := range words {
			values[axis] += float32(strings.Count(text, word))
		}
		squares += float64(values[axis] * values[axis])
	}
	if squares == 0 {
		values[len(subjects)], squares = 1, 1
	}
	values[len(values)-1] = float32(math.Sqrt(squares * float64(m/(1-m))))
	return NewVector("", values)
}

func (m toyModel) fill(passages iter.Seq[Passage]) {
	for passage := range passages {
		passage.Store(m.embed(strings.Join(passage.Texts(), " ")))
	}
}

func (m toyModel) ask(task string) Query {
	baseline := new(Baseline)
	m.fill(baseline.Passages())
	return Query{Task: task, Floor: DefaultFloor, Meaning: &Meaning{Task: m.embed(task), Baseline: baseline}}
}

func garageAndAccounts() Index[*doc] {
	return indexOf(&doc{Name: "garage", Description: "Service a vehicle"}, &doc{
		Name: "accounts", Description: "Send an invoice", NotFor: "Giving a refund on an invoice",
	})
}

func TestAParaphraseIsFoundWithOneConfidenceWhateverTheRangeOfCosines(t *testing.T) {
	var confidences []float64
	for _, model := range []toyModel{0, 0.75} {
		x := garageAndAccounts()
		model.fill(x.Passages())
		expect(t, x, Query{Task: "automobile"})
		expect(t, x, model.ask("hello there"))
		hit := expect(t, x, model.ask("automobile"), "garage")[0]
		if e := hit.Explanation(); len(e.Terms) > 0 || math.Abs(e.Meaning.Similarity-1) > 1e-6 {
			t.Errorf("explained as %+v and %+v", e.Terms, e.Meaning)
		}
		confidences = append(confidences, hit.Confidence)
	}
	if math.Abs(confidences[0]-confidences[1]) > 1e-4 {
		t.Errorf("the confidences are %v", confidences)
	}
}

func TestAnExplanationAddsUpWithBothSignals(t *testing.T) {
	x, model := garageAndAccounts(), toyModel(0.2)
	model.fill(x.Passages())
	hit := expect(t, x, model.ask("service my automobile"), "garage")[0]
	checkExplanation(t, hit)
	if e := hit.Explanation(); len(e.Terms) == 0 || e.Meaning.Score <= 0 {
		t.Errorf("explained as %+v and %+v", e.Terms, e.Meaning)
	}
}

func TestNotForLowersItsParaphraseAndAttractsNone(t *testing.T) {
	x, model := garageAndAccounts(), toyModel(0.2)
	model.fill(x.Passages())
	if hit := expect(t, x, model.ask("bill"), "accounts")[0]; hit.notFor != 1 {
		t.Errorf("a paraphrase of the description was lowered by %v", hit.notFor)
	}
	expect(t, x, model.ask("reimburse"))
	q := model.ask("reimburse this bill")
	q.Floor, q.Limit = 0, 1
	hit := expect(t, x, q, "accounts")[0]
	checkExplanation(t, hit)
	if hit.notFor > maxNotForFactor {
		t.Errorf("a paraphrase of not_for has the factor %v", hit.notFor)
	}
}

func TestADocumentWithoutAUsableVectorScoresAsByWordsAlone(t *testing.T) {
	for _, vector := range []*Vector{nil, NewVector("refused", nil), NewVector("another width", []float32{1, 2})} {
		x := garageAndAccounts()
		for passage := range x.Passages() {
			passage.Store(vector)
		}
		q := toyModel(0).ask("service a vehicle")
		hit, byWords := expect(t, x, q, "garage")[0], expect(t, x, Query{Task: q.Task}, "garage")[0]
		if hit.Confidence != byWords.Confidence || hit.Explanation().Meaning != nil {
			t.Errorf("with %+v the confidence is %v, not %v", vector, hit.Confidence, byWords.Confidence)
		}
	}
}

func TestMeaningIsIgnoredUntilTheBaselineIsEmbedded(t *testing.T) {
	x, model := garageAndAccounts(), toyModel(0.75)
	model.fill(x.Passages())
	expect(t, x, Query{Task: "automobile", Meaning: &Meaning{Task: model.embed("automobile"), Baseline: new(Baseline)}})
}

func TestVectorsStayWithTheirDocumentsThroughEdits(t *testing.T) {
	x, model := garageAndAccounts(), toyModel(0)
	model.fill(x.Passages())
	x = x.Edit([]string{"accounts"}, additions(&doc{Name: "accounts", Description: "Keep the books"}))
	expect(t, x, model.ask("automobile"), "garage")
	expect(t, x, model.ask("bill"))
}

func TestAPromptLosesByItsNearnessToChatter(t *testing.T) {
	for _, model := range []toyModel{0, 0.75} {
		x := garageAndAccounts()
		model.fill(x.Passages())
		q := model.ask("automobile")
		q.Typed = true
		checkExplanation(t, expect(t, x, q, "garage")[0])
		for i := range nearestChatter {
			q.Meaning.Baseline.chatterCells()[i].Store(model.embed("nice automobile"))
		}
		expect(t, x, q)
	}
}

func TestAParaphraseOfAnExampleFindsItsDocument(t *testing.T) {
	x := indexOf(&doc{Name: "accounts", Description: "Send an invoice", Examples: []string{"refund them"}})
	toyModel(0).fill(x.Passages())
	q := toyModel(0).ask("reimburse")
	checkExplanation(t, expect(t, x, q, "accounts")[0])
	q.Meaning.SkipExamples = true
	expect(t, x, q)
}
