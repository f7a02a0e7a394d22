//go:build harness

package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/tests/rig"
)

func (d *desk) wantOnce(text, want string) {
	d.Helper()
	if n := strings.Count(text, want); n != 1 {
		d.Errorf("%q is %d times in the text that ends:\n%s", want, n, text[max(0, len(text)-3000):])
	}
}

func (d *desk) awaitUses(want string) {
	d.Helper()
	rig.Eventually(d.T, "the uses "+want, func() bool {
		return d.registry.Must(`{ usage { agents { fetched invoked key } } }`, nil).At("data.usage.agents") == want
	})
}

func TestAUsersAndAProjectsInstallTogetherTellTheAgentOnce(t *testing.T) {
	eachAgent(t, func(d *desk, a agent) {
		d.createKiln("Hold at cone six.", "userFacing", true, "slash", "fire")
		d.run("", "skillgraph", "install", a.name)
		d.run("", "skillgraph", "install", a.name, "--project")
		if a.name == copilot.name { // which runs that one too
			d.run("", "skillgraph", "install", claudeCode.name, "--project")
		}
		text := d.ask("/fire the blue mugs", a.start, a.trust).text
		d.wantOnce(text, "holds this team's skills")
		d.wantOnce(text, "Hold at cone six.")
	})
}

func TestASyncedUserOnlySkillIsKeptFromTheModelAndItsCommandArrivesOnce(t *testing.T) {
	eachAgent(t, func(d *desk, a agent) {
		d.createKiln("Hold at cone six.", "userOnly", true)
		d.run("", "skillgraph", "install", a.name)
		said := d.run("", "skillgraph", "sync", a.skills(d.home), "kiln-firing")
		if offered := strings.Contains(d.ask("Good morning.", a.start).text,
			kilnDescription); offered != (a.name == gemini.name) {
			d.Errorf("offered to the model: %v", offered)
		}
		d.wantIn(said, "Gemini CLI offers it")
		d.wantOnce(d.ask("/kiln-firing the blue mugs", a.start).text, "Hold at cone six.")
	})
}

func TestASyncedSkillThatTheModelLoadsIsCounted(t *testing.T) {
	eachAgent(t, func(d *desk, a agent) {
		d.env = append(d.env, "DO_NOT_TRACK=0")
		d.createKiln("Hold at cone six.")
		d.run("", "skillgraph", "install", a.name)
		d.run("", "skillgraph", "sync", a.skills(d.project), "kiln-firing")
		d.model.follow(inTurn(a.load(filepath.Join(a.skills(d.project), "kiln-firing")),
			a.shell("skillgraph get release-notes")))
		d.wantIn(d.ask("Good morning.", a.start, a.trust).text, "Hold at cone six.")
		d.awaitUses(`[{"fetched":2,"invoked":0,"key":"` + a.name + `"}]`)
	})
}

func TestASyncedSkillThatAPersonInvokesIsCounted(t *testing.T) {
	for prompt, a := range map[string]agent{
		"/kiln-firing mugs": claudeCode, "Use $kiln-firing": codex, "/skill:kiln-firing mugs": pi, "mugs": openCode,
	} {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			d, command := a.desk(t), map[string][]string{openCode.name: {"--command", "kiln-firing"}}[a.name]
			d.env = append(d.env, "DO_NOT_TRACK=0")
			d.createKiln("Hold at cone six.", "userOnly", true)
			d.run("", "skillgraph", "install", a.name)
			d.run("", "skillgraph", "sync", a.skills(d.home), "kiln-firing")
			d.wantOnce(d.ask(prompt, a.start, command).text, "Hold at cone six.")
			d.awaitUses(`[{"fetched":0,"invoked":1,"key":"` + a.name + `"}]`)
		})
	}
}

func TestASubagentGetsTheList(t *testing.T) {
	const task = "Look at the shelves."
	for _, c := range []struct {
		agent
		delegate move
	}{
		{
			claudeCode, move{
				"Agent", object{
					"subagent_type": "general-purpose", "description": "Look", "prompt": task,
					"run_in_background": false,
				},
			},
		},
		{
			copilot, move{
				"task", object{
					"agent_type": "explore", "name": "look", "description": "Look", "prompt": task, "mode": "sync",
				},
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			d, told := c.desk(t), ""
			d.createKiln("Hold at cone six.")
			d.run("", "skillgraph", "install", c.name)
			d.model.follow(func(r request) move {
				if strings.Contains(r.text, "Good morning.") {
					return inTurn(c.delegate)(r)
				}
				told = r.text
				return move{}
			})
			d.ask("Good morning.", c.start)
			d.wantIn(told, task, kilnRow)
		})
	}
}

func TestAllowLetsAnAgentReadSkillsUnaskedAndNothingElse(t *testing.T) {
	for _, a := range []agent{claudeCode, codex, gemini} {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			d := a.desk(t)
			d.closeCodexSandbox()
			if a.name == claudeCode.name {
				d.write(filepath.Join(d.home, ".claude", "settings.json"),
					`{"permissions": {"defaultMode": "default"}}`)
			}
			d.createKiln("Hold at cone six.")
			d.run("", "skillgraph", "install", a.name, "--allow")
			d.model.follow(inTurn(
				a.shell(`skillgraph match "fire stoneware"`), a.shell("skillgraph list"),
				a.shell("skillgraph archive kiln-firing"),
				a.shell(shellquote.Join("skillgraph", "file", "kiln-firing", "SKILL.md", "-o", d.home+"/copy")),
			))
			d.wantIn(strings.Join(d.ask("Good morning.", a.start).results, ""), "Match 1 of 1: kiln-firing",
				"7 skills, version")
			d.wantIn(d.run("", "skillgraph", "list"), "kiln-firing")
			if _, err := os.Stat(d.home + "/copy"); err == nil {
				d.Error("a file was written unasked")
			}
		})
	}
}
