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
