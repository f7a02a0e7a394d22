package own

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

// The routes that only the socket has. The console's answers with a link that opens it in one browser.
const (
	StopPath    = "/own/stop"
	ConsolePath = "/own/console"
)

// Stop ends a server in the background, and reports whether there was one. It is ErrClaimed if a person runs it.
func (h Home) Stop(ctx context.Context) (stopped bool, _ error) {
	if running, err := h.Running(); err != nil || !running {
		return false, err
	}
	unlock, err := h.lockStarting(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	return h.stop(ctx)
}

// stop asks first, and kills a server that does not end in time. It needs the starting lock.
func (h Home) stop(ctx context.Context) (stopped bool, _ error) {
	const answerTimeout, drainTimeout = 5 * time.Second, 25 * time.Second
	deadline, asked := time.Now().Add(answerTimeout), false
	for {
		running, err := h.Running()
		if err != nil || !running {
			return stopped, err
		}
		stopped = true
		server := h.LastServer()
		switch {
		case server.PID != 0 && !server.Background:
			return false, ErrClaimed
		case time.Now().After(deadline):
			if err := kill(server.PID); err != nil {
				return false, fmt.Errorf("process %d does not end: %w", server.PID, err)
			}
			deadline = time.Now().Add(drainTimeout)
		case !asked:
			asking, cancel := context.WithDeadline(ctx, deadline)
			_, err := h.Ask(asking, StopPath)
			cancel()
			if asked = err == nil; asked {
				deadline = time.Now().Add(drainTimeout)
			}
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func kill(pid int) error {
	if pid <= 0 {
		return os.ErrInvalid
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return process.Kill()
}

// Ask posts to one of the socket's routes, and returns the answer.
func (h Home) Ask(ctx context.Context, route string) (string, error) {
	transport := &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return h.Dial(ctx) },
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+route, nil)
	if err != nil {
		return "", err
	}
	answer, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	if err == nil && answer.StatusCode != http.StatusOK {
		return "", fmt.Errorf("your own registry answered %s: %s", answer.Status, text)
	}
	return string(text), err
}
