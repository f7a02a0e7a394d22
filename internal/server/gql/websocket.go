package gql

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/skillgraph/skillgraph/graph"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	initTimeout  = 10 * time.Second
	writeTimeout = 10 * time.Second
	// pingInterval is below the 30 seconds after which legacy clients give up. A peer silent for three is dropped.
	pingInterval = 20 * time.Second
	// maxMessageBytes holds a skill's SKILL.md; an import goes over HTTP.
	// Before a caller is known, only a token has to fit.
	maxMessageBytes = 2 << 20
	maxInitBytes    = 16 << 10
	// messageWork is charged for each message, and for each messageWorkBytes of a large one.
	// It is many times the truth, so that a flood of pings gets little of a core.
	messageWork      = time.Millisecond
	messageWorkBytes = 32 << 10
)

// The close codes of graphql-transport-ws.
const (
	closeBadMessage   = 4400
	closeUnauthorized = 4401
	closeForbidden    = 4403
	closeInitTimeout  = 4408
	closeDuplicateID  = 4409
	closeSecondInit   = 4429
)

// A protocol names the messages in which the two GraphQL websocket protocols differ.
type protocol struct {
	name, subscribe, next, stop string
	legacy                      bool
}

var (
	modern = protocol{name: "graphql-transport-ws", subscribe: "subscribe", next: "next", stop: "complete"}
	legacy = protocol{name: "graphql-ws", subscribe: "start", next: "data", stop: "stop", legacy: true}

	upgrader = websocket.Upgrader{
		Subprotocols: []string{modern.name, legacy.name}, ReadBufferSize: 1024, WriteBufferPool: &sync.Pool{},
		HandshakeTimeout: writeTimeout,
		CheckOrigin:      func(*http.Request) bool { return true }, // the gate has checked it
	}
)

type message struct {
	ID      string          `json:"id"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload"`
}

// A socket is one websocket. It ends when its client closes it, breaks the
// protocol, falls silent or stops reading; when its token is revoked or
// expires (4403); or when the server shuts down (1001).
type socket struct {
	*Handler
	conn       *websocket.Conn
	request    *http.Request
	protocol   protocol
	credential registry.Credential
	// pass is nil until the caller is admitted. Only the goroutine that reads uses it.
	pass       *gate.Pass
	workers    sync.WaitGroup
	writing    sync.Mutex
	operations operations
}

// A closeError is a reason to close a socket, which its client is told.
type closeError struct {
	code   int
	reason string
}

func (e closeError) Error() string { return e.reason }

func (h *Handler) serveWebsocket(w http.ResponseWriter, r *http.Request) {
	h.sockets.Add(1) // before the upgrade, while the HTTP server still waits for this request
	defer h.sockets.Done()
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // it has answered
	}
	h.openSockets.Add(1)
	defer h.openSockets.Add(-1)
	s := &socket{Handler: h, conn: conn, request: r, protocol: legacy}
	if conn.Subprotocol() == modern.name {
		s.protocol = modern
	}
	defer context.AfterFunc(h.closing, func() { s.end(errShutdown) })()

	ctx, cancel := context.WithCancel(context.Background())
	s.end(s.run(ctx))
	cancel()
	s.workers.Wait()
	if s.pass != nil {
		s.pass.Close()
	}
}

var errShutdown = closeError{websocket.CloseGoingAway, "the server is shutting down"}

func (s *socket) run(ctx context.Context) error {
	if err := s.initialize(); err != nil {
		return err
	}
	s.workers.Go(func() { s.end(s.supervise(ctx)) })
	s.conn.SetPongHandler(func(string) error { return s.noteMessage(messageWork / 10) }) // the server asks for these
	answerPing := s.conn.PingHandler()
	s.conn.SetPingHandler(func(data string) error {
		return errors.Join(s.noteMessage(messageWork), answerPing(data))
	})
	s.conn.SetReadLimit(maxMessageBytes)
	for {
		_ = s.noteMessage(messageWork)
		m, err := s.read()
		if err == nil {
			err = s.handle(ctx, m)
		}
		if err != nil {
			return err
		}
		s.pass.Meter.Consumed()
	}
}

// noteMessage charges for a message of any kind, and gives the client more time for its next.
func (s *socket) noteMessage(work time.Duration) error {
	s.pass.Meter.ChargeAndWait(work)
	return s.conn.SetReadDeadline(time.Now().Add(3 * pingInterval))
}

