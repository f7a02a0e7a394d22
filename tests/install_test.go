package tests

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// An installUser runs the built program in a home and a project of their own, logged in to one server.
type installUser struct {
	*testing.T
	program, home, project string
	env                    []string
}

type installRun struct {
	out, err string
	code     int
}

func installLogin(t *testing.T, c rig.Caller) *installUser {
	u := installLoggedOut(t)
	u.must("login", c.URL, "--token", c.Token)
	return u
}

func installLoggedOut(t *testing.T) *installUser {
	u := &installUser{T: t, program: rig.Binary(t), home: t.TempDir(), project: t.TempDir()}
	u.env = []string{"HOME=" + u.home, "PATH=" + filepath.Dir(u.program), "TMPDIR=" + t.TempDir(), rig.PatientProgram}
	t.Cleanup(func() { rig.AwaitPrefetch(t, u.home) })
	return u
}

// withUsualPatience makes the program give up as soon as it does outside the tests.
func (u *installUser) withUsualPatience() *installUser {
	u.env = slices.DeleteFunc(u.env, func(variable string) bool { return variable == rig.PatientProgram })
	return u
}

func installNewUser(t *testing.T) *installUser {
	return installLogin(t, rig.Start(t, server.Config{NoSeeds: true}).Caller)
}

func (u *installUser) command(args ...string) *exec.Cmd {
	command := exec.Command(u.program, args...)
	command.Dir, command.Env = u.project, u.env
	return command
}

func (u *installUser) run(input string, args ...string) installRun {
	var out, err strings.Builder
	command := u.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &out, &err
	if failure := command.Run(); command.ProcessState == nil {
		u.Fatal(failure)
	}
	return installRun{out.String(), err.String(), command.ProcessState.ExitCode()}
}

// exits runs a command that has to end with code, and returns all that it printed.
func (u *installUser) exits(code int, args ...string) string {
	u.Helper()
	r := u.run("", args...)
	if r.code != code {
		u.Fatalf("%q: exit %d, want %d\n%s%s", args, r.code, code, r.out, r.err)
	}
	return r.out + r.err
}

func (u *installUser) must(args ...string) string {
	u.Helper()
	return u.exits(0, args...)
}

func (u *installUser) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *installUser) write(path, text string) {
	u.Helper()
	u.check(os.MkdirAll(filepath.Dir(path), 0o700))
	u.check(os.WriteFile(path, []byte(text), 0o600))
}

// read returns nothing for a file that is not there.
func (u *installUser) read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// files returns the text of each file under dir, by its path there.
func (u *installUser) files(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = u.read(filepath.Join(dir, path))
		}
		return nil
	})
	return files
}

func installSame[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestInstallIsRepeatableAndUninstallLeavesNoFile(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, project, hook, skills string }{
		{"claude-code", "false", ".claude/settings.json", ".claude"},
		{"claude-code", "true", ".claude/settings.json", ".claude"},
		{"codex", "false", ".codex/hooks.json", ".agents"},
		{"codex", "true", ".codex/hooks.json", ".agents"},
		{"pi", "false", ".pi/agent/extensions/skillgraph.ts", ".agents"},
		{"pi", "true", ".pi/extensions/skillgraph.ts", ".agents"},
		{"opencode", "false", ".config/opencode/plugins/skillgraph.ts", ".agents"},
		{"opencode", "true", ".opencode/plugins/skillgraph.ts", ".agents"},
		{"gemini", "false", ".gemini/settings.json", ".agents"},
		{"gemini", "true", ".gemini/settings.json", ".agents"},
		{"copilot", "false", ".copilot/hooks/skillgraph.json", ".agents"},
		{"copilot", "true", ".github/hooks/skillgraph.json", ".agents"},
		{"cursor", "false", ".cursor/hooks.json", ".agents"},
		{"cursor", "true", ".cursor/hooks.json", ".agents"},
	} {
		t.Run(c.name+" project "+c.project, func(t *testing.T) {
			u, flag := installNewUser(t), "--project="+c.project
			root := map[string]string{"false": u.home, "true": u.project}[c.project]
			before := u.files(root)
			assertContains(t, u.must("install", c.name, flag), "created", c.hook)
			installed := u.files(root)
			assertContains(t, installed[c.hook], "essionStart", c.name)
			assertLacks(t, installed[c.hook], "skillgraph get")
			assertContains(t, installed[c.skills+"/skills/skillgraph/SKILL.md"], "grants no permission")
			assertContains(t, installed[c.skills+"/skills/skillgraph/references/cli.md"], "skillgraph match")

			out := u.must("install", c.name, flag)
			assertContains(t, out, "unchanged")
			assertLacks(t, out, "created", "updated")
			installSame(t, u.files(root), installed)
			u.must("install", c.name, flag, "--allow")
			for range 2 {
				u.must("uninstall", c.name, flag)
				installSame(t, u.files(root), before)
			}
		})
	}
}

