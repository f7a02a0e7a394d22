package rig

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
)

// Root is the folder of the module.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// build makes the program once, where Go's cache makes the next build of it quick.
var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(Root(), "bin", "test", "skillgraph")
	if os.Getenv(isolatedVariable) != "" { // the process that started this one has built it
		return path, nil
	}
	command := exec.Command("go", "build", "-o", filepath.Dir(path)+string(filepath.Separator), "./cmd/skillgraph")
	command.Dir, command.Stderr = Root(), os.Stderr
	return path, command.Run()
})

// Binary returns the path of the built program.
func Binary(t testing.TB) string {
	t.Helper()
	storetest.SkipIfShort(t)
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Process is a server in a process of its own.
type Process struct {
	Caller
	*exec.Cmd
	ended chan struct{}
}

// Spawn runs `skillgraph serve` with flags, by default on a free port, and returns once it serves.
// It is killed when the test ends.
func Spawn(t testing.TB, db string, flags ...string) *Process {
	t.Helper()
	return SpawnCommand(t, exec.Command(Binary(t), ServeArguments(db, flags...)...))
}

// ServeArguments is the command line that Spawn gives the program.
func ServeArguments(db string, flags ...string) []string {
	if !slices.Contains(flags, "--addr") {
		flags = append([]string{"--addr", "127.0.0.1:0"}, flags...)
	}
	return append([]string{"serve", "--db", db, "--log-format", "json"}, flags...)
}

// SpawnCommand is Spawn for a command that ends up running the program with ServeArguments.
func SpawnCommand(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Caller: newCaller(t, ""), Cmd: command, ended: make(chan struct{})}
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	var log bytes.Buffer
	urls := make(chan string, 1)
	go func() {
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			var line struct{ Msg, URL string }
			if log.WriteString(lines.Text() + "\n"); json.Unmarshal(lines.Bytes(), &line) == nil &&
				line.Msg == "serving" {
				urls <- line.URL
			}
		}
		_ = command.Wait() // ProcessState has the outcome
		close(p.ended)
	}()
	select {
	case p.URL = <-urls:
	case <-p.ended:
		t.Fatalf("the server ended before it served:\n%s", &log)
	}
	return p
}

// Kill ends the process as kill -9 does.
func (p *Process) Kill() { p.End(os.Kill) }

// End signals the process and waits for it to end.
func (p *Process) End(signal os.Signal) {
	_ = p.Process.Signal(signal) // it may have ended already
	<-p.ended
}

// AwaitPrefetch waits until no process that a hook started is writing under a home.
func AwaitPrefetch(t testing.TB, home string) {
	t.Helper()
	Eventually(t, "a prefetch to end", func() bool {
		pending, _ := filepath.Glob(filepath.Join(home, ".cache", "skillgraph", "skills", "*", "names", "*",
			"*.pending"))
		return len(pending) == 0 && !isNamedByAProcess(filepath.Join(home, ".cache"))
	})
}

// isNamedByAProcess reports whether a path is on a running program's command line, where /proc tells.
// A prefetch has its file of work there, and goes on tidying the cache after it has withdrawn that.
func isNamedByAProcess(path string) bool {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(commands, func(file string) bool {
		command, _ := os.ReadFile(file) // the process may have ended
		return bytes.Contains(command, []byte(path))
	})
}
