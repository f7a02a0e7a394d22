package own

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// BackgroundFlag is the flag of `serve` that runs the person's own registry.
const BackgroundFlag = "background"

// startTimeout leaves time to migrate and to load a large library.
const startTimeout = 2 * time.Minute

// Connect dials the server, and starts it if none runs. With upgrade, it first replaces one of an older binary.
// However many processes call it at once, one server starts.
func (h Home) Connect(ctx context.Context, upgrade bool) (net.Conn, error) {
	outdated := func() bool {
		last := h.LastServer()
		return upgrade && last.Background && h.program().outdates(last.Program)
	}
	if !outdated() {
		if conn, err := h.Dial(ctx); !IsRefused(err) {
			return conn, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := h.prepare(); err != nil {
		return nil, err
	}
	unlock, err := h.lockStarting(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if outdated() {
		if _, err := h.stop(ctx); err != nil {
			return nil, err
		}
	}
	return h.await(ctx)
}

// await starts a server once none holds the lock, and dials until one answers.
func (h Home) await(ctx context.Context) (net.Conn, error) {
	var failed <-chan error
	for {
		if conn, err := h.Dial(ctx); !IsRefused(err) {
			return conn, err
		}
		if failed == nil {
			running, err := h.Running()
			if err == nil && !running {
				failed, err = h.start()
			}
			if err != nil {
				return nil, err
			}
		}
		select {
		case err := <-failed:
			return nil, err
		case <-ctx.Done():
			return nil, fmt.Errorf("it has not answered yet (%w); its log is %s", ctx.Err(), h.Log)
		case <-time.After(pollInterval):
		}
	}
}

// start runs a server that outlives this process. The channel tells why that ended, if it does.
func (h Home) start() (<-chan error, error) {
	log, err := h.openLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := exec.Command(h.program().Path, "serve", "--"+BackgroundFlag) //nolint:noctx,gosec // it is this program
	command.Dir, command.Stdout, command.Stderr = filepath.Dir(h.dir()), log, log
	command.SysProcAttr = detached()
	// The server is the same whichever command happens to start it.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SKILLGRAPH_") })
	if err := command.Start(); err != nil {
		return nil, err
	}
	failed := make(chan error, 1)
	go func() {
		_ = command.Wait() // the log says more
		failed <- fmt.Errorf("it ended with %q; its log is %s", h.lastWords(), h.Log)
	}()
	return failed, nil
}

// openLog keeps one earlier log, so that the two stay small.
func (h Home) openLog() (*os.File, error) {
	const maxLogBytes = 1 << 20
	if err := os.MkdirAll(filepath.Dir(h.Log), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(h.Log); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(h.Log, h.Log+".old") // otherwise it grows a little more
	}
	return os.OpenFile(h.Log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

func (h Home) lastWords() string {
	data, _ := os.ReadFile(h.Log)
	text := strings.TrimSpace(string(data))
	return skill.Brief(strings.TrimPrefix(text[strings.LastIndexByte(text, '\n')+1:], "skillgraph: "), 400)
}
