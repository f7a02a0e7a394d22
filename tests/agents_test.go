package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// hears sends an event to the real hook, which must not fail.
func (u *installUser) hears(agent, event string) rig.Reply {
	u.Helper()
	r := u.run(event, "hook", agent)
	if r.err != "" {
		u.Fatalf("the hook failed: %s", r.err)
	}
	return rig.Reply{Body: r.out}
}

func TestInstallWithoutANameTakesTheAgentsOnTheMachine(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	assertContains(t, u.exits(1, "install"), "no coding agent was found", "gemini")
	u.check(os.Mkdir(filepath.Join(u.home, ".cursor"), 0o700))
	u.write(filepath.Join(u.home, ".claude", "settings.json"), "{")
	u.check(os.Symlink(u.program, filepath.Join(u.project, "codex")))
	u.env = append(u.env, "PATH="+u.project)
	assertContains(t, u.exits(1, "install"), "New codex, cursor conversations", "settings.json: it is not valid JSON")
	out := u.must("uninstall")
	assertContains(t, out, ".codex/hooks.json", ".cursor/hooks.json")
	assertLacks(t, out, ".gemini")
}

func TestCursorsEventsGetTheProjectsSkillsInItsOwnFormat(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	s.Must(`mutation { createCollection(name: "studio") { name } }`, nil)
	s.Create("kiln", "Fire stoneware.", "Hot.", "collection", "studio")
	u := installLogin(t, s.Caller)
	u.must("use", "studio")
	u.must("install", "cursor")
	synced := filepath.Join(u.project, ".agents", "skills")
	common := `{"conversation_id": "one", "cursor_version": "3", "workspace_roots": ["` + u.project +
		`"], "hook_event_name": `
	u.project = filepath.Join(u.home, ".cursor") // where it runs a user's hooks

	assertContains(t, u.hears("cursor", common+`"sessionStart"}`).At("additional_context"), "- kiln: Fire")
	assertContains(t, u.hears("cursor", common+`"beforeSubmitPrompt", "prompt": "fire stoneware in the kiln"}`).Body,
		"may fit", `"continue":true`)
	installSame(t, u.hears("claude-code", common+`"SessionStart"}`).Body, "")
	u.must("sync", synced)
	u.hears("cursor", common+`"postToolUse", "tool_input": {"file_path": ".agents/skills/kiln/SKILL.md"}}`)
	rig.Eventually(t, "the count", func() bool {
		return s.Must(`{ usage { agents { fetched key } } }`,
			nil).At("data.usage.agents") == `[{"fetched":1,"key":"cursor"}]`
	})
}

func TestOfTwoInstallsOneAnswersAndANativeCommandIsLeftToTheAgent(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	s.Create("deploy", "Ship it.", "Go.", "userOnly", true)
	u := installLogin(t, s.Caller)
	event := hookEvent("UserPromptSubmit", "one", "prompt", "/deploy prod")
	assertContains(t, u.hears("claude-code", event).Body, "Input: prod")
	byName := u.command("hook", "claude-code")
	byName.Args[0], byName.Stdin = "skillgraph", strings.NewReader(event)
	out, err := byName.Output()
	u.check(err)
	installSame(t, string(out), "")

	u.must("sync", ".claude/skills")
	installSame(t, u.prompts("one", "/deploy staging"), "")
	assertContains(t, u.hears("claude-code", hookEvent("SubagentStart", "one", "agent_id", "a")).Body, "SubagentStart",
		"holds this team's skills")
}

func TestAUserOnlySkillIsMarkedForCodexAndReadFromItsSetting(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	for name, settings := range map[string]string{
		"deploy": "\ufeffpolicy:\r\n  allow_implicit_invocation: false\r\n",
		"open":   "policy: {allow_implicit_invocation: true}",
		"wipe":   "interface:\n  display_name: Wipe\n",
	} {
		header := map[string]string{"wipe": "disable-model-invocation: true\n"}[name]
		u.write(filepath.Join(u.project, "from", name, "SKILL.md"),
			"---\nname: "+name+"\ndescription: d\n"+header+"---\nGo.\n")
		u.write(filepath.Join(u.project, "from", name, "agents", "openai.yaml"), settings)
	}
	u.must("import", "from")
	out := u.must("list")
	assertContains(t, out, "open")
	assertLacks(t, out, "deploy", "wipe")
	assertContains(t, u.must("get", "deploy"), "user_only=true", "Only the user may start")
	assertContains(t, u.must("commands"), "deploy")

	assertContains(t, u.must("sync", "to"), "Gemini CLI offers it")
	files := u.files(filepath.Join(u.project, "to"))
	assertContains(t, files["wipe/agents/openai.yaml"], "display_name: Wipe", "allow_implicit_invocation: false")
	assertContains(t, files["deploy/SKILL.md"], "disable-model-invocation: true")
	assertContains(t, u.must("sync", "to", "--check"), "3 unchanged")
}
