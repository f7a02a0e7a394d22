package rig

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// The two GraphQL websocket protocols.
const (
	Modern = "graphql-transport-ws"
	Legacy = "graphql-ws"
)

// Changes is the subscription with all its fields.
const Changes = `subscription { skillsChanged { version added changed removed } }`

// Socket is a websocket to the GraphQL endpoint.
type Socket struct {
	*websocket.Conn
}

// Dial opens a websocket, and sends nothing. The socket is nil if the handshake was refused.
func (c Caller) Dial(header http.Header, protocols ...string) (_ *Socket, status int) {
	c.T.Helper()
	dialer := websocket.Dialer{Subprotocols: protocols, ReadBufferSize: 512, WriteBufferSize: 512}
	conn, response, err := dialer.Dial("ws"+strings.TrimPrefix(c.URL, "http")+"/graphql", header) //nolint:bodyclose // gorilla closes it
	if response == nil {
		c.T.Fatal(err)
	} else if err != nil {
		return nil, response.StatusCode
	}
	c.T.Cleanup(func() { _ = conn.Close() })
	return &Socket{conn}, response.StatusCode
}

// Connect opens a websocket and sends connection_init, with the caller's token.
func (c Caller) Connect(protocol string) *Socket {
	c.T.Helper()
	s, _ := c.Dial(nil, protocol)
	s.Write(Vars{"type": "connection_init", "payload": Vars{"Authorization": "Bearer " + c.Token}})
	return s
}

// Subscribe opens a websocket with one subscription, whose first event is the next message.
func (c Caller) Subscribe(protocol, query string) *Socket {
	c.T.Helper()
	s := c.Connect(protocol)
	if ack := s.Next(); ack.At("type") != "connection_ack" {
		c.T.Fatalf("expected connection_ack, got %+v", ack)
	}
	s.Run("1", query)
	return s
}

// Run starts an operation.
func (s *Socket) Run(id, query string) {
	kind := map[string]string{Modern: "subscribe", Legacy: "start"}[s.Subprotocol()]
	s.Write(Vars{"type": kind, "id": id, "payload": Vars{"query": query}})
}

// Write sends a message. A failure shows at the next read.
func (s *Socket) Write(message Vars) { _ = s.WriteJSON(message) }

// Next returns the next message but for keep-alives. Once the socket is closed, it has the close code as its status.
func (s *Socket) Next() Reply { return s.NextAfter(0) }

// NextAfter is Next for a message that is only due after some time.
func (s *Socket) NextAfter(due time.Duration) Reply {
	for {
		_ = s.SetReadDeadline(time.Now().Add(due + Patience))
		_, data, err := s.ReadMessage()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			return Reply{Status: closed.Code, Body: closed.Text}
		} else if err != nil {
			return Reply{Status: websocket.CloseAbnormalClosure, Body: err.Error()}
		}
		if string(data) != `{"type":"ka"}` {
			return Reply{Body: string(data)}
		}
	}
}

// TrySubscribe is Subscribe for a token that may have ended. It also reads the first event.
func (c Caller) TrySubscribe(protocol, query string) (*Socket, error) {
	c.T.Helper()
	s := c.Connect(protocol)
	reply := s.Next()
	if reply.At("type") == "connection_ack" {
		s.Run("1", query)
		reply = s.Next()
	}
	if reply.At("payload.data") == "" {
		return nil, fmt.Errorf("expected the first event, got %+v", reply)
	}
	return s, nil
}
