package tests

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

func TestParallelEditsOfAProjectAreAllKept(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	for i := range 8 {
		syncPublish(d.server.Caller, fmt.Sprint("s", i), "Go.")
	}
	var edits sync.WaitGroup
	for i := range 8 {
		for _, verb := range []string{"pin", "use"} {
			edits.Go(func() { installSame(t, d.run("", verb, fmt.Sprint("s", i)).code, 0) })
		}
	}
	edits.Wait()
	installSame(t, strings.Count(d.read(d.at("skillgraph.lock")), "- name: "), 8)
	installSame(t, strings.Count(d.read(d.at("skillgraph.yaml")), "- commons:"), 8)
	installSame(t, d.visible(), []string{"skillgraph.lock", "skillgraph.yaml"})
}

func TestAWriteThatFindsNoRoomLeavesEveryFileAsItWas(t *testing.T) {
	t.Parallel()
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("this needs sh")
	}
	d := syncStart(t)
	syncPublish(d.server.Caller, "wheel", "Spin.")
	d.must("pin", "kiln")
	d.must("get", "kiln")
	home, project := d.files(d.home), d.files(d.project)
	for _, line := range []string{
		"pin wheel", "use wheel", "login --token ''", "install claude-code", "sync skills", "export out",
		"file kiln notes.md -o notes.md", "path wheel",
	} {
		command := exec.Command(shell, "-c", "ulimit -f 0; skillgraph "+line)
		command.Dir, command.Env = d.project, d.env
		out, _ := command.CombinedOutput()
		assertContains(t, string(out), "file too large")
		installSame(t, d.files(d.home), home)
		installSame(t, d.files(d.project), project)
	}
}

func TestEveryEditJoinsAConflictInTheLockAndPinAloneDoesNothingElse(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	lock := d.at("skillgraph.lock")
	var sides []string
	for _, name := range []string{"ash", "bisque", "clay"} {
		syncPublish(d.server.Caller, name, "Go.")
		d.must("pin", name)
		_, entry, _ := strings.Cut(d.read(lock), "pins:\n")
		sides = append(sides, entry)
		d.must("unpin")
	}
	conflict := "pins:\n<<<<<<< HEAD\n" + sides[0] + "=======\n" + sides[1] + ">>>>>>> topic\n"
	for command, pins := range map[string]int{
		"pin": 2, "pin clay": 3, "update": 2, "unpin ash": 1, "use clay": 2, "unuse bisque": 1,
	} {
		d.write(lock, conflict)
		d.write(d.at("skillgraph.yaml"), "")
		assertContains(t, d.exits(1, "list"), "skillgraph.lock:2:", "`skillgraph pin` joins both sides")
		assertContains(t, d.must(strings.Fields(command)...), "joined    skillgraph.lock")
		installSame(t, strings.Count(d.read(lock), "- name: "), pins)
		assertContains(t, d.must("list"), "kiln")
	}
	d.write(lock, conflict)
	d.exits(1, "pin", "unknown")
	installSame(t, d.read(lock), conflict)
	d.server.Stop()
	assertContains(t, d.must("pin"), "joined")
}
