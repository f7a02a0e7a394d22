package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/seeds"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// TestCommandLine runs each file in testdata with the built program, against a new server.
func TestCommandLine(t *testing.T) {
	t.Parallel()
	programs := filepath.Dir(rig.Binary(t))
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			s := rig.Start(env.T().(testing.TB), server.Config{})
			env.Values["server"] = s
			env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("SKILLGRAPH_URL", s.URL)
			env.Vars = append(env.Vars, rig.PatientProgram)
			env.Setenv("DB", s.DB)
			env.Setenv("ROOT", rig.Root())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"capture": capture, "await": await, "restart": restart,
		},
	})
}

// capture VARIABLE PATTERN sets the variable to the pattern's group in the last standard output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	found := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if found == nil {
		ts.Fatalf("the output has no %s", args[1])
		return
	}
	ts.Setenv(args[0], found[1])
}

// await FILE TEXT waits until the file holds the text.
func await(ts *testscript.TestScript, _ bool, args []string) {
	rig.Eventually(ts.Value("server").(*rig.Server).T, args[1], func() bool {
		data, _ := os.ReadFile(ts.MkAbs(args[0]))
		return strings.Contains(string(data), args[1])
	})
}

// restart [DATABASE] starts the server again at the same address.
func restart(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value("server").(*rig.Server)
	s.Stop()
	config := server.Config{Addr: strings.TrimPrefix(s.URL, "http://"), DB: s.DB}
	if len(args) > 0 {
		config.DB = ts.MkAbs(args[0])
	}
	*s = *rig.Start(s.T, config)
}

func TestEveryBuiltInSkillgraphCommandExists(t *testing.T) {
	t.Parallel()
	tools, err := seeds.OwnTools()
	if err != nil || len(tools) == 0 {
		t.Fatal(tools, err)
	}
	for _, tool := range tools {
		help, err := exec.Command(rig.Binary(t), append(strings.Fields(tool.CLICommand)[1:], "--help")...).Output()
		if err != nil || !strings.Contains(string(help), "Usage:\n  "+tool.CLICommand+" ") {
			t.Errorf("%s: `%s --help` gave %v:\n%s", tool.Name, tool.CLICommand, err, help)
		}
	}
}

func TestTheCommandLineWaitsOutARateLimit(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{Rate: 1, LimitLocalUser: true})
	rig.Eventually(t, "429", func() bool { return s.Ask(versionQuery, nil).Header.Get("Retry-After") != "" })
	list := exec.Command(rig.Binary(t), "list", "--url", s.URL)
	list.Env = []string{"HOME=" + t.TempDir()}
	if out, err := list.CombinedOutput(); err != nil || !strings.Contains(string(out), "web-research") {
		t.Errorf("got %v: %s", err, out)
	}
}
