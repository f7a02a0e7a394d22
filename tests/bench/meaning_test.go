package bench

import (
	"cmp"
	"flag"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	embeddingsURL = flag.String("embeddings-url", "",
		"an OpenAI-compatible embeddings endpoint; without it, the model runs in this process")
	embeddingsModel = flag.String("embeddings-model", "", "the model's name or folder")
	queryPrefix     = flag.String("embeddings-query-prefix", "", "what the model wants before a task")
	documentPrefix  = flag.String("embeddings-document-prefix", "", "what the model wants before a skill")
)

// BenchmarkMeaning gives the figures for vectors alone, and for words and vectors together.
// BenchmarkRankingQuality and BenchmarkRankingFloor give those for words alone.
func BenchmarkMeaning(b *testing.B) {
	m := newEmbeddings(b)
	for _, set := range labelledSets {
		b.Run(set.requests, func(b *testing.B) {
			asked, snapshot := m.requests(b, set.requests), snapshotOf(library(b, set.library))
			m.fill(b, snapshot.Passages())
			b.Run("vectors", func(b *testing.B) { reportQuality(b, m.byCosine(snapshot), asked) })
			b.Run("both", func(b *testing.B) {
				both := rankerOf(snapshot, m.tasks)
				reportQuality(b, both, asked)
				b.ReportMetric(timePerRequest(both, asked).Seconds()*1e6, "µs/request")
			})
		})
	}
	b.Run("floor", func(b *testing.B) {
		for _, set := range []string{"prompts", "brief", "offtopic"} {
			m.requests(b, set)
		}
		benchmarkFloor(b, func(b *testing.B, contents []skill.Content) ranker {
			snapshot := snapshotOf(contents)
			m.fill(b, snapshot.Passages())
			return rankerOf(snapshot, m.tasks)
		})
	})
}

// embeddings remembers vectors by text, so that the endpoint is asked once and its time is in no figure.
type embeddings struct {
	client    *embed.Client
	baseline  search.Baseline
	documents map[string]*search.Vector
	tasks     map[string]*search.Meaning
}

func newEmbeddings(b *testing.B) *embeddings {
	if *embeddingsModel == "" {
		b.Skip("this needs a model: pass -embeddings-model all-MiniLM-L6-v2")
	}
	client, err := embed.New(embed.Options{
		URL: *embeddingsURL, Model: *embeddingsModel, Key: os.Getenv("SKILLGRAPH_EMBEDDINGS_KEY"),
		QueryPrefix: *queryPrefix, DocumentPrefix: *documentPrefix, Downloads: *dataFolder,
	})
	if err == nil {
		err = client.Prepare(b.Context(), func(int, int64) {})
	}
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(client.Close)
	m := &embeddings{client: client, documents: map[string]*search.Vector{}, tasks: map[string]*search.Meaning{}}
	m.fill(b, m.baseline.Passages())
	return m
}

func (m *embeddings) fill(b *testing.B, passages iter.Seq[search.Passage]) {
	for passage := range passages {
		text := strings.Join(passage.Texts(), "\x00")
		if m.documents[text] == nil {
			vectors, err := m.client.Documents(b.Context(), passage.Texts())
			if err != nil {
				b.Fatal(err)
			}
			m.documents[text] = search.NewVector("", search.MeanVector(vectors))
		}
		passage.Store(m.documents[text])
	}
}

// requests reads a set, and adds its queries to tasks.
func (m *embeddings) requests(b *testing.B, set string) []request {
	asked := requests(b, set)
	if m.tasks[asked[0].Query] == nil {
		maps.Copy(m.tasks, m.meanings(b, asked, false))
	}
	return asked
}

func (m *embeddings) meanings(b *testing.B, asked []request, typed bool) map[string]*search.Meaning {
	meanings := map[string]*search.Meaning{}
	for _, r := range asked {
		values, err := m.client.Query(b.Context(), cmp.Or(search.Request(r.Query), r.Query), typed)
		if err != nil {
			b.Fatal(err)
		}
		meanings[r.Query] = &search.Meaning{Task: search.NewVector("", values), Baseline: &m.baseline}
	}
	return meanings
}

// byCosine ranks by vectors alone, which the server never does. It has no floor.
func (m *embeddings) byCosine(snapshot *catalog.Snapshot) ranker {
	type candidate struct {
		name   string
		vector *search.Vector
		cosine float64
	}
	var all []candidate
	for passage := range snapshot.Passages() {
		if passage.Facet == search.Whole {
			all = append(all, candidate{name: passage.Item.Document().Name, vector: passage.Load()})
		}
	}
	return func(task string, first int, _ float64) (names []string) {
		for i := range all {
			all[i].cosine, _ = m.tasks[task].Task.Cosine(all[i].vector)
		}
		slices.SortFunc(all, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(b.cosine, a.cosine), cmp.Compare(a.name, b.name))
		})
		for _, c := range all[:min(first, len(all))] {
			names = append(names, c.name)
		}
		return names
	}
}
