// Package embed turns text into vectors, through an OpenAI-compatible endpoint or with a model in this process.
package embed

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const (
	// BatchSize is the most texts sent at once. OpenAI takes 2,048, but on a
	// local server a match's own request waits behind the batch in progress.
	BatchSize = 8
	// MaxTextBytes is about 250 tokens of prose: what the smallest common models
	// read, and half of what llama.cpp accepts by default.
	MaxTextBytes = 1000
	// PingText is what Ping embeds.
	PingText = "ping"
)

// Options names a model, and perhaps its endpoint.
type Options struct {
	// URL is the server's address, its API root (ending in /v1) or the full path.
	// Without it, the model runs in this process.
	URL string `json:"url,omitempty"`
	// Model is the endpoint's name for it. Without a URL it is all-MiniLM-L6-v2 or a folder.
	Model string `json:"model"`
	// Key is sent as a bearer token, if set.
	Key string `json:"-"`
	// The prefixes are put before tasks and documents exactly as given, for models that were trained with them.
	QueryPrefix    string `json:"queryPrefix,omitempty"`
	DocumentPrefix string `json:"documentPrefix,omitempty"`
	// Downloads is the folder that holds a folder for each downloaded model.
	Downloads string `json:"-"`
}

// Progress hears of each tenth of a download.
type Progress func(percent int, totalBytes int64)

// A Source makes vectors.
type Source interface {
	// Prepare downloads and loads the model if that is still to do. One goroutine at a time may call it.
	Prepare(ctx context.Context, progress Progress) error
	// Ping returns the vector of PingText as a document. It shows that the model answers, and which model it is.
	Ping(ctx context.Context) ([]float32, error)
	// Query returns the vector of a task, or of a long one's start and end.
	// With typed, a person is waiting at their prompt.
	Query(ctx context.Context, task string, typed bool) ([]float32, error)
	// Documents returns a vector for the start of each text, in order.
	// It is nil for a text that the model refuses while it accepts others.
	Documents(ctx context.Context, texts []string) ([][]float32, error)
	// Close drops idle connections. The source stays usable.
	Close()
}

// Client calls one model. It is safe for concurrent use.
type Client struct {
	Source
	options Options
}

// New checks the options. It neither calls an endpoint, which may start later, nor reads a model.
func New(options Options) (*Client, error) {
	options.Model = strings.TrimSpace(options.Model)
	if options.URL != "" {
		source, err := newRemote(options)
		if err != nil {
			return nil, err
		}
		return &Client{source, options}, nil
	}
	source, err := newLocal(options)
	if err != nil {
		return nil, err
	}
	options.Model = source.name()
	return &Client{source, options}, nil
}

// Model is the model's name.
func (c *Client) Model() string { return c.options.Model }

// InProcess reports whether the model takes this server's own time.
func (c *Client) InProcess() bool { return c.options.URL == "" }

// ID names the vector of a document, or the mean one of several, under this model and document prefix.
func (c *Client) ID(documents ...string) string {
	return digest(c.options.Model, c.options.DocumentPrefix)[:16] + "-" + TextID(documents...)
}

// TextID is the part of an ID that is the same under every model.
func TextID(documents ...string) string {
	read := make([]string, len(documents))
	for i, document := range documents {
		read[i] = start(document, MaxTextBytes)
	}
	return digest(read...)
}

// SplitID returns the part of an ID that stands for the model, and the part that stands for the text.
func SplitID(id string) (model, text string) {
	model, text, _ = strings.Cut(id, "-")
	return model, text
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

func start(text string, size int) string {
	return strings.TrimSpace(strings.ToValidUTF8(text[:min(size, len(text))], ""))
}

func ends(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size*3/4]+"\n"+text[len(text)-size/4+1:], "")
}
