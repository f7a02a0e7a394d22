package gate

import (
	"container/list"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A connection may send smallHeaderBytes before its caller is known. Only largeHeaders of them at once may send more,
	// and one more may begin to in each largeHeaderInterval. The rest wait.
	smallHeaderBytes    = 16 << 10
	largeHeaders        = 32
	largeHeaderInterval = 10 * time.Millisecond
)

// Listener bounds the open connections, and never makes a new one wait. At the limit it closes
// the least recently used that no caller's budget pays for: one that is idle, or has not shown who it is.
type Listener struct {
	net.Listener
	limit int
	// large has a slot for each connection that is sending a large header.
	large chan struct{}
	turns <-chan time.Time

	mu sync.Mutex
	// open has the least recently used connection first.
	open list.List
}

// Listen wraps a listener. Give the server ConnContext and ConnState too.
func Listen(listener net.Listener, limit int) *Listener {
	return &Listener{Listener: listener, limit: limit, large: make(chan struct{}, largeHeaders), turns: time.Tick(largeHeaderInterval)}
}

// Accept returns the next connection.
func (l *Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if spare := l.spare(); spare != nil {
		_ = spare.Close()
	}
	c := &conn{Conn: accepted, listener: l, settled: make(chan struct{}, 1)}
	l.mu.Lock()
	defer l.mu.Unlock()
	c.inOpen = l.open.PushBack(c)
	return c, nil
}

// spare returns a connection to close, if the limit is reached.
func (l *Listener) spare() *conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open.Len() < l.limit {
		return nil
	}
	for range l.open.Len() {
		oldest := l.open.Front()
		if c, _ := oldest.Value.(*conn); c.admitted.Load() == 0 {
			return c
		}
		l.open.MoveToBack(oldest)
	}
	return nil
}

type conn struct {
	net.Conn
	listener *Listener
	// admitted counts the requests on it that a budget pays for.
	admitted atomic.Int32
	// unpaid counts the bytes read since one was admitted or answered.
	unpaid atomic.Int64
	// large says that it has a slot. settled ends its wait for one.
	large   atomic.Bool
	settled chan struct{}
	inOpen  *list.Element

	ownerOnce sync.Once
	ownerErr  error
}

func (c *conn) Read(p []byte) (int, error) {
	if c.unpaid.Load() > smallHeaderBytes && !c.large.Load() {
		if err := c.awaitSlot(); err != nil {
			return 0, err
		}
	}
	n, err := c.Conn.Read(p)
	if err != nil {
		c.settle() // in case it was closed while it took its slot
	} else if c.admitted.Load() == 0 {
		c.unpaid.Add(int64(n))
	}
	return n, err
}

// awaitSlot returns once the connection may go on with a large header, or needs no slot after all.
func (c *conn) awaitSlot() error {
	turns, slots, deadline := c.listener.turns, (chan struct{})(nil), time.After(transferGrace)
	for c.unpaid.Load() > smallHeaderBytes && c.admitted.Load() == 0 {
		select {
		case <-turns:
			turns, slots = nil, c.listener.large
		case slots <- struct{}{}:
			c.large.Store(true)
			return nil
		case <-c.settled:
		case <-deadline:
			return os.ErrDeadlineExceeded
		}
	}
	return nil
}

// admit notes a request that a budget pays for.
func (c *conn) admit() {
	c.admitted.Add(1)
	c.settle()
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	c.listener.open.MoveToBack(c.inOpen) // does nothing once it is closed
}

// settle forgets what the connection has sent so far.
func (c *conn) settle() {
	if c.large.Swap(false) {
		<-c.listener.large
	}
	if c.unpaid.Swap(0) > smallHeaderBytes {
		select {
		case c.settled <- struct{}{}:
		default:
		}
	}
}

func (c *conn) Close() error {
	c.settle()
	c.listener.mu.Lock()
	c.listener.open.Remove(c.inOpen)
	c.listener.mu.Unlock()
	return c.Conn.Close()
}

// CloseWrite lets net/http finish an answer before it drops a request that it has not read.
func (c *conn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

type connKey struct{}

func connOf(c net.Conn) *conn {
	if secure, ok := c.(*tls.Conn); ok {
		c = secure.NetConn()
	}
	own, _ := c.(*conn)
	return own
}

func requestConn(r *http.Request) *conn {
	c, _ := r.Context().Value(connKey{}).(*conn)
	return c
}

// ConnContext is for http.Server.
func ConnContext(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, connOf(c))
}

// ConnState is for http.Server.
func ConnState(c net.Conn, state http.ConnState) {
	if state == http.StateIdle {
		connOf(c).settle()
	}
}
