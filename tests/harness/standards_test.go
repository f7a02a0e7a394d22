//go:build harness

package harness

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// publishKiln imports the skill with a script and a reference that both name a cone.
func (d *desk) publishKiln(cone string) {
	d.registry.Must(`mutation($skill: ImportSkillInput!) { importSkills(skills: [$skill]) { version } }`,
		rig.Vars{"skill": object{
			"name": "kiln-firing", "description": kilnDescription,
			"body": "Run scripts/fire.sh for " + cone + ", then call list_skills.",
			"files": []any{
				object{"path": "scripts/fire.sh", "data": []byte("echo " + cone), "executable": true},
				object{"path": "references/" + cone + ".md", "data": []byte("About " + cone)},
			},
		}})
}

func TestNpmSkillsInstallsAndThenUpdatesASkillWithBundledFiles(t *testing.T) {
	d := newDesk(t)
	folder := filepath.Join(d.project, ".agents", "skills", "kiln-firing")
	holds := func(cone string) {
		t.Helper()
		d.wantIn(d.read(filepath.Join(folder, "SKILL.md")), "scripts/fire.sh for "+cone, "skillgraph list")
		d.wantIn(d.read(filepath.Join(folder, "scripts", "fire.sh")), "echo "+cone)
		d.wantIn(d.read(filepath.Join(folder, "references", cone+".md")), "About "+cone)
	}

	d.publishKiln("cone-six")
	d.run("", "skills", "add", d.registry.URL, "--skill", "kiln-firing", "--agent", "codex", "--yes")
	holds("cone-six")

	d.publishKiln("cone-ten")
	d.run("", "skills", "update", "--project", "--yes")
	holds("cone-ten")
	if _, err := os.Stat(filepath.Join(folder, "references", "cone-six.md")); err == nil {
		t.Error("a file that left the skill is still there")
	}
}

func TestOpenCodeLoadsAndRefreshesSkillsFromTheIndexWithoutAPlugin(t *testing.T) {
	d := openCode.desk(t)
	d.write(filepath.Join(d.project, "opencode.json"),
		asJSON(object{"skills": object{"urls": []string{d.registry.URL + "/.well-known/skills/"}}}))
	folder := filepath.Join(d.home, ".cache", "opencode", "skills", "kiln-firing")
	for _, cone := range []string{"cone-six", "cone-ten"} {
		d.publishKiln(cone)
		d.wantIn(d.ask("Good morning.", openCode.start).text, kilnDescription)
		d.wantIn(d.read(filepath.Join(folder, "SKILL.md")), "scripts/fire.sh for "+cone)
		d.wantIn(d.read(filepath.Join(folder, "scripts", "fire.sh")), "echo "+cone)
	}
}

// inTurn makes one move after another, and then ends the turn.
func inTurn(moves ...move) func(request) move {
	return func(r request) move {
		if len(r.results) >= len(moves) {
			return move{}
		}
		return moves[len(r.results)]
	}
}

func TestASkillIsFetchedOverMCP(t *testing.T) {
	fetches := func(d *desk, a agent, tool string) {
		d.createKiln("Hold at cone six.")
		d.model.follow(inTurn(move{tool, object{"name": "kiln-firing"}}))
		last := d.ask("Good morning.", a.start)
		d.wantIn(last.text, "call search_skills with the task")
		d.wantIn(asJSON(last.results), "BEGIN SKILL", "Hold at cone six.")
	}
	t.Run("claude-code over stdio", func(t *testing.T) {
		d := claudeCode.desk(t)
		d.run("", "claude", "mcp", "add", "skillgraph", "--", "skillgraph", "mcp")
		fetches(d, claudeCode, "mcp__skillgraph__get_skill")
	})
	t.Run("claude-code over HTTP", func(t *testing.T) {
		d := claudeCode.desk(t)
		d.run("", "claude", "mcp", "add", "--transport", "http", "skillgraph", d.registry.URL+"/mcp")
		fetches(d, claudeCode, "mcp__skillgraph__get_skill")
	})
	t.Run("opencode over HTTP", func(t *testing.T) {
		d := openCode.desk(t)
		d.write(filepath.Join(d.project, "opencode.json"),
			asJSON(object{"mcp": object{"skillgraph": object{"type": "remote", "url": d.registry.URL + "/mcp"}}}))
		fetches(d, openCode, "skillgraph_get_skill")
	})
}

func TestAnMCPPromptGetsTheWholeLineInClaudeCode(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		d := claudeCode.desk(t)
		address := map[string][]string{
			"stdio": {"--", "skillgraph", "mcp"}, "http": {d.registry.URL + "/mcp"},
		}[transport]
		d.run("", append([]string{"claude", "mcp", "add", "--transport", transport, "skillgraph"}, address...)...)
		d.wantIn(d.ask("/mcp__skillgraph__research uv vs poetry", claudeCode.start).text, "Input: uv vs poetry\n")
	}
}
