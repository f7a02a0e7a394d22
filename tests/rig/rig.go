// Package rig starts real servers for the black-box tests and the benchmarks, and talks to them as any client would.
package rig

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Patience bounds every wait for something that should happen at once.
const Patience = 30 * time.Second

// Server is the production wiring, running in this process. As a Caller it has no token.
type Server struct {
	Caller
	DB     string
	Routes []string
	// Stop shuts it down before the test ends.
	Stop func()
}

// Start runs a server until the test ends: by default on a free port, with a new SQLite database.
func Start(t testing.TB, config server.Config) *Server {
	t.Helper()
	config.Addr, config.DB = cmp.Or(config.Addr, "127.0.0.1:0"), cmp.Or(config.DB, storetest.SQLite(t))
	config.Log, config.Release = cmp.Or(config.Log, slog.New(slog.DiscardHandler)), "test"
	running, err := server.Start(context.Background(), config)
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Caller: Caller{T: t, URL: running.URL()}, Routes: running.Routes(), DB: config.DB, Stop: sync.OnceFunc(running.Shutdown)}
	t.Cleanup(s.Stop)
	return s
}

// User returns a caller with a new token.
func (s *Server) User(name string, role skill.Role) Caller {
	s.T.Helper()
	token, secret, err := server.Operator(s.DB).CreateToken(context.Background(), skill.TokenRequest{User: name, Role: role})
	if err != nil {
		s.T.Fatal(err)
	}
	user := Caller{T: s.T, URL: s.URL, Token: secret, TokenID: token.ID}
	Eventually(s.T, "the server to know the token", func() bool { return user.Ask(`{ viewer { user } }`, nil).Code() == "" })
	return user
}

// Eventually waits for a condition that nothing announces.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	tick, deadline := time.NewTicker(10*time.Millisecond), time.After(Patience)
	defer tick.Stop()
	for !condition() {
		select {
		case <-tick.C:
		case <-deadline:
			t.Fatal("gave up waiting for " + what)
		}
	}
}
