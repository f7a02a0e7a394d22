// Package rig starts real servers for the black-box tests and the benchmarks, and talks to them as any client would.
package rig

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Patience bounds every wait for something that should happen at once.
const Patience = 2 * time.Minute

// PatientProgram is the variable that makes the built program wait as long as the tests do.
var PatientProgram = client.PatienceVariable + "=" + Patience.String()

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
	config.Addr = cmp.Or(config.Addr, "127.0.0.1:0")
	if config.DB == "" {
		config.DB = migratedSQLite(t)
	}
	config.Log, config.Release = cmp.Or(config.Log, slog.New(slog.DiscardHandler)), "test"
	running, err := server.Start(context.Background(), config)
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{
		Caller: newCaller(t, running.URL()), Routes: running.Routes(), DB: config.DB,
		Stop: sync.OnceFunc(running.Shutdown),
	}
	t.Cleanup(s.Stop)
	return s
}

// emptyDatabase is migrated once, since that takes longer than many a test.
var emptyDatabase = sync.OnceValues(func() ([]byte, error) {
	folder, err := os.MkdirTemp("", "skillgraph-empty-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "empty.db")
	db, err := store.Open(context.Background(), path)
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

func migratedSQLite(t testing.TB) string {
	t.Helper()
	path := storetest.SQLite(t)
	data, err := emptyDatabase()
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// User returns a caller with a new token.
func (s *Server) User(name string, role skill.Role) Caller {
	s.T.Helper()
	token, secret, err := server.Operator(s.DB).CreateToken(context.Background(),
		skill.TokenRequest{User: name, Role: role})
	if err != nil {
		s.T.Fatal(err)
	}
	user := Caller{T: s.T, URL: s.URL, Transport: s.Transport, Token: secret, TokenID: token.ID}
	Eventually(s.T, "the server to know the token", func() bool {
		return user.Ask(`{ viewer { user } }`, nil).Code() == ""
	})
	return user
}

// Eventually waits for a condition that nothing announces.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	const firstPause, longestPause = 5 * time.Millisecond, 50 * time.Millisecond
	deadline := time.After(Patience)
	for pause := firstPause; !condition(); pause = min(2*pause, longestPause) {
		select {
		case <-time.After(pause):
		case <-deadline:
			t.Fatal("gave up waiting for " + what)
		}
	}
}
