// Package encoder runs a small sentence-transformers model of the BERT family in this process, without cgo.
package encoder

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"
)

// Encoder turns tokens into a vector. It is safe for concurrent use, and each call uses one core.
type Encoder struct {
	vocabulary vocabulary
	// maxTokens is the most that the model reads, with the two that frame a text.
	maxTokens    int
	width, heads int
	// firstToken says that a text's vector is that of its first token, and not the mean of all.
	firstToken bool

	// These have a row for each token of the vocabulary, for each position, and for each kind of segment.
	words, positions, segments []float32
	norm                       layerNorm
	layers                     []layer
}

type layer struct {
	query, key, value, mix, expand, contract linear
	attentionNorm, outputNorm                layerNorm
}

// Encode returns the vector of some tokens, with a length of 1. It reads as many of them as the model can.
// It fails only if ctx ends.
func (e *Encoder) Encode(ctx context.Context, tokens []Token) ([]float32, error) {
	tokens = slices.Concat([]Token{e.vocabulary.first}, tokens[:min(len(tokens), e.MaxTokens())],
		[]Token{e.vocabulary.last})
	state := make([]float32, len(tokens)*e.width)
	for i, token := range tokens {
		sum := row(state, i, e.width)
		f32.Add(sum, row(e.words, int(token), e.width), row(e.positions, i, e.width))
		f32.Add(sum, sum, row(e.segments, 0, e.width))
	}
	e.norm.apply(state)
	w := e.newWorkspace(len(tokens))
	for i := range e.layers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		e.layers[i].apply(state, w)
	}
	vector := slices.Clone(row(state, 0, e.width))
	for i := 1; i < len(tokens) && !e.firstToken; i++ {
		f32.Add(vector, vector, row(state, i, e.width))
	}
	f32.Normalize(vector, vector)
	return vector, nil
}

// MaxTokens is how much of a text the model reads.
func (e *Encoder) MaxTokens() int { return e.maxTokens - 2 }

func row(matrix []float32, i, width int) []float32 { return matrix[i*width : (i+1)*width] }

// A workspace holds what the layers compute for one text. The matrices have a row for each token.
type workspace struct {
	tokens, width, heads              int
	query, key, value, attended, wide []float32
	// columns is one head's values with a row for each dimension. weights and gate are single rows.
	columns, weights, gate []float32
}

func (e *Encoder) newWorkspace(tokens int) *workspace {
	matrix := func(width int) []float32 { return make([]float32, tokens*width) }
	wide := len(e.layers[0].expand.bias)
	return &workspace{
		tokens: tokens, width: e.width, heads: e.heads,
		query: matrix(e.width), key: matrix(e.width), value: matrix(e.width), attended: matrix(e.width),
		wide: matrix(wide), columns: matrix(e.width / e.heads), weights: matrix(1), gate: make([]float32, wide),
	}
}

func (l *layer) apply(state []float32, w *workspace) {
	l.query.apply(w.query, state)
	l.key.apply(w.key, state)
	l.value.apply(w.value, state)
	for head := range w.heads {
		w.attend(head)
	}
	change := w.query // which is free again
	l.mix.apply(change, w.attended)
	f32.Add(state, state, change)
	l.attentionNorm.apply(state)

	l.expand.apply(w.wide, state)
	for values := range slices.Chunk(w.wide, len(w.gate)) {
		gelu(values, w.gate)
	}
	l.contract.apply(change, w.wide)
	f32.Add(state, state, change)
	l.outputNorm.apply(state)
}

// attend fills one head's share of attended.
func (w *workspace) attend(head int) {
	size := w.width / w.heads
	from := head * size
	for token := range w.tokens {
		for i, value := range w.value[token*w.width+from:][:size] {
			w.columns[i*w.tokens+token] = value
		}
	}
	scale := float32(1 / math.Sqrt(float64(size)))
	for token := range w.tokens {
		at := token*w.width + from
		f32.DotProductStrided(w.weights, w.key[from:], w.query[at:][:size], w.tokens, size, w.width)
		softmax(w.weights, scale)
		f32.DotProductStrided(w.attended[at:][:size], w.columns, w.weights, size, w.tokens, w.tokens)
	}
}

func softmax(values []float32, scale float32) {
	f32.Affine(values, values, scale, -scale*f32.Max(values))
	f32.ExpInPlace(values)
	f32.Scale(values, values, 1/f32.Sum(values))
}

// gelu uses the usual approximation by tanh, written as a sigmoid. It is within 0.0005 of the exact function.
func gelu(values, gate []float32) {
	const slope, bend = 1.5957691216, 0.044715
	f32.Mul(gate, values, values)
	f32.Affine(gate, gate, slope*bend, slope)
	f32.Mul(gate, gate, values)
	f32.SigmoidInPlace(gate)
	f32.Mul(values, values, gate)
}

// A linear layer has a row of weights for each output.
type linear struct{ weights, bias []float32 }

// apply is nearly all of the work. It takes the weights in blocks that fit the processor's first cache,
// so that each is read from memory once for all tokens.
func (l *linear) apply(out, in []float32) {
	const blockValues, kernelRows = 6 << 10, 4
	outputs := len(l.bias)
	inputs := len(l.weights) / outputs
	block := kernelRows * max(1, blockValues/inputs/kernelRows)
	for from := 0; from < outputs; from += block {
		rows := min(block, outputs-from)
		for token := range len(in) / inputs {
			f32.DotProductStrided(out[token*outputs+from:][:rows], l.weights[from*inputs:], row(in, token, inputs),
				rows, inputs, inputs)
		}
	}
	for values := range slices.Chunk(out, outputs) {
		f32.Add(values, values, l.bias)
	}
}

type layerNorm struct {
	weights, bias []float32
	epsilon       float64
}

func (n *layerNorm) apply(state []float32) {
	for values := range slices.Chunk(state, len(n.bias)) {
		f32.AddScalar(values, values, -f32.Mean(values))
		variance := float64(f32.SumOfSquares(values)) / float64(len(values))
		f32.Scale(values, values, float32(1/math.Sqrt(variance+n.epsilon)))
		f32.FMA(values, values, n.weights, n.bias)
	}
}
