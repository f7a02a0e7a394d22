package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// newcomer has an empty home and the system's programs, but not skillgraph.
func newcomer(t *testing.T, env ...string) *installUser {
	for _, program := range []string{"curl", "git"} {
		_, err := exec.LookPath(program)
		storetest.Require(t, err == nil, program)
	}
	u := &installUser{T: t, home: t.TempDir(), project: t.TempDir()}
	u.program = filepath.Join(u.home, ".local", "bin", "skillgraph")
	u.env = append([]string{"HOME=" + u.home, "PATH=" + filepath.Dir(u.program) + ":" + os.Getenv("PATH"), "TMPDIR=" +
		t.TempDir(), rig.PatientProgram}, env...)
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		u.env = append(u.env, "GIT_"+role+"_NAME=test", "GIT_"+role+"_EMAIL=test@example.com")
	}
	t.Cleanup(func() { rig.AwaitPrefetch(t, u.home) })
	return u
}

// shell runs a script that has to end with code, and returns what it printed.
func (u *installUser) shell(code int, script string) string {
	u.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = u.project, u.env
	out, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != code {
		u.Fatalf("%s\nexit %d, want %d\n%s", script, got, code, out)
	}
	return string(out)
}

func TestTheInstallScriptTakesOnlyAnArchiveThatHasItsChecksum(t *testing.T) {
	t.Parallel()
	u, name := newcomer(t), "skillgraph-test-"+runtime.GOOS+"-"+runtime.GOARCH
	u.write(filepath.Join(u.project, name, "skillgraph"), "#!/bin/sh\necho skillgraph packed\n")
	u.shell(0, "tar -czf "+name+".tar.gz "+name)
	archive := filepath.Join(u.project, name+".tar.gz")
	sums := strings.TrimPrefix(skill.Digest([]byte(u.read(archive))), "sha256:") + "  " + name + ".tar.gz\n"
	u.write(filepath.Join(u.project, "SHA256SUMS"), sums)
	s := rig.Start(t, server.Config{Dist: u.project})
	s.User("ada", skill.Admin)
	line := "curl -fsSL " + s.URL + "/install.sh | sh"

	installSame(t, s.Get("/download/SHA256SUMS").Body, sums)
	installSame(t, s.Get("/download/..%2fSHA256SUMS").Status, 404)
	out := u.shell(0, "curl -s -H 'Host: $(id)' "+s.URL+"/install.sh")
	assertContains(t, out, "no host name")
	assertLacks(t, out, "server=")
	out = u.shell(0, line)
	assertContains(t, out, "Installed skillgraph packed", "skillgraph login "+s.URL)
	assertLacks(t, out, "not on your PATH")

	u.write(archive, strings.Repeat("x", len(u.read(archive))))
	assertContains(t, u.shell(1, line), "checksum", "nothing was installed")
	installSame(t, u.files(filepath.Dir(u.program)), map[string]string{
		"skillgraph": "#!/bin/sh\necho skillgraph packed\n",
	})
	assertContains(t, u.shell(1, "uname() { echo Plan9; }; curl -fsS "+s.URL+"/install.sh > script; . ./script"),
		"no build for plan9", "--dist")

	_, err := server.Start(t.Context(), server.Config{Dist: u.project, Release: "other"})
	assertContains(t, err.Error(), "no archive of this release")
}

// recipe returns the commands of a workflow in deploy/ci.
func recipe(t *testing.T, name string) string {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	data, err := os.ReadFile(filepath.Join(rig.Root(), "deploy", "ci", name+".yml"))
	if err != nil || yaml.Unmarshal(data, &workflow) != nil {
		t.Fatal("the workflow cannot be read", err)
	}
	var commands []string
	for _, step := range workflow.Jobs[name].Steps {
		commands = append(commands, step.Run)
	}
	return strings.Join(commands, "\n")
}

func TestTheCIRecipesPublishPruneAndCatchAnEditedCopy(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite(t)
	_, token, err := server.Operator(db).CreateToken(t.Context(), skill.TokenRequest{User: "ci", Role: skill.Editor})
	if err != nil {
		t.Fatal(err)
	}
	c := rig.Spawn(t, db).Caller
	c.Token = token
	c.Must(`mutation { createCollection(name: "payments") { name } }`, nil)
	env := []string{
		"SKILLGRAPH_URL=" + c.URL, "SKILLGRAPH_TOKEN=" + token, "COLLECTION=payments", "GITHUB_PATH=" + os.DevNull,
	}

	source := newcomer(t, env...)
	for _, name := range []string{"refund", "settle"} {
		source.write(filepath.Join(source.project, name, "SKILL.md"),
			"---\nname: "+name+"\ndescription: How to "+name+" a card payment. Use when asked to.\n---\nDo it.\n")
	}
	source.shell(0, "git init -q && git add . && git commit -qm one")
	assertContains(t, source.shell(0, recipe(t, "publish")), "Installed skillgraph", "2 created")
	source.shell(0, "git rm -qr settle && git commit -qm two")
	source.shell(0, recipe(t, "publish"))
	out := source.must("list", "--collection", "payments")
	assertContains(t, out, "refund")
	assertLacks(t, out, "settle")

	user := newcomer(t, env...)
	user.shell(0,
		"git init -q && "+source.program+" use payments && "+source.program+" pin && "+source.program+
			" sync .agents/skills refund")
	user.shell(0, recipe(t, "check"))
	user.shell(0, "echo Skip it. >> .agents/skills/refund/SKILL.md")
	assertContains(t, user.shell(1, recipe(t, "check")), "edited")
}
