// Package gql carries GraphQL over HTTP and websockets.
//
// gqlgen's executor runs the operations, but its transports are not used. Its POST fails six of the
// GraphQL-over-HTTP audits, and cannot answer from a cache. Its websocket has no write deadline, reads
// a message whole before any budget is asked, and lets a duplicate id replace a running operation.
package gql

import (
	"context"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/gorilla/websocket"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/skillgraph/skillgraph/graph"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	plainJSON = "application/json"
	// graphQLJSON is the newer media type, under which a request that cannot run has a 4xx status.
	graphQLJSON = "application/graphql-response+json"
)

// Handler serves the GraphQL endpoint.
type Handler struct {
	gate     *gate.Gate
	executor *graph.Executor
	cache    cache

	// closing ends when the websockets are to close.
	closing     context.Context
	close       context.CancelFunc
	sockets     sync.WaitGroup
	openSockets atomic.Int64
}

// New returns a Handler.
func New(g *gate.Gate, executor *graph.Executor) *Handler {
	h := &Handler{gate: g, executor: executor}
	h.closing, h.close = context.WithCancel(context.Background())
	h.cache.closing = h.closing.Done()
	return h
}

// Disconnect closes every websocket, telling its client to reconnect.
func (h *Handler) Disconnect() { h.close() }

// Close disconnects, and waits for the websockets' work to end. Call it once no request can arrive.
func (h *Handler) Close() {
	h.Disconnect()
	h.sockets.Wait()
}

// Stats is what the handler tells the metrics.
type Stats struct{ Websockets, CacheHits, CacheBytes int64 }

// Stats reports on the handler.
func (h *Handler) Stats() Stats {
	return Stats{Websockets: h.openSockets.Load(), CacheHits: h.cache.hits.Load(), CacheBytes: h.cache.size()}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && websocket.IsWebSocketUpgrade(r) {
		h.serveWebsocket(w, r)
		return
	}
	h.gate.Identify(w)
	// The caller is checked first: before a body is read, and before the cache is asked.
	pass, session, err := h.gate.Admit(w, r, gate.Secret(r), gate.Header(r, gate.PositionHeader))
	if err == nil {
		defer pass.Close()
		err = h.serve(pass, r, session)
	}
	if err != nil {
		reply(w, r, gate.Status(w.Header(), err), encode(graph.Failure(err)))
	}
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request, session *registry.Session) (err error) {
	var raw []byte
	switch {
	case r.Method != http.MethodPost:
		raw = []byte(r.URL.RawQuery)
	case !isJSON(gate.Header(r, "Content-Type")):
		refuse(w, r, http.StatusUnsupportedMediaType,
			"send the request as JSON in UTF-8, with Content-Type: application/json")
		return nil
	default:
		if raw, err = gate.ReadBody(w, r, session.Meter); err != nil {
			return err
		}
	}
	if answer := h.cache.get(session, r.Method, raw); answer != nil {
		// The answer outlives the cache while a client is slow.
		if err := session.Meter.Grow(len(answer.body) / 2); err != nil {
			return err
		}
		session.Audit().Repeat(answer.delivers)
		answer.send(w, r)
		return nil
	}
	if err := session.Meter.Work(); err != nil {
		return err
	}
	return h.run(w, r, session, raw)
}

func (h *Handler) run(w http.ResponseWriter, r *http.Request, session *registry.Session, raw []byte) error {
	request, err := decodeRequest(r, raw, session.Meter)
	if err != nil {
		return err
	}
	operation, err := h.executor.Prepare(r.Context(), request, session.Meter)
	_, exhausted := errors.AsType[budget.Exhausted](err)
	switch {
	case exhausted:
		return err
	case err != nil && accepted(r) == graphQLJSON:
		reply(w, r, http.StatusBadRequest, encode(graph.Failure(err)))
	case err != nil:
		reply(w, r, http.StatusOK, encode(graph.Failure(err)))
	case operation.Kind() == ast.Subscription:
		return skill.Errorf(skill.Invalid, "a subscription needs a websocket to this same address")
	case operation.Kind() == ast.Mutation && r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, r, http.StatusMethodNotAllowed, "a mutation must be sent by POST")
	default:
		response, err := operation.Execute(r.Context(), session)
		if err != nil {
			return err
		}
		answer := newAnswer(r, encode(response))
		if operation.Cacheable() && len(response.Errors) == 0 {
			h.cache.put(session, r.Method, raw, answer)
		}
		answer.send(w, r)
	}
	return nil
}

func isJSON(contentType string) bool {
	if contentType == plainJSON {
		return true
	}
	name, parameters, _ := mime.ParseMediaType(contentType)
	return name == plainJSON && (parameters["charset"] == "" || strings.EqualFold(parameters["charset"], "utf-8"))
}

func decodeRequest(r *http.Request, body []byte, meter *budget.Meter) (request *graph.Request, err error) {
	request = &graph.Request{}
	if r.Method == http.MethodPost {
		err = decodeJSON("the request", body, request, meter)
	} else {
		parameters := r.URL.Query()
		request.Query = parameters.Get("query")
		request.OperationName = parameters.Get("operationName")
		if variables := parameters.Get("variables"); variables != "" {
			err = decodeJSON("variables", []byte(variables), &request.Variables, meter)
		}
	}
	if err == nil && request.Query == "" {
		err = skill.Errorf(skill.Invalid, `the request has no "query"; /graphiql has examples`)
	}
	return request, err
}

// encode writes a response without a second pass over its data. One that never ran has no data key.
func encode(response *graphql.Response) []byte {
	rest := []byte("{}")
	if len(response.Errors) > 0 || len(response.Extensions) > 0 {
		rest, _ = json.Marshal(struct { // of plain values, so it cannot fail
			Errors     gqlerror.List  `json:"errors,omitempty"`
			Extensions map[string]any `json:"extensions,omitempty"`
		}{response.Errors, response.Extensions})
	}
	if response.Data == nil {
		return rest
	}
	rest = rest[1:] // data goes after the opening brace
	if len(rest) > 1 {
		rest = append([]byte{','}, rest...)
	}
	return slices.Concat([]byte(`{"data":`), response.Data, rest)
}

func accepted(r *http.Request) string {
	if strings.Contains(gate.Header(r, "Accept"), graphQLJSON) {
		return graphQLJSON
	}
	return plainJSON
}

var contentTypes = map[string][]string{
	plainJSON:   {plainJSON + "; charset=utf-8"},
	graphQLJSON: {graphQLJSON + "; charset=utf-8"},
}

func reply(w http.ResponseWriter, r *http.Request, status int, body []byte) {
	w.Header()["Content-Type"] = contentTypes[accepted(r)]
	const smallBytes = 1 << 10 // net/http adds the length of a small answer itself, at less cost
	if len(body) > smallBytes {
		w.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // fails only when the client has gone
}

func refuse(w http.ResponseWriter, r *http.Request, status int, message string) {
	reply(w, r, status, encode(graph.Failure(&skill.Error{Code: skill.Invalid, Message: message})))
}
