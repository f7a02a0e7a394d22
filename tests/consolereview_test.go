package tests

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
)

func TestAProposalIsReviewedInTheConsole(t *testing.T) {
	t.Parallel()
	team, b := newReviewTeam(t, server.Config{}), newBrowser(t)
	b.signIn(team.rae, "/skills/kiln")
	b.click("#propose-change")
	b.typeAtEnd("#markdown", "-- a/x\rSee https://example.com/hot")
	b.typeAtEnd("#note", "<b>Hotter</b>")
	b.click("#save")
	b.see("h1", "change kiln")
	installSame(t, b.value("document.querySelector('#approve')"), "null")

	b.signIn(team.mia, "/proposals")
	b.click("#proposals a")
	b.see(".lead", "<b>Hotter</b>")
	b.see(".diff", "-- a/x")
	b.see(".findings", "https://example.com/hot")
	b.click(".findings a")
	b.see(".diff :target[data-new]", "https://example.com/hot")
	proposeEdit(team.rae, team.kiln, "Changed meanwhile.")
	b.typeAtEnd("#comment", "Fine.")
	b.click("#approve")
	b.see("[role=alert]", "Not done.")
	b.click("#show")
	b.see(".diff", "Changed meanwhile.")
	b.see("#comment", "Fine.")
	b.click("#approve")
	b.see(".badge", "approved by mia")
	b.open(team.URL + "/skills/kiln")
	b.see("#approver", "mia")
}

func TestABatchIsApprovedWithoutItsLongChangeWhichIsApprovedOnceSeenWhole(t *testing.T) {
	t.Parallel()
	team, b := newReviewTeam(t, server.Config{}), newBrowser(t)
	b.signIn(team.mia, "/proposals")
	b.see("#connection", "Live")
	rae := installLogin(t, team.rae)
	for name, body := range map[string]string{
		"glaze": "Dip.", "trim": "Cut.", "tome": strings.Repeat("A line.\n", 6000) + "The end.",
	} {
		rae.write(filepath.Join(rae.project, "all", name, "SKILL.md"),
			"---\nname: "+name+"\ndescription: A step.\n---\n"+body)
	}
	batch := regexp.MustCompile(`pb_\w+`).FindString(rae.must("propose", "all"))
	b.see("#proposals", "tome")

	b.open(team.URL + "/proposals/" + batch)
	b.see("#connection", "Connected")
	b.see("#approve", "Approve the other 2")
	b.click("#approve")
	b.holds(`!document.querySelector("#approve")`)
	out := rae.must("list")
	assertContains(t, out, "glaze", "trim")
	assertLacks(t, out, "tome")
	b.click(".whole")
	b.see(".diff", "The end.")
	b.click("#approve")
	b.see(".badge", "approved by mia")
}