func (s *socket) initialize() error {
	deadline := time.Now().Add(initTimeout)
	_ = s.conn.SetReadDeadline(deadline)
	s.conn.SetReadLimit(maxInitBytes)
	m, err := s.read()
	const maxPings = 10 // nobody pays for them yet
	for pings := 0; err == nil && (m.Type == "ping" || m.Type == "pong") && pings < maxPings; pings++ {
		err = s.handle(context.Background(), m)
		if err == nil {
			m, err = s.read()
		}
	}
	switch {
	case time.Now().After(deadline):
		return closeError{closeInitTimeout, "connection_init did not come in time"}
	case err != nil:
		return err
	case m.Type != "connection_init":
		return closeError{closeUnauthorized, "send connection_init first"}
	}
	position := s.request.Header.Get(gate.PositionHeader)
	pass, session, err := s.gate.Admit(nil, s.request, s.secret(m.Payload), position)
	if err != nil {
		if s.protocol.legacy {
			s.sendJSON("", "connection_error", graph.Failure(err).Errors[0])
		}
		return refusal(err)
	}
	s.pass = pass
	s.credential = session.Keep()
	s.send("", "connection_ack", nil)
	return nil
}

// secret finds the token in the payload of connection_init, where browsers must put it, or else in the request.
func (s *socket) secret(payload json.RawMessage) string {
	var fields struct {
		Authorization, Token string
		Headers              struct{ Authorization string }
	}
	_ = json.Unmarshal(payload, &fields) // clients put anything here
	for _, value := range []string{fields.Authorization, fields.Headers.Authorization, fields.Token} {
		if value != "" {
			return gate.BearerToken(value)
		}
	}
	return gate.Secret(s.request)
}

func refusal(err error) error {
	e := skill.AsError(err)
	if e.Code == skill.Unavailable {
		return closeError{websocket.CloseTryAgainLater, e.Message}
	}
	return closeError{closeForbidden, e.Message}
}

func (s *socket) read() (*message, error) {
	_, reader, err := s.conn.NextReader()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxInitBytes+1))
	if err == nil && len(data) > maxInitBytes {
		data, err = s.readRest(data, reader)
	}
	if err != nil {
		return nil, err
	}
	if s.pass != nil {
		s.pass.Meter.WorkWhenDue()
		defer s.pass.Meter.Rest()
	}
	m := &message{}
	if json.Unmarshal(data, m) != nil {
		return nil, closeError{closeBadMessage, "a message must be a JSON object with a type"}
	}
	return m, nil
}

// readRest reads a large message in the caller's slot for that, once their budget has room for the largest.
// It charges for each byte.
func (s *socket) readRest(start []byte, rest io.Reader) (data []byte, err error) {
	meter := s.pass.Meter
	refused := meter.In(budget.Receiving, func() error {
		if err := meter.Reserve(maxMessageBytes); err != nil {
			return err
		}
		data, err = io.ReadAll(io.MultiReader(bytes.NewReader(start), rest))
		meter.ChargeAndWait(messageWork * time.Duration(len(data)/messageWorkBytes))
		return nil
	})
	if refused != nil {
		return nil, refusal(refused)
	}
	return data, err
}

func (s *socket) handle(ctx context.Context, m *message) error {
	switch m.Type {
	case s.protocol.subscribe:
		return s.start(ctx, m)
	case s.protocol.stop:
		if s.operations.finish(m.ID, nil) && s.protocol.legacy {
			s.send(m.ID, "complete", nil)
		}
	case "ping":
		s.send("", "pong", m.Payload)
	case "pong":
	case "connection_init":
		return closeError{closeSecondInit, "connection_init came twice"}
	case "connection_terminate":
		return closeError{websocket.CloseNormalClosure, ""}
	default:
		return closeError{closeBadMessage, "unknown type of message for " + s.protocol.name}
	}
	return nil
}

// supervise pings the client until its credential ends.
func (s *socket) supervise(ctx context.Context) error {
	for {
		if s.protocol.legacy {
			s.send("", "ka", nil)
		}
		interval, cancel := context.WithTimeout(ctx, pingInterval)
		err := s.credential.Ended(interval)
		cancel()
		switch {
		case errors.Is(err, context.Canceled):
			return io.EOF
		case !errors.Is(err, context.DeadlineExceeded):
			return refusal(err)
		}
		if err := s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)); err != nil {
			return err
		}
	}
}

// send writes one message. A client that does not take it in time loses the connection.
func (s *socket) send(id, kind string, payload []byte) {
	text := []byte(`{"type":"` + kind + `"`)
	if id != "" {
		quoted, _ := json.Marshal(id)
		text = slices.Concat(text, []byte(`,"id":`), quoted)
	}
	if len(payload) > 0 {
		text = slices.Concat(text, []byte(`,"payload":`), payload)
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	if s.conn.WriteMessage(websocket.TextMessage, append(text, '}')) != nil {
		_ = s.conn.Close()
	}
}

func (s *socket) sendJSON(id, kind string, payload any) {
	data, _ := json.Marshal(payload) // errors are plain values
	s.send(id, kind, data)
}

// end closes the connection, which stops its reader and so everything else.
func (s *socket) end(why error) {
	if e, ok := errors.AsType[closeError](why); ok {
		const maxReasonBytes = 123
		reason := strings.ToValidUTF8(e.reason[:min(len(e.reason), maxReasonBytes)], "")
		goodbye := websocket.FormatCloseMessage(e.code, reason)
		_ = s.conn.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(time.Second))
	}
	_ = s.conn.Close()
}
