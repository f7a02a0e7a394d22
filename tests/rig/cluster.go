package rig

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
)

// Cluster is a PostgreSQL server of a test's own, which it may stop and start.
type Cluster struct {
	URL string

	t              testing.TB
	programs, data string
	port           int
}

// NewCluster starts an empty PostgreSQL server on loopback, until the test ends.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // where Debian keeps it
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	storetest.Require(t, len(found) > 0 && os.Getenv(storetest.PostgresVariable) != "", "PostgreSQL's initdb, and "+storetest.PostgresVariable+" set")
	folder, err := os.MkdirTemp("", "skillgraph-postgres-") // not under t.TempDir, which its own user cannot enter
	if err == nil {
		err = os.Chmod(folder, 0o777)
	}
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{t: t, programs: filepath.Dir(found[len(found)-1]), data: filepath.Join(folder, "data"), port: FreePort(t)}
	c.URL = fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", c.port)
	t.Cleanup(func() {
		_ = c.command("pg_ctl", "stop", "-m", "immediate").Run() // it may be stopped
		_ = os.RemoveAll(folder)
	})
	c.run("initdb", "--auth", "trust", "--username", "postgres", "--no-sync")
	c.Start()
	return c
}

// Start starts the server, and returns once it has recovered.
func (c *Cluster) Start() {
	c.run("pg_ctl", "start", "-w", "-l", filepath.Join(c.data, "log"), "-o", fmt.Sprintf("-p %d -h 127.0.0.1 -k %s", c.port, c.data))
}

// Stop stops the server: in mode "fast" cleanly, in mode "immediate" as a crash does.
func (c *Cluster) Stop(mode string) { c.run("pg_ctl", "stop", "-w", "-m", mode) }

// Signal sends a signal, such as STOP or CONT, to the server and to each of its connections' processes.
func (c *Cluster) Signal(name string) {
	script := `pid=$(head -1 "$2/postmaster.pid") && kill -s "$1" "$pid" $(cat /proc/$pid/task/$pid/children)`
	if out, err := exec.Command("sh", "-c", script, "sh", name, c.data).CombinedOutput(); err != nil {
		c.t.Logf("kill -s %s: %v: %s", name, err, out) // a child may have just ended
	}
}

func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	line := append([]string{filepath.Join(c.programs, program), "-D", c.data}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		line = append([]string{"runuser", "-u", "postgres", "--"}, line...)
	}
	command := exec.Command(line[0], line[1:]...)
	command.Dir = filepath.Dir(c.data)
	return command
}

func (c *Cluster) run(program string, args ...string) {
	if out, err := c.command(program, args...).CombinedOutput(); err != nil {
		c.t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
}

// FreePort returns a free port for a server that is restarted. It lies below those that
// the system hands out, so that no connection takes it while the server is down.
func FreePort(t testing.TB) int {
	t.Helper()
	for range 100 {
		port := 20_000 + rand.IntN(10_000)
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			_ = listener.Close()
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}
