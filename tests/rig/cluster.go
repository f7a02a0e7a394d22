package rig

import (
	"database/sql"
	"errors"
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
	Addr, URL string

	t              testing.TB
	programs, data string
	port           int
}

// NewCluster starts an empty PostgreSQL server on loopback, until the test ends.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	c := newCluster(t)
	c.run("initdb", "--auth", "trust", "--username", "postgres", "--no-sync")
	c.Start()
	return c
}

// NewStandby starts a server that streams from c, until the test ends.
func (c *Cluster) NewStandby() *Cluster {
	c.t.Helper()
	standby := newCluster(c.t)
	standby.run("pg_basebackup", "--dbname", c.URL, "--write-recovery-conf", "--checkpoint", "fast", "--no-sync")
	standby.Start()
	return standby
}

// newCluster chooses a server's folder and port.
func newCluster(t testing.TB) *Cluster {
	t.Helper()
	storetest.SkipIfShort(t)
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // where Debian keeps it
	if path, err := exec.LookPath("initdb"); err == nil {
		path, _ = filepath.EvalSymlinks(path) // the other programs lie beside the real one
		found = append(found, path)
	}
	available := len(found) > 0 && os.Getenv(storetest.PostgresVariable) != ""
	storetest.Require(t, available, "PostgreSQL's initdb, and "+storetest.PostgresVariable+" set")
	folder, err := os.MkdirTemp("", "skillgraph-postgres-") // not under t.TempDir, which its own user cannot enter
	if err == nil {
		err = os.Chmod(folder, 0o777)
	}
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{t: t, programs: filepath.Dir(found[len(found)-1]), data: filepath.Join(folder, "data")}
	c.port = FreePort(t)
	c.Addr = fmt.Sprint("127.0.0.1:", c.port)
	c.URL = PostgresURL(c.Addr)
	t.Cleanup(func() {
		_ = c.command("pg_ctl", "stop", "-m", "immediate").Run() // it may be stopped
		_ = os.RemoveAll(folder)
	})
	return c
}

// PostgresURL is the URL of the Cluster that an address leads to.
func PostgresURL(addr string) string {
	return "postgres://postgres@" + addr + "/postgres?sslmode=disable"
}

// Promote makes a standby a primary.
func (c *Cluster) Promote() { c.run("pg_ctl", "promote", "-w") }

// StartAsStandby starts a stopped primary as a standby, as a failover does with the server that it replaces.
func (c *Cluster) StartAsStandby() {
	if err := os.WriteFile(filepath.Join(c.data, "standby.signal"), nil, 0o666); err != nil {
		c.t.Fatal(err)
	}
	c.Start()
}

// Query runs a statement, and returns the first value of its first row, if it has one.
func (c *Cluster) Query(statement string) string {
	c.t.Helper()
	db, err := sql.Open("postgres", c.URL+"&application_name=rig")
	if err != nil {
		c.t.Fatal(err)
	}
	defer db.Close()
	var value string
	if err := db.QueryRow(statement).Scan(&value); err != nil && !errors.Is(err, sql.ErrNoRows) {
		c.t.Fatalf("%s: %v", statement, err)
	}
	return value
}

// Start starts the server, and returns once it has recovered.
func (c *Cluster) Start() {
	c.run("pg_ctl", "start", "-w", "-l", filepath.Join(c.data, "log"), "-o",
		fmt.Sprintf("-p %d -h 127.0.0.1 -k %s", c.port, c.data))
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
