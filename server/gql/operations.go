package gql

import (
	"context"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skillgraph/skillgraph/graph"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxOperations bounds the operations that run at once on one websocket.
const maxOperations = 32

// operations holds those that run on a socket, by the client's id for them.
type operations struct {
	mu   sync.Mutex
	byID map[string]*running
}

type running struct{ cancel context.CancelFunc }

// begin records an operation, unless its id is in use or the socket has too many.
func (o *operations) begin(id string, op *running) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.byID[id] != nil:
		return closeError{closeDuplicateID, "an operation with that id is already running"}
	case len(o.byID) >= maxOperations:
		return skill.Errorf(skill.TooLarge, "a websocket runs at most %d operations at once", maxOperations)
	case o.byID == nil:
		o.byID = map[string]*running{}
	}
	o.byID[id] = op
	return nil
}

// finish cancels the operation with an id, and reports whether it was running.
// With only set, it leaves alone a later operation that has taken the id.
func (o *operations) finish(id string, only *running) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	op := o.byID[id]
	if op == nil || only != nil && op != only {
		return false
	}
	op.cancel()
	delete(o.byID, id)
	return true
}

// start runs the operation in a message. It returns only the errors that end the socket.
func (s *socket) start(ctx context.Context, m *message) error {
	if m.ID == "" {
		return closeError{closeBadMessage, "an operation needs an id"}
	}
	session, err := s.credential.Renew()
	if err != nil {
		return refusal(err)
	}
	ctx, cancel := context.WithCancel(ctx)
	op := &running{cancel}
	err = s.operations.begin(m.ID, op)
	if fatal, ok := err.(closeError); ok { //nolint:errorlint // begin does not wrap it
		return fatal
	}
	var operation *graph.Operation
	if err == nil {
		operation, err = s.prepare(ctx, m, session.Caller)
	}
	switch id := m.ID; {
	case err != nil:
		cancel()
		s.operations.finish(id, op)
		s.sendJSON(id, "error", graph.Failure(err).Errors)
	case operation.Kind() == ast.Subscription:
		s.workers.Go(func() { s.stream(ctx, id, operation) })
	default:
		s.workers.Go(func() {
			if response := operation.Execute(ctx, session); ctx.Err() == nil {
				s.send(id, s.protocol.next, encode(response))
			}
			if s.operations.finish(id, op) {
				s.send(id, "complete", nil)
			}
		})
	}
	return nil
}

func (s *socket) prepare(ctx context.Context, m *message, caller registry.Caller) (*graph.Operation, error) {
	if err := s.gate.Charge(s.request, caller); err != nil {
		return nil, err
	}
	var request graph.Request
	if err := decodeJSON("the payload", m.Payload, &request); err != nil {
		return nil, err
	}
	return s.executor.Prepare(ctx, &request)
}

// stream sends a subscription's events. It never sends complete: the stream ends only when the
// client stops it or the socket closes, and a client that is told complete would not reconnect.
func (s *socket) stream(ctx context.Context, id string, operation *graph.Operation) {
	next := operation.Subscribe(ctx, s.credential)
	for response := next(); response != nil; response = next() {
		s.send(id, s.protocol.next, encode(response))
	}
}
