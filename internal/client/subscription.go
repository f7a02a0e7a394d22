package client

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gorilla/websocket"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

const (
	// silenceTimeout is three of the server's pings.
	silenceTimeout = time.Minute
	closeForbidden = 4403
)

// A subscription is an operation whose root field has the alias "event".
// genqlient's subscription client is not used: it dies at the first ping.
type subscription[Event any] struct {
	query     string
	variables map[string]any
	onEvent   func(Event) error
}

// follow runs a subscription until ctx ends or the server refuses the caller. It reconnects by itself.
func follow[Event any](ctx context.Context, c *Client, s subscription[Event], onLost func(error)) error {
	pause := &backoff.ExponentialBackOff{
		InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 3 * time.Second,
	}
	lost := false
	onEvent := s.onEvent
	s.onEvent = func(event Event) error {
		err := onEvent(event)
		if err == nil {
			lost = false
			pause.Reset()
		}
		return err
	}
	for {
		err := s.run(ctx, c)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if !HasCode(err, unavailable) {
			c.observeFailure(ctx, err)
			return err
		}
		if !lost {
			onLost(err)
		}
		lost = true
		select {
		case <-time.After(pause.NextBackOff()):
		case <-ctx.Done():
		}
	}
}

func (s subscription[Event]) run(ctx context.Context, c *Client) error {
	conn, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	conn.SetPingHandler(func(data string) error {
		_ = conn.SetReadDeadline(time.Now().Add(silenceTimeout))
		return conn.WriteControl(websocket.PongMessage, []byte(data), time.Now().Add(silenceTimeout))
	})
	type object = map[string]any
	for err = conn.WriteJSON(object{"type": "connection_init"}); err == nil; {
		var m struct {
			Type    string
			Payload json.RawMessage
		}
		_ = conn.SetReadDeadline(time.Now().Add(silenceTimeout))
		err = conn.ReadJSON(&m)
		switch m.Type {
		case "connection_ack":
			err = conn.WriteJSON(object{
				"type": "subscribe", "id": "1", "payload": object{"query": s.query, "variables": s.variables},
			})
		case "error":
			var list gqlerror.List
			if err := json.Unmarshal(m.Payload, &list); err != nil {
				return err
			}
			return c.firstError(list)
		case "next":
			var next struct {
				Data   struct{ Event Event }
				Errors gqlerror.List
			}
			if err := json.Unmarshal(m.Payload, &next); err != nil {
				return err
			}
			if err := c.firstError(next.Errors); err != nil {
				return err
			}
			if err := s.onEvent(next.Data.Event); err != nil {
				return err
			}
		}
	}
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok && closed.Code == closeForbidden {
		return &Error{Code: "UNAUTHENTICATED", Message: closed.Text}
	}
	return Outagef("the connection to %s was lost", c.URL())
}

func (c *connection) dial(ctx context.Context) (*websocket.Conn, error) {
	dialer := websocket.Dialer{
		Proxy: c.transport.Proxy, NetDialContext: c.transport.DialContext, HandshakeTimeout: 10 * time.Second,
		TLSClientConfig: &tls.Config{RootCAs: c.route.Roots, MinVersion: tls.VersionTLS12},
		Subprotocols:    []string{"graphql-transport-ws"},
	}
	header := http.Header{}
	c.sign(header)
	conn, answer, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(c.url, "http")+"/graphql", header) //nolint:bodyclose // gorilla has read and closed it
	switch {
	case err == nil:
		return conn, nil
	case answer != nil:
		return nil, c.unexpected(answer)
	}
	return nil, c.unreachable(ctx, err)
}
