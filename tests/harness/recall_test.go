//go:build harness

package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAPinnedAndSyncedSkillIsRecalledInMidConversation(t *testing.T) {
	const reason = "Cone six cracks the shelves"
	eachAgent(t, func(d *desk, a agent) {
		d.createKiln("Hold at cone six.")
		d.registry.Create("glaze-mixing", "Mix a glaze.", "Sieve it twice.")
		d.run("", "git", "init", "--quiet")
		d.run("", "skillgraph", "install", a.name)
		d.run("", "skillgraph", "pin")
		inRepository, own := filepath.Join(d.project, ".agents", "skills"), a.skills(d.home)
		if a.name == claudeCode.name {
			inRepository = filepath.Join(d.project, ".claude", "skills")
		}
		d.run("", "skillgraph", "sync", inRepository, "kiln-firing", "glaze-mixing")
		d.run("", "skillgraph", "sync", own, "kiln-firing")
		getting := func(before int, names ...string) {
			d.model.follow(func(r request) move {
				if next := len(r.results) - before; next >= 0 && next < len(names) {
					return a.shell("skillgraph get " + names[next])
				}
				return move{}
			})
		}
		getting(0, "kiln-firing")
		d.wantIn(strings.Join(d.ask("Fire the kiln.", a.start, a.trust).results, ""), "Hold at cone six.")

		recaller := *d
		recaller.env = append(slices.Clone(d.env), "HOME="+d.TempDir(), "SKILLGRAPH_URL="+d.registry.URL)
		recaller.run("", "skillgraph", "recall", "kiln-firing", "--reason", reason)
		getting(1, "glaze-mixing", "kiln-firing")
		last := d.ask("Go on.", a.resume, a.trust)
		d.wantIn(last.text, "Fire the kiln.", "stop following it", reason, "A copy is still in "+inRepository)
		if len(last.results) != 3 {
			d.Fatalf("want three fetches, got %q", last.results)
		}
		d.wantIn(last.results[1], "Sieve it twice.")
		d.wantIn(last.results[2], reason)
		if _, err := os.Stat(filepath.Join(own, "kiln-firing")); err == nil {
			d.Error("the copy outside the repository is still there")
		}
	})
}
