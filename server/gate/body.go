package gate

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	maxBodyBytes = 32 << 20
	// A body past smallBodyBytes takes its size from largeBodiesBytes, and waits for it if need be.
	smallBodyBytes   = 64 << 10
	largeBodiesBytes = 2 * maxBodyBytes
	largeBodyWait    = 10 * time.Second
	// maxValues bounds the memory of decoded JSON, which for tiny values is many times its text.
	maxValues = 200_000
)

var errBodyTooLarge = skill.Errorf(skill.TooLarge, "the request is larger than the limit of 32 MiB")

// ReadBody reads a request's body. The memory of a large one counts as in use until the request ends.
func (g *Gate) ReadBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	size := r.ContentLength
	if size > maxBodyBytes {
		return nil, errBodyTooLarge
	}
	if 0 <= size && size <= smallBodyBytes {
		body := make([]byte, size)
		_, err := io.ReadFull(r.Body, body)
		return body, readError(err)
	}
	var body bytes.Buffer
	if _, err := io.CopyN(&body, r.Body, smallBodyBytes); errors.Is(err, io.EOF) {
		return body.Bytes(), nil
	} else if err != nil {
		return nil, readError(err)
	}
	if size < 0 {
		size = maxBodyBytes
	}
	if err := reserve(r.Context(), g.largeBodies, size); err != nil {
		return nil, err
	}
	_ = http.NewResponseController(w).SetReadDeadline(TransferDeadline(size))
	body.Grow(int(max(0, r.ContentLength)))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBodyBytes-smallBodyBytes))
	return body.Bytes(), readError(err)
}

// TransferDeadline is when some bytes must have been sent or received, so that a stalled client does not keep their memory.
func TransferDeadline(size int64) time.Time {
	const grace, slowestBytesPerSecond = 10 * time.Second, 256 << 10
	return time.Now().Add(grace + time.Duration(size/slowestBytesPerSecond)*time.Second)
}

// reserve takes bytes from a budget until ctx ends.
func reserve(ctx context.Context, budget *semaphore.Weighted, size int64) error {
	wait, cancel := context.WithTimeout(ctx, largeBodyWait)
	defer cancel()
	if budget.Acquire(wait, size) != nil {
		return limitedError{retryAfter: time.Second}
	}
	context.AfterFunc(ctx, func() { budget.Release(size) })
	return nil
}

func readError(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errBodyTooLarge
	} else if err != nil {
		return skill.Errorf(skill.Invalid, "the request's body was cut short, or came too slowly")
	}
	return nil
}

// CheckJSON refuses a document that decoding would change or inflate.
func CheckJSON(data []byte) error {
	if !utf8.Valid(data) {
		return skill.Errorf(skill.Invalid, "the request is not UTF-8")
	}
	if len(data) <= maxValues {
		return nil
	}
	values, quoted := 0, false
	for i := 0; i < len(data) && values <= maxValues; i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	if values > maxValues {
		return skill.Errorf(skill.TooLarge, "the request holds more than %d JSON values; split it", maxValues)
	}
	return nil
}
