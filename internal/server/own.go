package server

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/server/gate"
)

// This file is what a server on the default database does beside the rest: it is its owner's own registry.

// DefaultIdle is how long a server in the background stays without a connection.
const DefaultIdle = 30 * time.Minute

// claimOwn takes the default database's socket. A server that a person runs can do without, as a second replica does.
func (s *Server) claimOwn(ctx context.Context) (err error) {
	if s.config.Own == nil {
		return nil
	}
	s.claim, err = s.config.Own.Claim(ctx, s.config.Background)
	if err == nil || s.config.Background {
		return err
	}
	if !errors.Is(err, own.ErrClaimed) {
		s.config.Log.Warn("your commands will reach this server only at its address", "cause", err)
	}
	return nil
}

// serveOwn starts to answer on the socket.
func (s *Server) serveOwn(ctx context.Context) error {
	if s.claim == nil {
		return nil
	}
	socket, err := s.claim.Listen(ctx, s.registry.ID())
	if err != nil && !s.config.Background {
		s.config.Log.Warn("your commands will reach this server only at its address", "cause", err)
		return nil
	} else if err != nil {
		return err
	}
	s.socket = gate.Listen(socket, s.config.MaxConnections)
	go func() { s.end(s.http.Serve(s.socket)) }()
	return nil
}

// withOwnRoutes adds the routes of the socket. In the background, it keeps the TCP port for invited browsers.
func (s *Server) withOwnRoutes(next http.Handler) http.Handler {
	if s.claim == nil {
		return next
	}
	overTCP := next
	if s.config.Background {
		overTCP = s.guests.Only(next)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch route := r.Method + " " + r.URL.Path; {
		case !gate.OverSocket(r):
			overTCP.ServeHTTP(w, r)
		case route == "POST "+own.StopPath && s.config.Background:
			s.end(nil)
		case route == "POST "+own.ConsolePath:
			link, err := s.consoleLink(r.Context(), r.URL.Query().Get("next"))
			if err != nil {
				gate.WriteError(w, err)
				return
			}
			w.Header().Set("Content-Type", "text/plain")
			_, _ = io.WriteString(w, link) //nolint:gosec // it is plain text, for the owner
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// consoleLink leads a browser to a page. A server in the background opens a port for that, the first time.
func (s *Server) consoleLink(ctx context.Context, page string) (string, error) {
	if !s.config.Background {
		return s.URL() + page, nil
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.browsers == nil {
		port, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		s.browsers = gate.Listen(port, s.config.MaxConnections)
		go func(l net.Listener) { s.end(s.http.Serve(l)) }(s.browsers)
	}
	return "http://" + s.browsers.Addr().String() + s.guests.Invite(page), nil
}

// endWhenIdle ends a server in the background once nobody has been connected for a while, or nobody can be.
func (s *Server) endWhenIdle(ctx context.Context) {
	tick := time.Tick(min(time.Second, s.config.Idle))
	for !s.claim.Lost() && s.idleFor() < s.config.Idle {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
	s.end(nil)
}

func (s *Server) idleFor() time.Duration {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.browsers == nil {
		return s.socket.IdleFor()
	}
	return min(s.socket.IdleFor(), s.browsers.IdleFor())
}
