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
	// A connection may send smallHeaderBytes before its caller is known. To send more it needs one of largeHeaders
	// slots, of which one is handed out in each largeHeaderInterval.
	smallHeaderBytes    = 16 << 10
	largeHeaders        = 32
	largeHeaderInterval = 10 * time.Millisecond
)

// Listener bounds the open connections, and never makes a new one wait. At the limit it closes
// the least recently used that no caller's budget pays for: one that is idle, or has not shown who it is.
type Listener struct {
	net.Listener
	limit int
	// headerSlots has an item for each connection that is sending a large header.
	headerSlots chan struct{}
	ticks       <-chan time.Time

	mu sync.Mutex
	// open has the least recently used connection first.
	open list.List
	// lastClosed is when a connection last closed, or else when listening began.
	lastClosed time.Time
}

// Listen wraps a listener. Give the server ConnContext and ConnState too.
func Listen(listener net.Listener, limit int) *Listener {
	return &Listener{
		Listener:    listener,
		limit:       limit,
		headerSlots: make(chan struct{}, largeHeaders),
		ticks:       time.Tick(largeHeaderInterval),
		lastClosed:  time.Now(),
	}
}

// Accept returns the next connection.
func (l *Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if old := l.evictable(); old != nil {
		_ = old.Close()
	}
	c := &conn{Conn: accepted, listener: l, released: make(chan struct{}, 1)}
	l.mu.Lock()
	defer l.mu.Unlock()
	c.inOpen = l.open.PushBack(c)
	return c, nil
}

// IdleFor is how long it has had no connection.
func (l *Listener) IdleFor() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open.Len() > 0 {
		return 0
	}
	return time.Since(l.lastClosed)
}

// evictable returns a connection to close, if the limit is reached.
func (l *Listener) evictable() *conn {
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
	// unbilledBytes counts the bytes read since one was admitted or answered.
	unbilledBytes atomic.Int64
	// hasSlot says that it has a slot for a large header. released ends its wait for one.
	hasSlot  atomic.Bool
	released chan struct{}
	inOpen   *list.Element

	ownerOnce sync.Once
	ownerErr  error
}

func (c *conn) Read(p []byte) (int, error) {
	if c.unbilledBytes.Load() > smallHeaderBytes && !c.hasSlot.Load() {
		if err := c.awaitHeaderSlot(); err != nil {
			return 0, err
		}
	}
	n, err := c.Conn.Read(p)
	if err != nil {
		c.releaseHeaderSlot() // in case it was closed while it took its slot
	} else if c.admitted.Load() == 0 {
		c.unbilledBytes.Add(int64(n))
	}
	return n, err
}

// awaitHeaderSlot returns once the connection may go on with a large header, or needs no slot after all.
func (c *conn) awaitHeaderSlot() error {
	ticks := c.listener.ticks
	var slots chan struct{} // nil, and so never ready, until a tick has come
	deadline := time.After(transferGrace)
	for c.unbilledBytes.Load() > smallHeaderBytes && c.admitted.Load() == 0 {
		select {
		case <-ticks:
			ticks = nil
			slots = c.listener.headerSlots
		case slots <- struct{}{}:
			c.hasSlot.Store(true)
			return nil
		case <-c.released:
		case <-deadline:
			return os.ErrDeadlineExceeded
		}
	}
	return nil
}

// admit notes a request that a budget pays for.
func (c *conn) admit() {
	c.admitted.Add(1)
	c.releaseHeaderSlot()
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	c.listener.open.MoveToBack(c.inOpen) // does nothing once it is closed
}

// releaseHeaderSlot forgets what the connection has sent so far, and ends its hold on a slot or its wait for one.
func (c *conn) releaseHeaderSlot() {
	if c.hasSlot.Swap(false) {
		<-c.listener.headerSlots
	}
	if c.unbilledBytes.Swap(0) > smallHeaderBytes {
		select {
		case c.released <- struct{}{}:
		default:
		}
	}
}

func (c *conn) Close() error {
	c.releaseHeaderSlot()
	c.listener.mu.Lock()
	c.listener.open.Remove(c.inOpen)
	c.listener.lastClosed = time.Now()
	c.listener.mu.Unlock()
	return c.Conn.Close()
}

// CloseWrite lets net/http finish an answer before it drops a request that it has not read.
func (c *conn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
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
		connOf(c).releaseHeaderSlot()
	}
}
