package encoder

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tphakala/simd/f32"

	"github.com/skillgraph/skillgraph/internal/server/encoder/encodertest"
)

func loadMiniLM(t testing.TB) *Encoder {
	e, err := Load(os.DirFS(encodertest.Folder(t)))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestTokensAndVectorsAgreeWithTheReference(t *testing.T) {
	e := loadMiniLM(t)
	data, err := os.ReadFile("testdata/reference.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var want struct {
			Text   string
			Tokens []Token
			Vector []float32
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			t.Fatal(err)
		}
		tokens := e.Tokens(want.Text)
		if read := tokens[:min(len(tokens), e.MaxTokens())]; !slices.Equal(read, want.Tokens) {
			t.Errorf("%q has the tokens\n%v, want\n%v", want.Text, read, want.Tokens)
		}
		vector, err := e.Encode(t.Context(), tokens)
		f32.Normalize(want.Vector, want.Vector)
		cosine := f32.DotProduct(vector, want.Vector)
		if agrees := cosine >= 0.9999; err != nil || !agrees {
			t.Errorf("%.40q has a cosine of %v with the reference, and the error %v", want.Text, cosine, err)
		}
		t.Logf("%.6f %.40q", cosine, want.Text)
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Encode(ended, e.Tokens("too late")); !errors.Is(err, context.Canceled) {
		t.Errorf("after its context ended, Encode returned %v", err)
	}
}

func TestAFolderThatHoldsNoUsableModelIsRefusedWithTheCause(t *testing.T) {
	const settings = `{"model_type":"bert","hidden_act":"gelu","hidden_size":4,"intermediate_size":8,"vocab_size":3,
		"num_attention_heads":2,"num_hidden_layers":1,"max_position_embeddings":8,"type_vocab_size":1}`
	const pieces = `{"model":{"vocab":{"[CLS]":0,"[SEP]":1,"[UNK]":2}}}`
	const noTensors = "\x02\x00\x00\x00\x00\x00\x00\x00{}"
	for _, c := range []struct{ file, content, want string }{
		{configFile, "", "config.json cannot be read"},
		{configFile, "<html>", "config.json is damaged"},
		{configFile, strings.Replace(settings, "bert", "mpnet", 1), `describes "mpnet"`},
		{configFile, strings.Replace(settings, `heads":2`, `heads":0`, 1), "sizes do not fit"},
		{tokenizerFile, `{"model":{"vocab":[["<s>",0]]}}`, "only WordPiece"},
		{tokenizerFile, strings.Replace(pieces, "2", "7", 1), "tokens that the model lacks"},
		{weightsFile, "", "model.safetensors cannot be read"},
		{weightsFile, "version https://git-lfs.github.com/spec/v1", "model.safetensors is damaged"},
		{weightsFile, noTensors[:9], "model.safetensors is damaged"},
		{weightsFile, noTensors, "has no embeddings.word_embeddings.weight"},
	} {
		folder := fstest.MapFS{configFile: {Data: []byte(settings)}, tokenizerFile: {Data: []byte(pieces)}}
		delete(folder, c.file)
		if c.content != "" {
			folder[c.file] = &fstest.MapFile{Data: []byte(c.content), Mode: fs.ModePerm}
		}
		if _, err := Load(folder); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s as %q, got %v, want %q", c.file, c.content, err, c.want)
		}
	}
}

// BenchmarkEncode times the prompt that testdata/reference.py times with onnxruntime.
func BenchmarkEncode(b *testing.B) {
	e := loadMiniLM(b)
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		if _, err := e.Encode(b.Context(), e.Tokens("why does the build fail on the main branch")); err != nil {
			b.Fatal(err)
		}
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(times[0].Seconds()*1000, "best-ms")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}
