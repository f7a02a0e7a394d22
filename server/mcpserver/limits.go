package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/budget"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxBatch bounds the messages in one request. Only clients of older versions of the protocol send more than one.
const maxBatch = 100

// countBatch counts each message of a batch as a request.
func countBatch(body []byte, meter *budget.Meter) error {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return nil
	}
	var batch []struct{}
	_ = json.Unmarshal(body, &batch) // the SDK says what is wrong with it
	if len(batch) > maxBatch {
		return skill.Errorf(skill.TooLarge, "the batch has %d messages; the limit is %d", len(batch), maxBatch)
	}
	for range len(batch) - 1 {
		if err := meter.Count(); err != nil {
			return err
		}
	}
	return nil
}

// serial runs the calls of one request one at a time, as a session's meter needs. The SDK would run them at once.
type serial struct {
	mu    sync.Mutex
	ended bool
}

func (s *serial) run(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.ended {
			return nil, context.Canceled
		}
		return next(ctx, method, request)
	}
}

// end waits for the call in progress, and drops those after it.
func (s *serial) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
}

// hold counts the memory of some text of a result. It counts twice, since the SDK copies it more often than other surfaces do.
func hold(session *registry.Session, bytes int) error {
	if err := session.Meter.Check(); err != nil {
		return err
	}
	return session.Meter.Grow(2 * bytes)
}
