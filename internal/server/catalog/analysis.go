package catalog

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// AnalysisFormat names how an analysis is made. A stored one of another format is made again.
// Raise the first number with any change to the compression, or to the outline.
const AnalysisFormat = 4*1000 + search.TermsFormat

// analyzers remember the words that they have stemmed.
var analyzers = sync.Pool{New: func() any { return new(search.Analyzer) }}

// Analyze works out what a snapshot needs of a content.
func Analyze(c *skill.Content) skill.Analysis {
	terms := termsOf(new(search.DocumentOf(c)))
	return skill.Analysis{Body: pack(c.Body), Terms: terms, Outline: outlineOf(c)}
}

func outlineOf(c *skill.Content) skill.Outline {
	return skill.Outline{References: c.SkillReferences(nil), RuleMarkers: skill.RuleIDs(c.Body), BodyBytes: len(c.Body)}
}

func termsOf(document *search.Document) search.Terms {
	analyzer := analyzers.Get().(*search.Analyzer)
	defer analyzers.Put(analyzer)
	return analyzer.Analyze(document)
}

// taughtTerms returns a skill's terms, given those of its content alone.
func taughtTerms(e *Entry, ofContent search.Terms) search.Terms {
	if len(e.Examples) == 0 {
		return ofContent
	}
	return termsOf(new(e.Document()))
}

// AnalyzeAll analyzes some contents, on up to so many cores.
func AnalyzeAll(contents map[skill.ContentID]*skill.Content, cores int) map[skill.ContentID]skill.Analysis {
	ids := slices.Collect(maps.Keys(contents))
	made := make(map[skill.ContentID]skill.Analysis, len(ids))
	var mu sync.Mutex
	inParallel(len(ids), cores, func(i int) {
		analysis := Analyze(contents[ids[i]])
		mu.Lock()
		defer mu.Unlock()
		made[ids[i]] = analysis
	})
	return made
}

// inParallel calls work for each number below n, on up to so many cores.
func inParallel(n, cores int, work func(i int)) {
	var workers sync.WaitGroup
	var taken atomic.Int64
	run := func() {
		for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
			work(i - 1)
		}
	}
	for range min(n, cores, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(run)
	}
	run()
	workers.Wait()
}
