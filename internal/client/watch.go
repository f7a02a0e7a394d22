package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gorilla/websocket"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

const (
	watchQuery = `subscription ($references: Boolean, $scope: Scope) {
		skillsChanged(includeReferences: $references, scope: $scope) { version contentDigest added changed removed }
	}`
	// silenceTimeout is three of the server's pings.
	silenceTimeout = time.Minute
	closeForbidden = 4403
)

// ListChange is one event of the subscription. The first after each connection names no skills.
type ListChange struct {
	Version       string   `json:"version"`
	ContentDigest string   `json:"contentDigest"`
	Added         []string `json:"added"`
	Changed       []string `json:"changed"`
	Removed       []string `json:"removed"`
}

// Watcher says what to follow, and what to do about it.
type Watcher struct {
	IncludeReferences bool
	// OnChange gets each event that differs from the one before. Its error ends the watch, unless that is UNAVAILABLE.
	OnChange func(ListChange) error
	// OnLost is told once each time that the server goes out of reach.
	OnLost func(error)
}

// Watch follows the skill list until ctx ends or the server refuses the caller. It reconnects by itself.
// genqlient's subscription client is not used: it dies at the first ping.
func (c *Client) Watch(ctx context.Context, w Watcher) error {
	pause := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 3 * time.Second}
	var last ListChange
	for lost := false; ; {
		err := c.subscribe(ctx, w.IncludeReferences, func(change ListChange) error {
			if change.Version != last.Version || w.IncludeReferences && change.ContentDigest != last.ContentDigest {
				if err := w.OnChange(change); err != nil {
					return err
				}
			}
			last, lost = change, false
			pause.Reset()
			return nil
		})
		if ctx.Err() != nil {
			return ctx.Err()
		} else if !HasCode(err, unavailable) {
			return err
		}
		if !lost {
			w.OnLost(err)
		}
		lost = true
		select {
		case <-time.After(pause.NextBackOff()):
		case <-ctx.Done():
		}
	}
}

// CheckWatch fails unless a subscription gets its first event.
func (c *Client) CheckWatch(ctx context.Context) error {
	heard := errors.New("heard")
	if err := c.subscribe(ctx, false, func(ListChange) error { return heard }); !errors.Is(err, heard) {
		return err
	}
	return nil
}

func (c *Client) subscribe(ctx context.Context, references bool, handle func(ListChange) error) error {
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
		switch err = conn.ReadJSON(&m); m.Type {
		case "connection_ack":
			err = conn.WriteJSON(object{"type": "subscribe", "id": "1", "payload": object{"query": watchQuery, "variables": object{"references": references, "scope": c.Scope()}}})
		case "error":
			var list gqlerror.List
			if err := json.Unmarshal(m.Payload, &list); err != nil {
				return err
			}
			return c.firstError(list)
		case "next":
			var event struct {
				Data struct{ SkillsChanged ListChange }
			}
			if err := json.Unmarshal(m.Payload, &event); err != nil {
				return err
			}
			if err := handle(event.Data.SkillsChanged); err != nil {
				return err
			}
		}
	}
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok && closed.Code == closeForbidden {
		return &Error{Code: "UNAUTHENTICATED", Message: closed.Text}
	}
	return &Error{Code: unavailable, Message: fmt.Sprintf("the connection to %s was lost", c.url)}
}

func (c *Client) dial(ctx context.Context) (*websocket.Conn, error) {
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: 10 * time.Second, Subprotocols: []string{"graphql-transport-ws"}}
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
