package bench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// An abuser sends what it likes until ctx ends, and never waits when it is told to.
type abuser struct {
	rig.Caller
	admin rig.Caller
	ctx   context.Context

	mu sync.Mutex
	// refusals has how long each refusal took, in milliseconds.
	refusals []float64
	served   int
}

func (a *abuser) note(refused bool, took float64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if refused {
		a.refusals = append(a.refusals, took)
	} else {
		a.served++
	}
}

func (a *abuser) report(b *testing.B) {
	b.ReportMetric(float64(a.served), "served")
	b.ReportMetric(float64(len(a.refusals)), "refused")
	if len(a.refusals) > 0 {
		b.ReportMetric(percentile(a.refusals, 50), "refusal-ms")
	}
}

// raw returns a whole request. It is made once,
// so that the abuser takes little of the cores that it shares with the server.
func (a *abuser) raw(line, body string) []byte {
	headers := "Host: 127.0.0.1\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
	if a.Token != "" {
		headers += "Authorization: Bearer " + a.Token + "\r\n"
	}
	return fmt.Appendf(nil, "%s HTTP/1.1\r\n%sContent-Length: %d\r\n\r\n%s", line, headers, len(body), body)
}

func (a *abuser) query(text string, variables rig.Vars) []byte {
	return a.raw("POST /graphql", rig.Request(text, variables))
}

// together runs copies of work, each again and again.
func (a *abuser) together(copies int, work func()) func() {
	return func() {
		var workers sync.WaitGroup
		for range copies {
			workers.Go(func() {
				for a.ctx.Err() == nil {
					work()
				}
			})
		}
		workers.Wait()
	}
}

// connect calls use with a connection, which closes when that returns or the abuse ends.
func (a *abuser) connect(use func(net.Conn)) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(a.URL, "http://"))
	if err != nil {
		a.T.Error(err)
		return
	}
	defer conn.Close()
	defer context.AfterFunc(a.ctx, func() { _ = conn.Close() })()
	use(conn)
}

// hammer sends requests in turn on each of some connections, as fast as they are answered.
func (a *abuser) hammer(connections int, requests ...[]byte) func() {
	return a.together(connections, func() {
		a.connect(func(conn net.Conn) {
			for answers, open := bufio.NewReader(conn), true; open; {
				var refused bool
				took := milliseconds(func() {
					go conn.Write(requests[int(sent.Add(1))%len(requests)]) //nolint:errcheck // a refusal may come before it is all sent
					refused, open = readVerdict(answers)
				})
				if a.ctx.Err() == nil {
					a.note(refused, took)
				}
			}
		})
	})
}

func readVerdict(answers *bufio.Reader) (refused, open bool) {
	response, err := http.ReadResponse(answers, nil)
	if err != nil {
		return true, false
	}
	defer response.Body.Close()
	start, _ := io.ReadAll(io.LimitReader(response.Body, 1000))
	_, err = io.Copy(io.Discard, response.Body)
	refused = response.StatusCode == http.StatusTooManyRequests ||
		response.StatusCode == http.StatusRequestEntityTooLarge
	return refused || bytes.Contains(start, []byte("TOO_LARGE")), err == nil && !response.Close
}

// stall sends some bytes on each of some connections, and then neither reads nor writes.
func (a *abuser) stall(connections int, data []byte) func() {
	return a.together(connections, func() {
		a.connect(func(conn net.Conn) {
			writeOnlyWhatIsRead(conn)
			_, _ = conn.Write(data)
			<-a.ctx.Done()
		})
	})
}

// sockets opens websockets, and has each that is admitted do something until the abuse ends.
func (a *abuser) sockets(count int, use func(*rig.Socket)) func() {
	return func() {
		var users sync.WaitGroup
		for i := 0; i < count && a.ctx.Err() == nil; i++ {
			var socket *rig.Socket
			var admitted bool
			took := milliseconds(func() {
				socket = a.Connect(rig.Modern)
				admitted = socket.Next().At("type") == "connection_ack"
			})
			writeOnlyWhatIsRead(socket.NetConn())
			context.AfterFunc(a.ctx, func() { _ = socket.Close() })
			if a.note(!admitted, took); admitted {
				users.Go(func() { use(socket) })
			}
		}
		users.Wait()
	}
}

// writeOnlyWhatIsRead keeps the abuser from spending the machine's cores on filling the kernel's buffers.
func writeOnlyWhatIsRead(conn net.Conn) { _ = conn.(*net.TCPConn).SetWriteBuffer(16 << 10) }
