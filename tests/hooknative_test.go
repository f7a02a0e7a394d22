package tests

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const kilnDocument = "---\nname: kiln\ndescription: Fire glazed stoneware.\n---\nRun scripts/fire.sh.\n"

func (u *installUser) writeKiln(folder string) {
	u.write(filepath.Join(folder, "SKILL.md"), kilnDocument)
	u.write(filepath.Join(folder, "scripts", "fire.sh"), "echo hot\n")
}

// nativeStart has the skill kiln in the registry, and in the project's folder from.
func nativeStart(t *testing.T) syncDesk {
	s := rig.Start(t, server.Config{NoSeeds: true})
	d := syncDesk{installLogin(t, s.Caller), s}
	d.check(os.Mkdir(d.at(".git"), 0o700))
	d.writeKiln(filepath.Join(d.home, "from", "kiln"))
	d.must("import", filepath.Join(d.home, "from"))
	return d
}

// timesToldOfKiln counts the skill's descriptions in a new conversation: one in the list, and one as a match.
func (u *installUser) timesToldOfKiln(agent string) int {
	u.Helper()
	event := fmt.Sprintf(`{"hook_event_name": %q, "session_id": %q, "prompt": %q}`, map[string]string{
		"claude-code": "UserPromptSubmit", "codex": "UserPromptSubmit", "pi": "UserPromptSubmit",
		"opencode": "UserPromptSubmit", "gemini": "BeforeAgent", "copilot": "userPromptTransformed",
		"cursor": "beforeSubmitPrompt",
	}[agent], rand.Text(), kilnPrompt)
	text := u.hears(agent, event).Body
	assertContains(u.T, text, "list version")
	return strings.Count(text, ": Fire glazed stoneware.")
}

// place turns a path that starts with ~ or in the project into a whole one.
func (d syncDesk) place(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		return d.home + rest
	}
	return d.at(path)
}

func TestTheHookLeavesOutASkillThatTheAgentHasInAFolderThatItReads(t *testing.T) {
	t.Parallel()
	d := nativeStart(t)
	for folder, readers := range map[string]string{
		"~/.claude/skills":          "claude-code opencode cursor",
		".claude/skills":            "claude-code opencode copilot cursor",
		"~/.agents/skills":          "codex pi opencode gemini copilot cursor",
		".agents/skills/group":      "codex pi opencode copilot",
		"~/.codex/skills":           "codex cursor",
		"~/.pi/agent/skills":        "pi",
		"~/.config/opencode/skills": "opencode",
		".gemini/skills":            "gemini",
		".github/skills":            "copilot",
		".cursor/skills":            "cursor",
	} {
		d.writeKiln(d.place(folder + "/kiln"))
		for _, agent := range strings.Fields("claude-code codex pi opencode gemini copilot cursor") {
			if times := d.timesToldOfKiln(agent); (times == 0) != slices.Contains(strings.Fields(readers), agent) {
				t.Errorf("with a copy in %s, %s is told %d times", folder, agent, times)
			}
		}
		d.check(os.RemoveAll(d.place(folder)))
	}
}

func TestANativeCopyCountsOnlyWhileItIsTheSame(t *testing.T) {
	t.Parallel()
	d := nativeStart(t)
	folder := d.place("~/.claude/skills/any-name")
	for change, c := range map[string]struct {
		path, text string
		times      int
	}{
		"other line endings": {"scripts/fire.sh", "echo hot\r\n", 0},
		"a byte order mark":  {"SKILL.md", "\ufeff" + kilnDocument, 0},
		"litter":             {"scripts/__pycache__/a.pyc", "x", 0},
		"another body":       {"SKILL.md", kilnDocument + "Then wait.\n", 2},
		"another script":     {"scripts/fire.sh", "echo cold\n", 2},
		"one more file":      {"scripts/more.sh", "echo\n", 2},
		"only for the user":  {"SKILL.md", "---\ndisable-model-invocation: true" + kilnDocument[len("---"):], 2},
	} {
		d.check(os.RemoveAll(folder))
		d.writeKiln(folder)
		installSame(t, d.timesToldOfKiln("claude-code"), 0)
		d.write(filepath.Join(folder, c.path), c.text)
		if times := d.timesToldOfKiln("claude-code"); times != c.times {
			t.Errorf("with %s the agent is told %d times", change, times)
		}
	}
	d.check(os.RemoveAll(folder))
	d.writeKiln(folder)
	d.write(d.at(".claude/skills/kiln/SKILL.md"), kilnDocument+"Then wait.\n")
	installSame(t, d.timesToldOfKiln("claude-code"), 2)
	d.check(os.RemoveAll(d.at(".claude")))
	installSame(t, d.timesToldOfKiln("claude-code"), 0)

	d.write(d.place("~/from/kiln/scripts/fire.sh"), "echo hotter\n")
	d.must("import", d.place("~/from"))
	installSame(t, d.timesToldOfKiln("claude-code"), 2)
}

