package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestAnAgentDoesNotSaveOverANewerVersionOfItsProposal(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	id := proposeEdit(team.mia, team.kiln, "One.").At("data.p.id")
	proposeEdit(team.mia, team.kiln, "Two.")
	agent := mcpOverHTTP(t, team.mia)
	assertContains(t, agent.call("save_skill", rig.Vars{"name": id, "expected_revision": 1, "markdown": "Three."}),
		"failed: CONFLICT")
	assertContains(t, agent.call("save_skill", rig.Vars{"name": id, "expected_revision": 2, "markdown": "Three."}),
		"Nothing has changed yet")
}

func TestAReviewerIsToldWhatAnImportOverwritesAndApprovesOnlyTheSourceThatItHad(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	importFrom := func(url string) rig.Reply {
		return team.mia.Must(`mutation($url: String!) { importSkills(force: true, note: "Nightly.", skills: [
			{name: "kiln", description: "d", body: "New.", source: {url: $url, path: "kiln"}}
		]) { results { proposal { id digest note } } } }`, rig.Vars{"url": url})
	}
	const proposal = "data.importSkills.results.0.proposal."
	first := importFrom("https://git.example.com/a")
	assertContains(t, first.At(proposal+"note"), "Nightly.", "was edited in the registry")
	if importFrom("https://git.example.com/b").At(proposal+"digest") == first.At(proposal+"digest") {
		t.Error("the proposal has another source, and the same digest")
	}
}

func TestAProposalsFolderSaysThatItIsNotApproved(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	id := proposeEdit(team.rae, team.kiln, "Skip it.").At("data.p.id")
	folder := strings.TrimSpace(installLogin(t, team.rae).must("path", id))
	text, err := os.ReadFile(filepath.Join(folder, "SKILL.md"))
	if err != nil {
		t.Fatal(err)
	}
	assertContains(t, string(text), "is not approved", "Skip it.")
}
