package rig

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Vars are the variables of an operation.
type Vars = map[string]any

// Caller sends requests to one server, with a token or without.
type Caller struct {
	T              testing.TB
	URL            string
	Token, TokenID string
	// Transport carries its HTTP requests; nil for one that tests share.
	Transport *http.Transport
}

// newCaller has connections of its own, which a test may close without disturbing others.
func newCaller(t testing.TB, url string) Caller {
	c := Caller{T: t, URL: url, Transport: newTransport()}
	t.Cleanup(c.Transport.CloseIdleConnections)
	return c
}

func newTransport() *http.Transport { return &http.Transport{ExpectContinueTimeout: time.Second} }

var sharedTransport = newTransport()

// Reply is an HTTP response, read whole. Its status is 0 if there was none, and its body then says why.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Send makes a request, and follows no redirect. The headers come as names and values in turn.
func (c Caller) Send(method, path, body string, headers ...string) Reply {
	request, err := http.NewRequestWithContext(context.Background(), method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return Reply{Body: err.Error()}
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	client := http.Client{
		Transport:     cmp.Or(c.Transport, sharedTransport),
		Timeout:       2 * Patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return Reply{Body: err.Error()}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return Reply{Body: err.Error()}
	}
	return Reply{response.StatusCode, response.Header, string(data)}
}

// Get fetches a path.
func (c Caller) Get(path string, headers ...string) Reply {
	return c.Send(http.MethodGet, path, "", headers...)
}

// Request is the body of a GraphQL request.
func Request(query string, variables Vars) string {
	body, _ := json.Marshal(Vars{"query": query, "variables": variables}) // of plain values
	return string(body)
}

// Ask posts an operation.
func (c Caller) Ask(query string, variables Vars, headers ...string) Reply {
	return c.Send(http.MethodPost, "/graphql", Request(query, variables), headers...)
}

// Must posts an operation that has to succeed.
func (c Caller) Must(query string, variables Vars) Reply {
	c.T.Helper()
	reply := c.Ask(query, variables)
	if reply.Status != http.StatusOK || reply.Code() != "" {
		c.T.Fatalf("%s\nanswered %d %.1000s", query, reply.Status, reply.Body)
	}
	return reply
}

// Create adds a skill and returns its id. More of its input comes as names and values in turn.
func (c Caller) Create(name, description, body string, more ...any) string {
	c.T.Helper()
	input := Vars{"name": name, "description": description, "body": body}
	for i := 0; i < len(more); i += 2 {
		input[fmt.Sprint(more[i])] = more[i+1]
	}
	return c.Must(`mutation($input: CreateSkillInput!) { createSkill(input: $input) { skill { id } } }`,
		Vars{"input": input}).At("data.createSkill.skill.id")
}

// SetBody changes a skill's body.
func (c Caller) SetBody(id, body string) Reply {
	c.T.Helper()
	return c.Must(`mutation($id: ID!, $body: String!) { updateSkill(id: $id, input: {body: $body}) { version } }`,
		Vars{"id": id, "body": body})
}

// Version is that of the caller's list; empty if it cannot be had.
func (c Caller) Version() string {
	return c.Ask(`{ skills { version } }`, nil).At("data.skills.version")
}

// Code is that of the reply's first error; empty if it has none.
func (r Reply) Code() string { return r.At("errors.0.extensions.code") }

// At returns the value at a dotted path in the reply's JSON:
// a string as it is, anything else as JSON, and nothing as "".
func (r Reply) At(path string) string {
	var value any
	_ = json.Unmarshal([]byte(r.Body), &value) // anything else has no values
	for step := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		}
	}
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	data, _ := json.Marshal(value) // it was just decoded
	return string(data)
}

// Metric returns the value of a Prometheus metric; -1 if there is none.
func (c Caller) Metric(name string) float64 {
	for line := range strings.Lines(c.Get("/metrics").Body) {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), name+" "); ok {
			value, _ := strconv.ParseFloat(text, 64)
			return value
		}
	}
	return -1
}

// Open opens a connection, and sends nothing.
func (c Caller) Open() net.Conn {
	c.T.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
	if err != nil {
		c.T.Fatal(err)
	}
	c.T.Cleanup(func() { _ = conn.Close() })
	return conn
}

// Begin opens a connection, sends a request's line and headers, and reads nothing. Each of more headers ends in CRLF.
func (c Caller) Begin(line, more string) net.Conn {
	c.T.Helper()
	conn := c.Open()
	if c.Token != "" {
		more += "Authorization: Bearer " + c.Token + "\r\n"
	}
	_, _ = io.WriteString(conn, line+"\r\nHost: 127.0.0.1\r\n"+more+"\r\n") // a failure shows at the next read
	return conn
}