func TestInstallAndUninstallKeepSettingsByteForByte(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	path := filepath.Join(u.home, ".claude", "settings.json")
	for name, original := range map[string]string{
		"empty object":             "{}\n",
		"empty hooks":              "{\n  \"hooks\": {}\n}\n",
		"one line":                 `{"z":1.0,"a":"\u00e9 <&>"}`,
		"BOM, CRLF, tab":           "\ufeff{\r\n\t\"model\": \"opus\"\r\n}\r\n",
		"a rule of theirs":         `{"permissions": {"allow": ["Bash(skillgraph get:*)"]}}`,
		"rules that ours have too": `{"permissions": {"allow": ["Bash(skillgraph get *)"], "ask": ["Bash(skillgraph *--url*)"]}}`,
		"most of ours": `{"permissions": {"allow": ["Bash(skillgraph get *)", "Bash(skillgraph match *)", "Bash(skillgraph list *)", "Bash(skillgraph path *)"]},` +
			` "sandbox": {"excludedCommands": ["skillgraph get *", "skillgraph match *", "skillgraph list *"]}}`,
		"another's hook": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "other hook claude-code"}]}]}}`,
	} {
		u.write(path, original)
		u.must("install", "claude-code", "--allow")
		installed := u.read(path)
		rest := installed
		for _, r := range original {
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				t.Fatalf("%s: install did more than insert:\n%s", name, installed)
			}
		}
		installSame(t, strings.Count(installed, "skillgraph hook claude-code"), 4)
		if strings.Contains(original, "\r\n") {
			assertLacks(t, strings.ReplaceAll(installed, "\r\n", ""), "\n", "  ")
		}
		u.must("uninstall", "claude-code")
		installSame(t, u.read(path), original)
	}
}

func TestARuleThatASecondInstallPutsBackMakesNoOtherTheUsersOwn(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	path := filepath.Join(u.home, ".claude", "settings.json")
	u.must("install", "claude-code", "--allow")
	u.write(path, strings.Replace(u.read(path), `"Bash(skillgraph file* -o*)",`, "", 1))
	assertContains(t, u.must("install", "claude-code", "--allow"), "updated")
	u.must("uninstall")
	installSame(t, u.read(path), "")
}

func TestUninstallKeepsWhatWasAddedBesideTheHook(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	path := filepath.Join(u.home, ".codex", "hooks.json")
	u.write(path,
		`{"hooks": {"SessionStart": [{"hooks": [{"command": "mine"} , {"command": "skillgraph hook codex"}]}]}}`)
	u.must("uninstall", "codex")
	installSame(t, u.read(path), `{"hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}]}}`)
}

func TestALinkedSettingsFileStaysALinkWithItsMode(t *testing.T) {
	t.Parallel()
	for _, original := range []string{"{\n  \"model\": \"opus\"\n}\n", ""} {
		u := installNewUser(t)
		link, file := filepath.Join(u.home, ".claude", "settings.json"), filepath.Join(u.home, "dotfiles.json")
		if original != "" {
			u.write(file, original)
		}
		u.check(os.Mkdir(filepath.Dir(link), 0o700))
		u.check(os.Symlink(file, link))
		u.must("install", "claude-code")
		assertContains(t, u.read(file), "hook claude-code")
		u.must("uninstall", "claude-code")
		target, _ := os.Readlink(link)
		installSame(t, target, file)
		info, err := os.Stat(file)
		u.check(err)
		if original == "" {
			installSame(t, u.read(file), "{}\n")
		} else {
			installSame(t, []any{u.read(file), info.Mode()}, []any{original, fs.FileMode(0o600)})
		}
	}
}

func TestInstallChangesNothingWhereItCannotReadTheFile(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, path, text, reason string }{
		{"claude-code", ".claude/settings.json", `{"model": "opus"`, "not valid JSON"},
		{"claude-code", ".claude/settings.json", `[]`, "not a JSON object"},
		{"claude-code", ".claude/settings.json", "\xff\xfe{\x00}\x00", "not UTF-8"},
		{"claude-code", ".claude/settings.json", "{\n  // mine\n}", "line 2 has a comment"},
		{"codex", ".codex/hooks.json", "{\"hooks\": {},\n}", "line 1 has a trailing comma"},
		{"codex", ".codex/hooks.json", "\ufeff{}", "byte order mark"},
		{"gemini", ".gemini/settings.json", "// a, b\n{\"a\": [1,]}", "line 2 has a trailing comma"},
		{"claude-code", ".claude/settings.json", `{"hooks": {}, "hooks": {}}`, `"hooks" twice`},
		{"codex", ".codex/hooks.json", `{"hooks": []}`, "not an object"},
		{"codex", ".codex/hooks.json", `{"hooks": {"UserPromptSubmit": 1}}`, "not a list"},
		{"pi", ".pi/agent/extensions/skillgraph.ts", "// my own", "not written by skillgraph"},
	} {
		u := installNewUser(t)
		u.write(filepath.Join(u.home, c.path), c.text)
		before := u.files(u.home)
		assertContains(t, u.exits(1, "install", c.name), c.path, c.reason, "nothing was changed")
		u.run("", "uninstall", c.name)
		installSame(t, u.files(u.home), before)
	}
}

