package gql

import (
	"context"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skillgraph/skillgraph/graph"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/registry"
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
	const maxIDBytes = 1 << 10 // it is kept while the operation runs
	if m.ID == "" || len(m.ID) > maxIDBytes {
		return closeError{closeBadMessage, "an operation needs an id, of at most 1 KiB"}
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
	var meter *budget.Meter
	if err == nil {
		meter, err = s.gate.Open(ctx, s.request, session.Caller)
	}
	var operation *graph.Operation
	if err == nil {
		operation, err = s.prepare(ctx, m.Payload, meter)
	}
	switch id := m.ID; {
	case err != nil:
		meter.Close()
		cancel()
		s.fail(id, op, err)
	case operation.Kind() == ast.Subscription:
		s.workers.Go(func() { s.stream(ctx, id, op, operation, meter) })
	default:
		session.Meter = meter
		s.workers.Go(func() { s.answer(ctx, id, op, operation, session) })
	}
	return nil
}

func (s *socket) prepare(ctx context.Context, payload []byte, meter *budget.Meter) (*graph.Operation, error) {
	if err := meter.Reserve(int64(len(payload))); err != nil {
		return nil, err
	}
	if err := meter.Work(); err != nil {
		return nil, err
	}
	defer meter.Rest()
	var request graph.Request
	if err := decodeJSON("the payload", payload, &request, meter); err != nil {
		return nil, err
	}
	return s.executor.Prepare(ctx, &request, meter)
}

func (s *socket) fail(id string, op *running, err error) {
	s.operations.finish(id, op)
	s.sendJSON(id, "error", graph.Failure(err).Errors)
}

// answer runs a query or a mutation.
func (s *socket) answer(
	ctx context.Context, id string, op *running, operation *graph.Operation, session *registry.Session,
) {
	defer session.Meter.Close()
	var response *graphql.Response
	err := session.Meter.Work()
	if err == nil {
		response, err = operation.Execute(ctx, session)
	}
	session.Meter.Answered()
	switch {
	case ctx.Err() != nil: // the client has stopped it
	case err != nil:
		s.fail(id, op, err)
	default:
		s.send(id, s.protocol.next, encode(response))
		if s.operations.finish(id, op) {
			s.send(id, "complete", nil)
		}
	}
}

// stream sends a subscription's events. It never sends complete: the stream ends only when the
// client stops it, the socket closes or its scope is an error, and a client that is told complete would not reconnect.
func (s *socket) stream(ctx context.Context, id string, op *running, operation *graph.Operation, meter *budget.Meter) {
	defer meter.Close()
	next := operation.Subscribe(ctx, s.credential)
	for response := next(); response != nil; response = next() {
		meter.Answered()
		s.send(id, s.protocol.next, encode(response))
		meter.Sent()
	}
	if err := operation.Ending(); err != nil {
		s.fail(id, op, err)
	}
}
