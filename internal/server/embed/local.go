package embed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/encoder"
)

const (
	// typedTokens holds the whole of most prompts, and takes about as long as the rest of a hook.
	typedTokens = 24
	// minTokens are read of a task however slow the machine is.
	minTokens = 12
)

// A local model runs in this process.
type local struct {
	options Options
	folder  string
	// published is nil if the operator fills the folder.
	published *encoder.Published
	encoder   atomic.Pointer[encoder.Encoder]
	// perToken is the time that a token has taken lately, in nanoseconds.
	perToken atomic.Int64
	// pause grows with each failure to load, since a try may download or read the whole model.
	pause time.Duration
}

// A LoadError says why the model cannot run in this process.
type LoadError struct {
	// Problem has no path or address, so any caller may read it.
	Problem    string
	cause      error
	retryAfter time.Duration
}

func (e *LoadError) Error() string { return e.cause.Error() }

var errNotLoaded = errors.New("the embedding model is not loaded yet")

// IsDownloadable reports whether a model's name stands for one that is downloaded, and not for a folder.
func IsDownloadable(model string) bool {
	return strings.EqualFold(model, encoder.MiniLM.Name()) || strings.EqualFold(model, encoder.MiniLM.Repository)
}

// newLocal accepts a path that leads nowhere, since a server must start while a volume is missing.
func newLocal(options Options) (*local, error) {
	if IsDownloadable(options.Model) {
		folder := filepath.Join(options.Downloads, encoder.MiniLM.Name())
		return &local{options: options, folder: folder, published: &encoder.MiniLM}, nil
	}
	if _, err := os.Stat(options.Model); err != nil && !strings.ContainsAny(options.Model, `/\`) {
		return nil, fmt.Errorf("the embedding model %q is neither %s nor a folder; an endpoint's model needs "+
			"--embeddings-url too", options.Model, encoder.MiniLM.Name())
	}
	folder, err := filepath.Abs(options.Model)
	return &local{options: options, folder: folder}, err
}

func (l *local) name() string { return filepath.Base(l.folder) }

func (l *local) Prepare(ctx context.Context, progress Progress) error {
	if l.encoder.Load() != nil {
		return nil
	}
	if err := l.download(ctx, progress); err != nil {
		return l.failure("the model is missing or damaged, and its download failed; the server's log has the cause",
			fmt.Errorf("%w; check the network, or set HF_ENDPOINT to a mirror", err))
	}
	loaded, err := encoder.Load(os.DirFS(l.folder))
	if err != nil {
		return l.failure("the model is missing or damaged: "+err.Error(),
			fmt.Errorf("the folder %s holds no usable model: %w", l.folder, err))
	}
	l.encoder.Store(loaded)
	return nil
}

func (l *local) download(ctx context.Context, progress Progress) error {
	if l.published == nil {
		return nil
	}
	told := -1
	return l.published.Download(ctx, l.folder, func(done, total int64) {
		if percent := 10 * int(10*done/total); percent > told {
			told = percent
			progress(percent, total)
		}
	})
}

func (l *local) failure(problem string, cause error) error {
	l.pause = min(time.Hour, max(2*time.Second, 2*l.pause))
	return &LoadError{Problem: "matching goes by words, since " + problem, cause: cause, retryAfter: l.pause}
}

func (l *local) Ping(ctx context.Context) ([]float32, error) {
	vectors, err := l.Documents(ctx, []string{PingText})
	if err != nil {
		return nil, err
	}
	if first := vectors[0][0]; !(-1 <= first && first <= 1) { // one NaN among the weights spreads to every value
		l.encoder.Store(nil)
		return nil, l.failure("the model is damaged: its vectors are not numbers",
			fmt.Errorf("the model in %s gives vectors that are not numbers", l.folder))
	}
	return vectors[0], nil
}

func (l *local) Query(ctx context.Context, task string, typed bool) ([]float32, error) {
	e := l.encoder.Load()
	if e == nil {
		return nil, errNotLoaded
	}
	limit := e.MaxTokens()
	if typed {
		limit = min(limit, typedTokens)
	}
	if deadline, ok := ctx.Deadline(); ok {
		const margin = 2 // the machine may be busier than it was
		limit = min(limit, max(minTokens, int(int64(time.Until(deadline))/margin/max(1, l.perToken.Load()))))
	}
	tokens := e.Tokens(l.options.QueryPrefix + ends(strings.TrimSpace(task), MaxTextBytes))
	if len(tokens) > limit {
		tokens = slices.Delete(tokens, limit-limit/3, len(tokens)-limit/3)
	}
	return l.encode(ctx, e, tokens)
}

// Documents uses one core, and leaves the others to requests.
func (l *local) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	e := l.encoder.Load()
	if e == nil {
		return nil, errNotLoaded
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		var err error
		tokens := e.Tokens(l.options.DocumentPrefix + start(text, MaxTextBytes))
		if vectors[i], err = l.encode(ctx, e, tokens); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// encode also keeps perToken, as a moving average.
func (l *local) encode(ctx context.Context, e *encoder.Encoder, tokens []encoder.Token) ([]float32, error) {
	began := time.Now()
	vector, err := e.Encode(ctx, tokens)
	latest := int64(time.Since(began)) / int64(max(minTokens, min(len(tokens), e.MaxTokens())))
	l.perToken.Store((3*l.perToken.Load() + latest) / 4)
	return vector, err
}

func (*local) Close() {}
