// Package client talks to a Skillgraph server: generated operations over HTTP, and the subscription over a websocket.
package client

//go:generate go tool genqlient

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/Khan/genqlient/graphql"
	fastjson "github.com/segmentio/encoding/json"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// requestTimeout is long enough to send the largest request over a slow link.
	requestTimeout = 3 * time.Minute
	// maxRetryWait bounds the time that one request spends obeying Retry-After.
	maxRetryWait = time.Minute
)

// Client is a connection to one server, in one scope. The generated operations take it.
type Client struct {
	*connection
	selection Selection
	scopeKey  string
}

// A connection is what the clients of all scopes share.
type connection struct {
	url, token string
	route      Route
	transport  *http.Transport
	http       *http.Client
	// registry is the identity in the last answer that had one.
	registry   atomic.Value
	position   atomic.Int64
	matchedBy  atomic.Value
	observer   Observer
	identified func(registry string)
}

// New returns a client of the server at address. The token may be empty.
func New(address, token string) (*Client, error) { return NewVia(address, token, Route{}) }

// Route is how a server is reached, where that is not the usual way. The zero value is the usual way.
type Route struct {
	// Roots are the authorities that may vouch for its certificate.
	Roots *x509.CertPool
	// Dial opens each connection, in place of dialing the URL. Its error may be an *Error.
	Dial func(context.Context) (net.Conn, error)
	// Name is what a person calls the server that was dialed last, in place of the URL.
	Name func() string
}

// NewVia is New for a server that is reached in another way.
func NewVia(address, token string, route Route) (*Client, error) {
	base, err := BaseURL(address)
	if err != nil {
		return nil, err
	}
	c := &Client{connection: &connection{url: base, token: strings.TrimSpace(token), route: route}}
	c.transport = route.transport()
	if strings.ContainsFunc(c.token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the token holds a space or a character that no token has; copy it again")
	}
	c.http = &http.Client{
		Transport: signer{c.connection}, Timeout: requestTimeout,
		// A redirect would carry the token, and the caller's text, to a server that they did not choose.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

func (r Route) transport() *http.Transport {
	usual, _ := http.DefaultTransport.(*http.Transport)
	if r.Roots == nil && r.Dial == nil {
		return usual
	}
	t := usual.Clone()
	t.TLSClientConfig = &tls.Config{RootCAs: r.Roots, MinVersion: tls.VersionTLS12}
	if r.Dial != nil {
		t.Proxy = nil
		t.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return r.Dial(ctx) }
	}
	return t
}

// BaseURL returns a server's address in one form, however it was typed.
// Without a scheme, only this machine is reached over plain HTTP, since requests carry a token.
func BaseURL(address string) (string, error) {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		scheme := "https://"
		if isLocal("http://" + address) {
			scheme = "http://"
		}
		address = scheme + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" {
		return "", errors.New(
			"the server's URL must look like http://HOST:PORT or https://HOST, with no password or query",
		)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) +
		strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/graphql"), nil
}

// URL is the server's address as a person would give it, without a trailing slash.
func (c *connection) URL() string {
	if c.route.Name != nil {
		return c.route.Name()
	}
	return c.url
}

// Endpoint is the URL with which HTTP reaches one of the server's paths.
func (c *connection) Endpoint(path string) string { return c.url + path }

// Registry is the identity of the one that answered last; empty if none has, or it is still empty.
func (c *connection) Registry() string {
	id, _ := c.registry.Load().(string)
	return id
}

// Account tells apart the servers and tokens that one machine uses. The token cannot be read from it.
func (c *connection) Account() string { return skill.HashOf(c.url, c.token).String()[:12] }

// HTTP returns a client for the server's other routes. It sends the token.
func (c *connection) HTTP() *http.Client { return c.http }

// Position is the place in the change log of the last write. Every request asks to see it.
func (c *connection) Position() int64 { return c.position.Load() }

// Resume makes requests see a write that an earlier client made.
func (c *connection) Resume(position int64) { c.position.Store(position) }

// MatchedBy says what the last match went by; empty unless the server has an embedding model.
func (c *connection) MatchedBy() string {
	signals, _ := c.matchedBy.Load().(string)
	return signals
}

type signer struct{ *connection }

func (s signer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	s.sign(r.Header)
	answer, err := s.transport.RoundTrip(r)
	if err == nil {
		s.observeIdentity(answer.Header.Get(skill.RegistryHeader))
	}
	return answer, err
}

func (c *connection) sign(header http.Header) {
	if c.token != "" {
		header.Set("Authorization", "Bearer "+c.token)
	}
	header.Set("DNT", "1") // this client says in each request whether it counts, and MCP is not to count it again
	if position := c.Position(); position > 0 {
		header.Set("Skillgraph-Position", strconv.FormatInt(position, 10))
	}
}

// MakeRequest runs one operation. Its error is an *Error, unless ctx ended.
func (c *Client) MakeRequest(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	if err := c.exchange(ctx, request, response); err != nil {
		c.observeFailure(ctx, err)
		return err
	}
	c.observeAnswer(response.Data)
	return nil
}

func (c *Client) exchange(ctx context.Context, request *graphql.Request, response *graphql.Response) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // it would make Markdown up to six times its size
	if err := encoder.Encode(request); err != nil {
		return err
	}
	answer, err := c.post(ctx, body.Bytes())
	if err != nil {
		return c.unreachable(ctx, err)
	}
	defer answer.Body.Close()
	data, err := io.ReadAll(answer.Body)
	if err != nil {
		return c.unreachable(ctx, err)
	}
	if err := fastjson.Unmarshal(data, response); err != nil ||
		len(response.Errors) == 0 && (answer.StatusCode != http.StatusOK || !bytes.HasPrefix(data, []byte(`{"data"`))) {
		return c.unexpected(answer)
	}
	if position, ok := response.Extensions["position"].(float64); ok {
		c.position.Store(int64(position))
	}
	if signals, ok := response.Extensions["matchedBy"].(string); ok {
		c.matchedBy.Store(signals)
	}
	err = c.firstError(response.Errors)
	c.warn(ctx, response.Extensions["scopeWarnings"], err)
	return err
}

// post sends a request, again after each Retry-After: a request that got 429 was not run.
func (c *connection) post(ctx context.Context, body []byte) (*http.Response, error) {
	for waited := time.Duration(0); ; {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+"/graphql", bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		request.Header.Set("Content-Type", "application/json")
		answer, err := c.http.Do(request)
		if err != nil || answer.StatusCode != http.StatusTooManyRequests {
			return answer, err
		}
		seconds, _ := strconv.Atoi(answer.Header.Get("Retry-After"))
		wait := time.Duration(max(1, seconds)) * time.Second
		waited += wait
		if waited > maxRetryWait {
			return answer, nil
		}
		_ = answer.Body.Close()
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, fmt.Errorf("wait for the rate limit: %w", ctx.Err())
		}
	}
}

// isLocal reports whether a URL leads to this machine.
func isLocal(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip := net.ParseIP(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
