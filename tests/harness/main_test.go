//go:build harness

// Package harness runs the real coding agents against a real registry and a scripted model. ./run starts it.
package harness

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestMain(m *testing.M) {
	if err := onlyLoopback(); err != nil {
		fmt.Fprintf(os.Stderr, "%v; start these tests with tests/harness/run\n", err)
		os.Exit(1)
	}
	m.Run()
}

func onlyLoopback() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the agents could reach a network through %s", i.Name)
		}
	}
	return err
}

// A desk is one person's machine: an empty home and project, a registry and a model.
type desk struct {
	*testing.T
	registry      *rig.Server
	model         *model
	home, project string
	env           []string
}

// newDesk has the program, and is logged in.
func newDesk(t *testing.T) *desk {
	d := emptyDesk(t)
	d.registry = rig.Start(t, server.Config{})
	d.check(os.Symlink(rig.Binary(t), filepath.Join(d.home, ".local", "bin", "skillgraph")))
	d.run("", "skillgraph", "login", d.registry.URL)
	return d
}

func emptyDesk(t *testing.T) *desk {
	root := t.TempDir()
	d := &desk{
		T: t, model: newModel(t), home: filepath.Join(root, "Ada's home"), project: filepath.Join(root, "project"),
	}
	d.write(filepath.Join(d.project, "README.md"), "A project.\n")
	d.write(filepath.Join(d.home, ".profile"), "")
	// The program lies under a space and a quote, which every harness has to pass on whole.
	bin := filepath.Join(d.home, ".local", "bin")
	d.check(os.MkdirAll(bin, 0o700))
	path := []string{bin, filepath.Join(rig.Root(), "tests", "harness", "node_modules", ".bin"), os.Getenv("PATH")}
	d.env = []string{
		"HOME=" + d.home, "PWD=" + d.project, "TMPDIR=" + t.TempDir(), "PATH=" + strings.Join(path, ":"),
		"SHELL=/bin/bash", rig.PatientProgram,
		"NO_COLOR=1", "DO_NOT_TRACK=1", "DISABLE_TELEMETRY=1", "npm_config_registry=" + d.model.url,
	}
	t.Cleanup(func() { rig.AwaitPrefetch(t, d.home) })
	return d
}

func (d *desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) write(path, text string) {
	d.Helper()
	d.check(os.MkdirAll(filepath.Dir(path), 0o700))
	d.check(os.WriteFile(path, []byte(text), 0o600))
}

func (d *desk) read(path string) string {
	d.Helper()
	data, err := os.ReadFile(path)
	d.check(err)
	return string(data)
}

// run runs a program in the project, with none of this process's environment, and returns what it printed.
func (d *desk) run(input string, words ...string) string {
	d.Helper()
	ctx, cancel := context.WithTimeout(d.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "env", words...) // env searches the desk's PATH
	command.Dir, command.Env, command.Stdin, command.WaitDelay = d.project, d.env, strings.NewReader(input),
		rig.Patience
	output, err := command.CombinedOutput()
	if err != nil {
		d.Fatalf("%q: %v\n%s", words, err, output)
	}
	d.Logf("%q\n%.2000s", words, output)
	return string(output)
}

func (d *desk) wantIn(text string, wanted ...string) {
	d.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			d.Errorf("%q is not in the text that ends:\n%s", want, text[max(0, len(text)-3000):])
		}
	}
}