func TestTheHookCommandSurvivesSpacesAndQuotesAndFollowsAMove(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	u.must("install", "claude-code")
	moved := filepath.Join(u.home, `Ada's "best" $tools & more`, "skillgraph")
	u.check(os.Mkdir(filepath.Dir(moved), 0o700))
	u.check(os.Symlink(u.program, moved))
	u.env = append(u.env, "PATH="+filepath.Dir(moved))
	assertContains(t, u.must("install", "claude-code"), "updated")

	settings := rig.Reply{Body: u.read(filepath.Join(u.home, ".claude", "settings.json"))}
	installSame(t, settings.At("hooks.SessionStart.1"), "")
	words, err := exec.Command("sh", "-c",
		`printf '%s\n' `+settings.At("hooks.SessionStart.0.hooks.0.command")).Output()
	u.check(err)
	installSame(t, string(words), moved+"\nhook\nclaude-code\n")

	u.must("install", "pi")
	assertContains(t, u.read(filepath.Join(u.home, ".pi/agent/extensions/skillgraph.ts")),
		`Ada's \"best\" $tools \u0026 more/skillgraph","hook","pi"]`)
}

func TestAProjectGetsNoTokenAndNoPathOfTheInstaller(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	ada, u := s.User("ada", skill.Editor), installNewUser(t)
	for _, name := range harness.Names() {
		out := u.must("install", name, "--project", "--url", s.URL, "--token", ada.Token)
		assertContains(t, out, "skillgraph login "+s.URL)
		assertLacks(t, out, ada.Token)
	}
	files := u.files(u.project)
	assertContains(t, files[".codex/hooks.json"], `"skillgraph hook codex --url `+s.URL+`"`)
	for _, text := range files {
		assertLacks(t, text, ada.Token, u.program, u.home)
	}
}

func TestTheSharedSkillGoesWithTheLastAgentUnlessItWasEdited(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	path := filepath.Join(u.home, ".agents", "skills", "skillgraph", "SKILL.md")
	u.must("install", "codex")
	u.must("install", "pi")
	u.must("uninstall", "codex")
	assertContains(t, u.read(path), "skillgraph get NAME")
	u.must("uninstall", "pi")
	installSame(t, u.read(path), "")

	u.must("install", "pi")
	u.write(path, "mine")
	u.must("install", "opencode")
	u.must("uninstall", "pi")
	assertContains(t, u.must("uninstall", "opencode"), "kept")
	installSame(t, u.read(path), "mine")
}

func TestInstallFollowsAnAgentsMovedFolder(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	u.env = append(u.env, "CLAUDE_CONFIG_DIR="+u.project)
	u.must("install", "claude-code")
	files := u.files(u.project)
	assertContains(t, files["settings.json"]+files["skills/skillgraph/SKILL.md"], "hook claude-code",
		"skillgraph get NAME")
}

func TestDoctorNamesEachFaultOfAnInstallAndInstallMendsIt(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	assertContains(t, u.must("doctor"), "local (admin)", "none is connected")
	path := filepath.Join(u.home, ".codex", "hooks.json")
	u.must("install", "codex")
	sound := u.read(path)
	for fault, cause := range map[string]func(){
		"which is not there":        func() { u.write(path, strings.ReplaceAll(sound, u.program, "/gone/skillgraph")) },
		"incomplete or out of date": func() { u.write(path, strings.Replace(sound, "UserPromptSubmit", "Stop", 1)) },
		"missing or out of date":    func() { u.check(os.RemoveAll(filepath.Join(u.home, ".agents"))) },
		"while commands use": func() {
			u.must("install", "codex", "--url", rig.Start(t, server.Config{NoSeeds: true}).URL)
		},
	} {
		cause()
		assertContains(t, u.exits(1, "doctor"), "PROBLEM  codex", fault, "run `skillgraph install codex`")
		u.must("install", "codex")
		assertContains(t, u.must("doctor"), "ok       codex", "/hooks")
	}
	u.must("install", "codex", "--project")
	assertContains(t, u.must("doctor"), "trust the project")
	u.write(path, "// mine\n"+sound)
	assertContains(t, u.exits(1, "doctor"), "line 1 has a comment")
	u.write(filepath.Join(u.home, ".claude", "settings.json"), `{"disableAllHooks": true}`)
	assertContains(t, u.must("install", "claude-code"), "will not run yet")
	assertContains(t, u.exits(1, "doctor"), "off with disableAllHooks")
	u.write(path, "{")
	u.env = append(u.env, "PATH=")
	assertContains(t, u.exits(1, "doctor"), "not valid JSON", "mend it", "PROBLEM  PATH")
}

func TestDoctorTellsABadTokenFromADeadServer(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	u := installLogin(t, s.User("ada", skill.Editor))
	assertContains(t, u.must("doctor"), "ada (editor)")
	assertContains(t, u.exits(1, "doctor", "--token", "wrong"), "ok       server", "PROBLEM  token")
	s.Stop()
	assertContains(t, u.exits(1, "doctor"), "PROBLEM  server", "skillgraph serve")
	installSame(t, rig.Reply{Body: u.run("", "doctor", "--json").out}.At("0.ok"), "false")
}
