//go:build harness

package harness

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/tests/rig"
)

const (
	kilnDescription = "Fire glazed stoneware in the studio kiln."
	kilnRow         = "- kiln-firing: " + kilnDescription
	kilnChanged     = "Changed, so get again before use: kiln-firing"
)

func (d *desk) createKiln(body string, more ...any) string {
	return d.registry.Create("kiln-firing", kilnDescription, body, more...)
}

func TestTheListReachesTheModelAndAnEditBetweenPromptsIsAnnounced(t *testing.T) {
	entrySkill := regexp.MustCompile(`(?m)^- skillgraph: |<name>skillgraph</name>`)
	eachAgent(t, func(d *desk, a agent) {
		id := d.createKiln("Hold at cone six.")
		d.run("", "skillgraph", "install", a.name)

		first := d.ask("Good morning.", a.start)
		d.wantIn(first.text, kilnRow)
		if !entrySkill.MatchString(first.text) {
			d.Error("the entry-point skill is not among the agent's own")
		}
		if strings.Contains(first.text, "list changed") {
			d.Error("a change was announced before there was one")
		}

		d.registry.SetBody(id, "Hold at cone ten.")
		d.wantIn(d.ask("Thank you.", a.resume).text, "Good morning.", kilnRow, kilnChanged)
	})
}

func TestAnEditIsAnnouncedWhileTheAgentKeepsRunning(t *testing.T) {
	d := pi.desk(t)
	id := d.createKiln("Hold at cone six.")
	d.run("", "skillgraph", "install", pi.name)
	d.model.follow(func(request) move {
		d.registry.Ask(`mutation($id: ID!) { updateSkill(id: $id, input: {body: "Hold at cone ten."}) { version } }`,
			rig.Vars{"id": id})
		return move{}
	})
	d.wantIn(d.ask("", pi.start, []string{"Good morning.", "Thank you."}).text, kilnChanged)
}

func TestAProjectInstallDeliversTheListOfALargeLibraryUncut(t *testing.T) {
	eachAgent(t, func(d *desk, a agent) {
		var skills []any
		for i := range 1000 {
			skills = append(skills, object{
				"name": fmt.Sprintf("glaze-recipe-number-%04d", i), "description": fmt.Sprintf("Mix glaze %d.", i),
				"body": "Stir.",
			})
		}
		d.registry.Must(`mutation($skills: [ImportSkillInput!]!) { importSkills(skills: $skills) { version } }`,
			rig.Vars{"skills": skills})
		d.run("", "skillgraph", "install", a.name, "--project")

		text := d.ask("Good morning.", a.start, a.trust).text
		d.wantIn(text, "holds this team's skills", "Also: glaze-recipe", "more are not shown")
		if cut := regexp.MustCompile(`(?s)holds this team's skills.*truncated.*more are not shown`); cut.MatchString(
			text,
		) {
			d.Error("the middle of the list was cut")
		}
	})
}

func TestTheModelFetchesAUsersSkillAndRunsTheToolCommandThatComesWithIt(t *testing.T) {
	toolCommand := regexp.MustCompile("list_skills.*`(skillgraph [a-z]+)`")
	eachAgent(t, func(d *desk, a agent) {
		d.createKiln("Call list_skills to see which glazes have a recipe.")
		d.run("", "skillgraph", "install", a.name)
		d.model.follow(func(r request) move {
			switch len(r.results) {
			case 0:
				return a.shell("skillgraph get kiln-firing")
			case 1:
				if found := toolCommand.FindStringSubmatch(r.results[0]); found != nil {
					return a.shell(found[1])
				}
			}
			return move{}
		})
		last := d.ask("Fire the glazed stoneware in the kiln.", a.start)
		if len(last.results) != 2 {
			d.Fatalf("want a fetch and a command, got %q", last.results)
		}
		d.wantIn(last.text, "may fit this request")
		d.wantIn(last.results[0], "BEGIN SKILL", "origin=USER", "which glazes have a recipe")
		d.wantIn(last.results[1], "kiln-firing", "release-notes")
	})
}

