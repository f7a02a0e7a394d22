package rig

import (
	"log/slog"
	"strings"
	"sync"
)

// Log keeps what a server logs.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

// Logger is for server.Config.
func (l *Log) Logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

// Take returns what was logged since the last call.
func (l *Log) Take() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.text.Reset()
	return l.text.String()
}
