package catalog

import (
	"bytes"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/klauspost/compress/zstd"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// AnalysisFormat names how an analysis is made. A stored one of another format is made again.
// Raise the first number with any change to DocumentOf or to the compression.
const AnalysisFormat = 1*1000 + search.TermsFormat

// Analyzer makes analyses. One serves many contents, but only one goroutine. The zero value is ready.
type Analyzer struct{ terms search.Analyzer }

// Analyze works out what a snapshot needs of a content.
func (a *Analyzer) Analyze(c *skill.Content) skill.Analysis {
	document := DocumentOf(c)
	packed := compressor().EncodeAll([]byte(c.Body), nil)
	return skill.Analysis{Body: bytes.Clone(packed), Terms: a.terms.Analyze(&document)} // a clone has no room to spare
}

// AnalyzeMissing returns the analyses that a delta lacks.
func AnalyzeMissing(delta *skill.Delta) map[skill.ContentID]skill.Analysis {
	var missing []*skill.Skill
	for i, sk := range delta.Skills {
		if _, known := delta.Analyses[sk.ContentID]; !known && !sk.Deleted {
			missing = append(missing, &delta.Skills[i])
		}
	}
	var mu sync.Mutex
	made := make(map[skill.ContentID]skill.Analysis, len(missing))
	inParallel(len(missing), func(i int, analyzer *Analyzer) {
		analysis := analyzer.Analyze(&missing[i].Content)
		mu.Lock()
		defer mu.Unlock()
		made[missing[i].ContentID] = analysis
	})
	return made
}

// inParallel calls work for each number below n. Only a large job, such as a start, takes every core.
func inParallel(n int, work func(i int, analyzer *Analyzer)) {
	const perWorker = 500
	var workers sync.WaitGroup
	var taken atomic.Int64
	run := func() {
		var analyzer Analyzer
		for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
			work(i-1, &analyzer)
		}
	}
	for range min(runtime.GOMAXPROCS(0), n/perWorker) - 1 {
		workers.Go(run)
	}
	run()
	workers.Wait()
}

// DocumentOf returns the text by which a content is matched.
func DocumentOf(c *skill.Content) search.Document {
	return search.Document{Name: c.Name, Description: matchDescription(c), Body: c.Body, NotFor: c.NotFor}
}

// matchDescription is the description with the frontmatter keys that say when to use the skill.
func matchDescription(c *skill.Content) string {
	lines := []string{c.Description}
	frontmatter := c.Frontmatter.Object()
	for _, key := range []string{"use_for", "when_to_use"} {
		values, ok := frontmatter[key].([]any)
		if !ok {
			values = []any{frontmatter[key]}
		}
		for _, value := range values {
			if line, ok := value.(string); ok {
				lines = append(lines, line)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// These are made when first needed, since the same binary is also a hook that has to start quickly. Their options are valid.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(128<<10), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
		return decoder
	})
)

// A body is a skill's body. A snapshot keeps it compressed.
type body struct {
	size   int
	plain  string
	packed []byte
	// recent is the text as it was last unpacked, until the next garbage collection.
	recent atomic.Pointer[weak.Pointer[string]]
}

func (b *body) text() string {
	if b.packed == nil {
		return b.plain
	}
	if recent := b.recent.Load(); recent != nil {
		if text := recent.Value(); text != nil {
			return *text
		}
	}
	text := unpack(b.packed)
	b.recent.Store(new(weak.Make(&text)))
	return text
}

func unpack(packed []byte) string {
	text, err := decompressor().DecodeAll(packed, nil)
	if err != nil {
		panic("the table of analyses is damaged; delete its rows, and they are made again: " + err.Error())
	}
	return string(text)
}
