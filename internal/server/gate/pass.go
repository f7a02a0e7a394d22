package gate

import (
	"net/http"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
)

// Pass is a request that a budget pays for, until Close. Its answer is to be written through it.
type Pass struct {
	http.ResponseWriter
	Meter *budget.Meter

	conn *conn
	// sent counts the bytes of the answer, which began to flow at began.
	sent  int64
	began time.Time
}

func (g *Gate) newPass(w http.ResponseWriter, r *http.Request, caller string) (*Pass, error) {
	meter, err := g.budgets.Connect(r.Context(), caller)
	if err != nil {
		return nil, delayRefusal(r, err)
	}
	p := &Pass{ResponseWriter: w, Meter: meter, conn: requestConn(r)}
	p.conn.admit()
	if err := meter.Reserve(headerBytes(r)); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// delayRefusal delays a refusal a little, so that a client that tries again at once cannot keep a core busy.
func delayRefusal(r *http.Request, refusal error) error {
	select {
	case <-time.After(50 * time.Millisecond):
	case <-r.Context().Done():
	}
	return refusal
}

func headerBytes(r *http.Request) int64 {
	const perLine = 50
	size := len(r.RequestURI)
	for name, values := range r.Header {
		for _, value := range values {
			size += perLine + len(name) + len(value)
		}
	}
	return int64(size)
}

// Close ends the request's claim on its budget.
func (p *Pass) Close() {
	p.Meter.Close()
	p.conn.admitted.Add(-1)
}

// Unwrap is for http.ResponseController.
func (p *Pass) Unwrap() http.ResponseWriter { return p.ResponseWriter }

// Write gives up the caller's slot for computing, since it may wait on them. A large answer goes
// in pieces that must each be taken soon, so that a stalled client does not keep its memory.
func (p *Pass) Write(data []byte) (written int, err error) {
	const piece = 256 << 10
	p.Meter.Answered()
	for len(data) > 0 && err == nil {
		n := min(piece, len(data))
		p.sent += int64(n)
		if p.sent > smallBodyBytes {
			p.setWriteDeadline()
		}
		n, err = p.ResponseWriter.Write(data[:n])
		written += n
		data = data[n:]
	}
	return written, err
}

func (p *Pass) setWriteDeadline() {
	if p.began.IsZero() {
		p.began = time.Now()
	}
	const stall = 2 * transferGrace // a socket takes a large buffer's worth at a time
	wait := min(stall, time.Until(p.began.Add(transferTime(p.sent))))
	_ = http.NewResponseController(p.ResponseWriter).SetWriteDeadline(time.Now().Add(wait))
}

const transferGrace = 10 * time.Second

// transferTime is how long some bytes may take to be sent or received.
func transferTime(size int64) time.Duration {
	const slowestBytesPerSecond = 256 << 10
	return transferGrace + time.Duration(size/slowestBytesPerSecond)*time.Second
}
