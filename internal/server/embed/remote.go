package embed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// minTextBytes fits every model, so a text that is refused at this length is refused for another reason.
const minTextBytes = 125

// A remote model is behind an OpenAI-compatible endpoint.
// No error holds the key, a text or the endpoint's own words, which may quote either.
type remote struct {
	options Options
	http    *http.Client
}

// newRemote checks the options. It does not call the endpoint, which may start later.
func newRemote(options Options) (*remote, error) {
	options.Key = strings.TrimSpace(options.Key)
	address, err := endpoint(options.URL, options.Key)
	switch {
	case err != nil:
		return nil, err
	case options.Model == "":
		return nil, errors.New("an embeddings URL needs the name of a model too")
	case strings.ContainsFunc(options.Key, unicode.IsControl):
		return nil, errors.New("the embeddings key holds a line break or another control character")
	}
	options.URL = address.String()
	const idleConnections = 32 // concurrent matches should not each pay for a handshake
	transport := &http.Transport{MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: requestTimeout}
	if !isThisMachine(address.Hostname()) {
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &remote{options: options, http: &http.Client{
		Transport: transport,
		// The text and the key go only where the operator said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// endpoint completes a URL as it was typed. A key never crosses the network over plain HTTP.
func endpoint(typed, key string) (*url.URL, error) {
	typed = strings.TrimSpace(typed)
	hasScheme := strings.Contains(typed, "://")
	if !hasScheme {
		typed = "http://" + typed
	}
	u, err := url.Parse(typed)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the embeddings URL must look like http://localhost:11434 or https://host/v1")
	}
	hasSecret := key != "" || u.User != nil || u.RawQuery != "" // some endpoints take their key in the query
	if hasSecret && u.Scheme == "http" && !isThisMachine(u.Hostname()) {
		if hasScheme {
			return nil, errors.New("the embeddings URL would send a key, a password or a query to another machine " +
				"unencrypted; use https://, or a tunnel to localhost, or leave those out")
		}
		u.Scheme = "https"
	}
	u.Path = strings.TrimRight(u.Path, "/")
	switch {
	case u.Path == "", u.Path == "/api/embed", u.Path == "/api/embeddings": // Ollama's own paths speak another format
		u.Path = "/v1/embeddings"
	case !strings.HasSuffix(u.Path, "/embeddings"):
		u.Path += "/embeddings"
	}
	return u, nil
}

func isThisMachine(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return strings.EqualFold(host, "localhost")
}

func (*remote) Prepare(context.Context, Progress) error { return nil }

func (c *remote) Close() { c.http.CloseIdleConnections() }

func (c *remote) Ping(ctx context.Context) ([]float32, error) {
	return c.fit(ctx, c.options.DocumentPrefix, PingText, start)
}

func (c *remote) Query(ctx context.Context, task string, _ bool) ([]float32, error) {
	return c.fit(ctx, c.options.QueryPrefix, strings.TrimSpace(task), ends)
}

func (c *remote) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, BatchSize) {
		cut := make([]string, len(batch))
		for i, text := range batch {
			cut[i] = start(text, MaxTextBytes)
		}
		some, err := c.post(ctx, c.options.DocumentPrefix, cut...)
		if errors.Is(err, ErrRefused) {
			some, err = c.oneByOne(ctx, cut)
		}
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, some...)
	}
	return vectors, nil
}

// oneByOne finds which texts spoiled a batch. A status does not say whether the
// fault is a text's or the server's, so a ping decides.
func (c *remote) oneByOne(ctx context.Context, texts []string) ([][]float32, error) {
	if _, err := c.Ping(ctx); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		var err error
		vectors[i], err = c.fit(ctx, c.options.DocumentPrefix, text, start)
		if errors.Is(err, ErrRefused) {
			_, err = c.Ping(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// fit halves a text until it is accepted. Limits are in tokens, which only the
// server can count, and Ollama and llama.cpp may refuse rather than truncate.
func (c *remote) fit(ctx context.Context, prefix, text string, cut func(string, int) string) ([]float32, error) {
	if text == "" {
		return nil, fmt.Errorf("%w: the text is empty", ErrRefused)
	}
	for size := min(len(text), MaxTextBytes); ; size /= 2 {
		vectors, err := c.post(ctx, prefix, cut(text, size))
		switch {
		case err == nil:
			return vectors[0], nil
		case !errors.Is(err, ErrRefused) || size <= minTextBytes:
			return nil, err
		}
	}
}