func TestASlashTokenRunsAUserFacingSkill(t *testing.T) {
	eachAgent(t, func(d *desk, a agent) {
		d.createKiln("Hold at cone six.", "userFacing", true, "slash", "fire")
		d.run("", "skillgraph", "install", a.name)
		d.wantIn(d.ask("/fire the blue mugs", a.start).text, "[Running the 'kiln-firing' skill]", "Hold at cone six.",
			"Input: the blue mugs")
	})
}

func TestATurnGoesOnWithoutTheRegistryAndSyncedSkillsStay(t *testing.T) {
	eachAgent(t, func(d *desk, a agent) {
		d.createKiln("Hold at cone six.")
		d.run("", "skillgraph", "install", a.name)
		d.run("", "skillgraph", "sync", a.skills(d.home), "kiln-firing")
		d.registry.Stop()

		text := d.ask("Good morning.", a.start).text
		d.wantIn(text, "Good morning.", "kiln-firing")
		if strings.Contains(text, "list version") || strings.Contains(text, "no server answers") {
			d.Error("the hook spoke without a server")
		}
	})
}

func TestCodexRunsASuggestedSkillsScriptInItsDefaultSandbox(t *testing.T) {
	folder := regexp.MustCompile(`its folder: (.*)`)
	for name, others := range map[string]int{"a small library": 0, "a large library": 300} {
		t.Run(name, func(t *testing.T) {
			d := codex.desk(t)
			d.closeCodexSandbox()
			script := object{
				"path": "scripts/fire.sh", "data": []byte("#!/bin/sh\necho the kiln is at cone $((3+3))\n"),
				"executable": true,
			}
			skills := []any{
				object{
					"name": "kiln-firing", "description": kilnDescription, "body": "Run scripts/fire.sh.",
					"files": []any{script},
				},
			}
			for i := range others {
				skills = append(skills, object{
					"name": fmt.Sprint("recipe-", i), "description": fmt.Sprintf("Bake loaf %d.", i), "body": "Stir.",
				})
			}
			d.registry.Must(`mutation($skills: [ImportSkillInput!]!) { importSkills(skills: $skills) { version } }`,
				rig.Vars{"skills": skills})
			d.run("", "skillgraph", "install", codex.name)
			d.model.follow(func(r request) move {
				switch len(r.results) {
				case 0:
					return codex.shell("skillgraph get kiln-firing")
				case 1:
					if found := folder.FindStringSubmatch(r.results[0]); found != nil {
						return codex.shell(shellquote.Join(found[1]+"/scripts/fire.sh") + "; skillgraph list")
					}
				}
				return move{}
			})
			last := d.ask("Fire the glazed stoneware in the kiln.", codex.start)
			if len(last.results) != 2 {
				d.Fatalf("want a fetch and a script, got %q", last.results)
			}
			d.wantIn(last.results[0], "this is the cached copy")
			d.wantIn(last.results[1], "the kiln is at cone 6", "Codex's sandbox keeps this command from")
		})
	}
}

func TestEachRepositoryGetsItsOwnTeamsSkill(t *testing.T) {
	eachAgent(t, func(d *desk, a agent) {
		d.run("", "skillgraph", "install", a.name)
		teams := map[string]string{"payments": "Ship to the ledger cluster.", "mobile": "Ship to the app store."}
		for team, text := range teams {
			d.run("", "skillgraph", "collection", "create", team)
			d.registry.Create("deploy", text, text, "collection", team)
		}
		for team, own := range teams {
			d.project = filepath.Join(d.home, team)
			d.write(filepath.Join(d.project, "README.md"), "A project.\n")
			d.env = append(d.env, "PWD="+d.project)
			d.run("", "skillgraph", "use", team)
			d.model.follow(func(r request) move {
				if len(r.results) == 0 {
					return a.shell("skillgraph get deploy")
				}
				return move{}
			})
			last := d.ask("Ship a build.", a.start)
			d.wantIn(last.text, "- deploy: "+own)
			d.wantIn(strings.Join(last.results, ""), own)
			if strings.Count(last.text, "- deploy: Ship to") != strings.Count(last.text, "- deploy: "+own) {
				d.Errorf("%s was told of the other team's skill", team)
			}
		}
	})
}
