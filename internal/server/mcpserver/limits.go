package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// These bound a request of several messages, which only clients of older versions of the protocol send.
// The SDK encodes their results all at once, on every core.
const (
	maxBatch      = 100
	maxBatchBytes = 4 << 20
)

// An answer counts the results of one request.
type answer struct {
	meter   *budget.Meter
	isBatch bool
	bytes   int
}

// newAnswer counts each message of a batch as a request.
func newAnswer(body []byte, meter *budget.Meter) (*answer, error) {
	var batch []struct{}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		_ = json.Unmarshal(body, &batch) // the SDK says what is wrong with it
	}
	if len(batch) > maxBatch {
		return nil, skill.Errorf(skill.TooLarge, "the batch has %d messages; the limit is %d", len(batch), maxBatch)
	}
	for range len(batch) - 1 {
		if err := meter.Count(); err != nil {
			return nil, err
		}
	}
	return &answer{meter: meter, isBatch: len(batch) > 1}, nil
}

// hold counts some text of a result. Its memory counts by half again,
// since the SDK copies it more often than other surfaces do.
func (a *answer) hold(bytes int) error {
	if err := a.meter.Check(); err != nil {
		return err
	}
	if a.isBatch && a.bytes+bytes > maxBatchBytes {
		return skill.Errorf(skill.TooLarge, "the batch's results would be larger than 4 MiB; send this call alone")
	}
	a.bytes += bytes
	return a.meter.Grow(bytes * 3 / 2)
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