func TestANativeCopyThatTheModelCannotSeeDoesNotCount(t *testing.T) {
	t.Parallel()
	d := nativeStart(t)
	d.writeKiln(d.place("~/.claude/skills/kiln"))
	shared := d.place("~/.agents/skills/kiln")
	d.writeKiln(shared)
	for _, c := range [][3]string{
		{"claude-code", "~/.claude/settings.json", `{"skillOverrides": {"kiln": "off"}}`},
		{"claude-code", ".claude/settings.local.json", `{"permissions": {"deny": ["Skill(kiln *)"]}}`},
		{"codex", "~/.codex/config.toml", "[[skills.config]]\nenabled = false\npath = '" + shared + "/SKILL.md'"},
		{"pi", "~/.pi/agent/settings.json", `{"skills": ["-skills/kiln/SKILL.md"]}`},
		{"opencode", "opencode.jsonc", `{"permission": {"skill": {"ki*": "deny"}}} // no`},
		{"gemini", "~/.gemini/settings.json", `{"skills": {"disabled": ["kiln"]}}`},
		{"copilot", "~/.copilot/settings.json", `{"disabledSkills": ["kiln"]}`},
		{"codex", "~/.agents/skills/kiln/SKILL.md", "\ufeff" + kilnDocument},
	} {
		agent, path := c[0], d.place(c[1])
		installSame(t, d.timesToldOfKiln(agent), 0)
		d.write(path, c[2])
		if d.timesToldOfKiln(agent) != 2 {
			t.Errorf("%s is not told of the skill with %s in %s", agent, c[2], c[1])
		}
		d.check(os.Remove(path))
		d.writeKiln(shared)
	}
}

func TestCopiesThatWereWrittenForAnAgentAndSourcesWithOutsideFilesAreTheSame(t *testing.T) {
	t.Parallel()
	d := nativeStart(t)
	d.server.Must(`mutation { putToolNative(input: {name: "vent_kiln", cliCommand: "ventctl open"}) { id } }`, nil)
	own := d.place("~/.claude/skills")
	d.write(own+"/kiln/SKILL.md", kilnDocument+"Call vent_kiln, and read ${CLAUDE_SKILL_DIR}/../shared/cones.md.\n")
	d.write(own+"/shared/cones.md", "Six.\n")
	d.must("import", own, "--force")
	assertContains(t, d.must("get", "kiln", "--json"), "_outside")
	installSame(t, d.timesToldOfKiln("claude-code"), 0)
	d.write(own+"/shared/cones.md", "Ten.\n")
	installSame(t, d.timesToldOfKiln("claude-code"), 2)

	d.check(os.RemoveAll(own))
	d.must("sync", own)
	installSame(t, d.timesToldOfKiln("claude-code"), 0)
	d.write(own+"/kiln/SKILL.md", d.read(own+"/kiln/SKILL.md")+"Mine.\n")
	installSame(t, d.timesToldOfKiln("claude-code"), 2)

	d.check(os.RemoveAll(own))
	plugin := strings.TrimSpace(d.must("plugin", "commons"))
	d.write(d.place("~/.claude/plugins/installed_plugins.json"),
		fmt.Sprintf(`{"plugins": {"commons@skillgraph": [{"installPath": %q}]}}`, plugin))
	installSame(t, d.timesToldOfKiln("claude-code"), 2)
	d.write(d.place("~/.claude/settings.json"), `{"enabledPlugins": {"commons@skillgraph": true}}`)
	installSame(t, d.timesToldOfKiln("claude-code"), 0)

	rig.AwaitPrefetch(t, d.home)
	d.server.Stop()
	installSame(t, d.timesToldOfKiln("claude-code"), 0)
}

func TestTheRoomOfNativeSkillsGoesToTheOthers(t *testing.T) {
	t.Parallel()
	d := nativeStart(t)
	hookFill(d.server.Caller, 0, 150, "Mix.")
	d.must("sync", d.place("~/.claude/skills"))
	d.server.Create("wheel", "Throw bowls.", "Spin.")
	list := d.starts("one")
	assertContains(t, list, "- wheel: Throw bowls.", "own skills: 151")
	assertLacks(t, list, "glaze-recipe", "not shown")
}
