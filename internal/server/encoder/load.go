package encoder

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"
)

// The files of a model's folder, as sentence-transformers saves it. It may lack the last two.
const (
	configFile    = "config.json"
	tokenizerFile = "tokenizer.json"
	weightsFile   = "model.safetensors"
	lengthFile    = "sentence_bert_config.json"
	poolingFile   = "1_Pooling/config.json"
)

// A config is what the model's three files of settings say.
type config struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Width      int     `json:"hidden_size"`
	Wide       int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Words      int     `json:"vocab_size"`
	Positions  int     `json:"max_position_embeddings"`
	Segments   int     `json:"type_vocab_size"`
	Epsilon    float64 `json:"layer_norm_eps"`
	MaxTokens  int     `json:"max_seq_length"`
	FirstToken bool    `json:"pooling_mode_cls_token"`
}

// Load reads a model. No error holds the folder's path.
func Load(folder fs.FS) (*Encoder, error) {
	c, err := readConfig(folder)
	if err != nil {
		return nil, err
	}
	e := &Encoder{maxTokens: c.MaxTokens, width: c.Width, heads: c.Heads, firstToken: c.FirstToken}
	if e.vocabulary, err = readVocabulary(folder, c.Words); err != nil {
		return nil, err
	}
	if err := e.readWeights(folder, c); err != nil {
		return nil, err
	}
	return e, nil
}

func readConfig(folder fs.FS) (*config, error) {
	c := new(config)
	for _, name := range []string{configFile, lengthFile, poolingFile} {
		if err := readJSON(folder, name, c); err != nil && (name == configFile || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
	}
	c.MaxTokens = min(cmp.Or(c.MaxTokens, c.Positions), c.Positions)
	switch {
	case c.Type != "bert" || !strings.HasPrefix(c.Activation, "gelu"):
		return nil, fmt.Errorf("only BERT models run in this process, and %s describes %q with %q",
			configFile, c.Type, c.Activation)
	case min(c.Width, c.Wide, c.Heads, c.Layers, c.Words, c.Segments, c.MaxTokens-2) < 1 || c.Width%c.Heads != 0:
		return nil, damaged(configFile, errors.New("its sizes do not fit together"))
	}
	return c, nil
}

func readVocabulary(folder fs.FS, size int) (vocabulary, error) {
	var file struct {
		Normalizer struct {
			Lowercase    bool
			StripAccents *bool `json:"strip_accents"`
		}
		Model struct{ Vocab json.RawMessage }
	}
	if err := readJSON(folder, tokenizerFile, &file); err != nil {
		return vocabulary{}, err
	}
	v := vocabulary{lowerCase: file.Normalizer.Lowercase}
	v.stripAccents = *cmp.Or(file.Normalizer.StripAccents, &v.lowerCase)
	notWordPiece := fmt.Errorf("only WordPiece tokenizers run in this process, and %s describes another", tokenizerFile)
	if json.Unmarshal(file.Model.Vocab, &v.pieces) != nil {
		return v, notWordPiece
	}
	for marker, token := range map[string]*Token{"[CLS]": &v.first, "[SEP]": &v.last, "[UNK]": &v.unknown} {
		var known bool
		if *token, known = v.pieces[marker]; !known {
			return v, notWordPiece
		}
	}
	for _, token := range v.pieces {
		if token < 0 || int(token) >= size {
			return v, damaged(tokenizerFile, errors.New("it has tokens that the model lacks"))
		}
	}
	return v, nil
}

func (e *Encoder) readWeights(folder fs.FS, c *config) error {
	data, err := readFile(folder, weightsFile)
	if err != nil {
		return err
	}
	t := tensors{config: c}
	if t.file, err = safetensors.Deserialize(data); err != nil {
		return damaged(weightsFile, err)
	}
	e.words = t.read("embeddings.word_embeddings.weight", c.Words, c.Width)
	e.positions = t.read("embeddings.position_embeddings.weight", c.Positions, c.Width)
	e.segments = t.read("embeddings.token_type_embeddings.weight", c.Segments, c.Width)
	e.norm = t.layerNorm("embeddings.LayerNorm")
	for i := 0; i < c.Layers && t.err == nil; i++ {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		e.layers = append(e.layers, layer{
			query:         t.linear(at+"attention.self.query", c.Width, c.Width),
			key:           t.linear(at+"attention.self.key", c.Width, c.Width),
			value:         t.linear(at+"attention.self.value", c.Width, c.Width),
			mix:           t.linear(at+"attention.output.dense", c.Width, c.Width),
			attentionNorm: t.layerNorm(at + "attention.output.LayerNorm"),
			expand:        t.linear(at+"intermediate.dense", c.Wide, c.Width),
			contract:      t.linear(at+"output.dense", c.Width, c.Wide),
			outputNorm:    t.layerNorm(at + "output.LayerNorm"),
		})
	}
	return t.err
}

// tensors reads weights by name, and keeps the first error.
type tensors struct {
	*config
	file safetensors.SafeTensors
	err  error
}

func (t *tensors) read(name string, shape ...int) []float32 {
	view, found := t.file.Tensor(name)
	fits := slices.EqualFunc(view.Shape(), shape, func(has uint64, want int) bool { return has == uint64(want) })
	if !found || !fits || view.DType() != safetensors.F32 {
		t.err = cmp.Or(t.err, fmt.Errorf("%s has no %s of %v 32-bit floats", weightsFile, name, shape))
		return nil
	}
	values := make([]float32, len(view.Data())/4)
	_, _ = binary.Decode(view.Data(), binary.LittleEndian, values) // the sizes agree
	return values
}

func (t *tensors) linear(name string, outputs, inputs int) linear {
	return linear{t.read(name+".weight", outputs, inputs), t.read(name+".bias", outputs)}
}

func (t *tensors) layerNorm(name string) layerNorm {
	return layerNorm{t.read(name+".weight", t.Width), t.read(name+".bias", t.Width), t.Epsilon}
}

func readJSON(folder fs.FS, name string, into any) error {
	data, err := readFile(folder, name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return damaged(name, err)
	}
	return nil
}

func readFile(folder fs.FS, name string) ([]byte, error) {
	data, err := fs.ReadFile(folder, name)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s cannot be read: %w", name, cause.Err)
	}
	return data, err
}

func damaged(name string, cause error) error { return fmt.Errorf("%s is damaged: %w", name, cause) }
