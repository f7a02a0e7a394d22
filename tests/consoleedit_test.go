package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const threeSteps = "Load.\n\nFire.\n\nCool.\n"

func bodyOf(c rig.Caller, id string) string {
	return c.Must(`query($id: ID!) { skill(id: $id) { body } }`, rig.Vars{"id": id}).At("data.skill.body")
}

// editing opens the editor of a new skill.
func editing(t *testing.T, more ...any) (b tab, s *rig.Server, id string) {
	b, s = newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	id = s.Create("kiln", "Fire pots.", threeSteps, more...)
	b.open(s.URL + "/skills/" + id)
	b.click("#edit")
	return b, s, id
}

func TestEditsOfDifferentLinesAreMergedAndCommentsAreNotDroppedInSilence(t *testing.T) {
	t.Parallel()
	b, s, id := editing(t)
	b.retype("#markdown", "Load.", "Load gently.")
	b.retype("#markdown", "name:", "# mine\rname:")
	b.see(".findings", "comments in the frontmatter")
	s.SetBody(id, "Load.\n\nFire.\n\nCool slowly.\n")
	b.click("#save")
	b.see("main", "both changes are here")
	b.see("main", "Comments in the frontmatter are not stored")
	installSame(t, bodyOf(s.Caller, id), "Load gently.\n\nFire.\n\nCool slowly.\n")
}

func TestNeitherBackNorADoubleClickSavesOverSomeoneElse(t *testing.T) {
	t.Parallel()
	b, s, id := editing(t)
	b.retype("#markdown", "Fire.", "Fire hot.")
	const theirs = "Load.\n\nFire low.\n\nCool slowly.\n"
	s.SetBody(id, theirs)
	b.clickTwice("#save", "Not saved")
	b.value("history.back()")
	b.see("#revision", "2")
	b.value("history.forward()")
	b.see("#restored:not([hidden])", "unsaved text")
	b.click("#save")
	b.see("#conflict ins", "Fire low.")
	installSame(t, bodyOf(s.Caller, id), theirs)

	b.click("#conflict [value=mine]")
	b.click("#save")
	b.see("#revision", "3")
	installSame(t, bodyOf(s.Caller, id), "Load.\n\nFire hot.\n\nCool slowly.\n")
	b.click("#archive")
	b.clickTwice("#confirm", "is archived")
	b.open(s.URL + "/skills/kiln")
	b.see("#revision", "4")
	b.see(".badge.warn", "archived")
}

func TestEachConflictIsSettledByAChoiceOfItsOwn(t *testing.T) {
	t.Parallel()
	b, s, id := editing(t)
	b.retype("#markdown", "Load.", "Load gently.")
	b.retype("#markdown", "Fire.", "Fire hot.")
	b.retype("#markdown", "Cool.", "Cool fast.")
	s.SetBody(id, "Load fully.\n\nFire low.\n\nCool slowly.\n")
	b.click("#save")
	b.see(".conflict del", "Load gently.")
	b.see(".conflict ins", "Load fully.")
	b.click("#save")
	b.holds(`document.activeElement.name == "side-0"`)
	for i, side := range []string{"other", "both", "mine"} {
		b.click(fmt.Sprintf("[name=side-%d][value=%s]", i, side))
	}
	b.typeAtEnd("#markdown", "\rUnload.\r")
	b.click("#save")
	b.see("#revision", "3")
	installSame(t, bodyOf(s.Caller, id), "Load fully.\n\nFire hot.\nFire low.\n\nCool fast.\n\nUnload.\n")
}

func TestASaveWithTheServerDownKeepsTheText(t *testing.T) {
	t.Parallel()
	b, s, id := editing(t)
	b.typeAtEnd("#markdown", "Unload.")
	s.Stop()
	b.click("#save")
	b.see("[role=alert]", "cannot be reached")
	s = rig.Start(t, server.Config{NoSeeds: true, DB: s.DB, Addr: strings.TrimPrefix(s.URL, "http://")})
	b.click("#save")
	b.see("#revision", "2")
	assertContains(t, bodyOf(s.Caller, id), "Unload.")
}

func TestAnEditToASkillThatWasArchivedOrPromotedMeanwhileAsksWhereItGoes(t *testing.T) {
	t.Parallel()
	b, s, id := editing(t, "layer", "PRIVATE")
	b.retype("#markdown", "Load.", "Load gently.")
	s.Must(`mutation($id: ID!) { archiveSkill(id: $id) { version } }`, rig.Vars{"id": id})
	b.click("#save")
	b.see("#shelved", "archived this skill")
	b.click("#unarchive")
	b.see("#revision", "4")
	b.see("article", "Load gently.")
	installSame(t, b.value(`document.querySelector(".badge.warn")`), "null")

	b.click("#edit")
	b.retype("#markdown", "Cool.", "Cool slowly.")
	shared := s.Must(`mutation($id: ID!) { promoteSkill(id: $id) { skill { id } } }`,
		rig.Vars{"id": id}).At("data.promoteSkill.skill.id")
	s.SetBody(shared, "Load gently.\n\nFire low.\n\nCool.\n")
	b.click("#save")
	b.click("#to-successor")
	b.see("#revision", "3")
	installSame(t, bodyOf(s.Caller, shared), "Load gently.\n\nFire low.\n\nCool slowly.\n")
}

func TestSaveStaysOnScreenBesideALongPreview(t *testing.T) {
	t.Parallel()
	b, _, _ := editing(t)
	b.see("#markdown", "")
	b.value(
		`(e => { e.value += "A line.\n\n".repeat(400) + "The end."; e.dispatchEvent(new Event("input", {bubbles: true})) })(document.querySelector("#markdown"))`,
	)
	b.see("#live", "The end.")
	b.do(chromedp.EmulateViewport(390, 700))
	b.value("scrollTo(0, 1e6)")
	b.holds(`scrollY > 0 && document.querySelector("#save").getBoundingClientRect().top >= 0`)
}

func TestTheToolsPageErasesNoCommandAndDropsNothingTyped(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{})
	b.open(s.URL + "/tools")
	b.typeAtEnd("#command-get_node", " --all")
	b.typeAtEnd("#new-name", "get_skill\r")
	b.see("[role=alert]", "exists already")
	s.Must(`mutation { putToolNative(input: {name: "get_node", cliCommand: "theirs"}) { id } }`, nil)
	b.typeAtEnd("#command-create_node", " --new\r")
	b.see("#saved", "create_node")
	installSame(t, b.value(`["#command-get_node", "#new-name"].map(s => document.querySelector(s).value)`),
		"nodespace node get --all,get_skill")

	b.typeAtEnd("#command-get_node", "\r")
	b.see("[role=alert]", `to "theirs" meanwhile`)
	out := s.Must(`{ tools { ... on ToolNative { cliCommand } } }`, nil).Body
	assertContains(t, out, `"skillgraph get"`, "create --new")
	assertLacks(t, out, "--all")
}

func TestReplacingBySharingShowsTheDiffKeepsFilesAndAsksAgainAfterANewRevision(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	importFile(s.Caller, "kiln", "COMMONS", "chart.txt", "Cone six.")
	shared := s.Must(`{ skill(name: "kiln") { id } }`, nil).At("data.skill.id")
	private := s.Create("kiln", "Mine.", "Warm.", "layer", "PRIVATE")
	b.open(s.URL + "/skills/" + private)
	b.click("#promote")
	b.see(".diff", "Read it.")
	b.see("label", "chart.txt")
	s.SetBody(shared, "Saved meanwhile.")
	b.click("#confirm")
	b.see(".diff", "Saved meanwhile.")
	s.SetBody(private, "Hot.")
	b.click("#confirm")
	b.see(".diff", "Hot.")
	b.click("#confirm")
	b.see("#revision", "3")
	b.see("#files", "chart.txt")
	installSame(t, bodyOf(s.Caller, shared), "Hot.")
}

func TestABundledFileIsReadEditedComparedAndAChangeUndone(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	importFile(s.Caller, "kiln", "COMMONS", "notes/a b#1.txt", "one\r\ntwo\r\n")
	id := s.Must(`{ skill(name: "kiln") { id } }`, nil).At("data.skill.id")
	b.open(s.URL + "/skills/kiln")
	b.click("#files a")
	b.see("#text", "one")
	b.click("#edit")
	b.retype("#markdown", "two", "three")
	b.click("#save")
	b.see("#text", "three")
	installSame(t, s.Get("/files/kiln/notes/a%20b%231.txt").Body, "one\r\nthree\r\n")

	s.SetBody(id, threeSteps)
	s.SetBody(id, "Load gently.\n\nFire.\n\nCool.\n")
	s.SetBody(id, "Load gently.\n\nFire.\n\nCool slowly.\n")
	b.do(chromedp.EmulateViewport(390, 700))
	b.open(s.URL + "/skills/kiln/history?revision=2")
	b.see(".diff ins", "three")
	b.holds(`document.querySelector(".diff").getBoundingClientRect().top < 600`)
	b.click("#restoring")
	b.see(".diff", "Cool slowly.")
	b.click("#revision-4")
	b.see("h2", "Revision 4")
	b.click(".undo")
	b.click("#save")
	b.see("#revision", "6")
	installSame(t, bodyOf(s.Caller, id), "Load.\n\nFire.\n\nCool slowly.\n")
	b.click("#history")
	b.click("#undo")
	b.see("article", "Load gently.")
}

func TestAPrivateDraftIsStillPrivateAfterAReload(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{})
	b.open(s.URL + "/new")
	b.value(`document.querySelector("[name=layer]").value = "private"`)
	b.typeAtEnd("#markdown", "My secret.")
	b.value("location.reload()")
	b.see("#restored:not([hidden])", "")
	b.click("#save")
	b.see("h1 + .badge", "private")
}

func TestFurtherEditsJoinAnOpenProposalAndKeepWhatOthersSaved(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Reader)
	syncPublish(ann, "kiln", threeSteps, "a.txt", "one\n", "b.txt", "old\n")
	b.signIn(bob, "/skills/kiln/edit")
	b.retype("#markdown", "Load.", "Load gently.")
	b.click("#save")
	b.see(".diff", "Load gently.")
	syncPublish(ann, "kiln", "Load.\n\nFire.\n\nCool slowly.\n", "a.txt", "one\n", "b.txt", "new\n")

	b.open(s.URL + "/skills/kiln/edit?file=a.txt")
	b.see("main", "open proposal")
	b.retype("#markdown", "one", "two")
	b.click("#save")
	b.see(".diff", "two")
	installSame(t, b.value(`[...document.querySelectorAll(".diff ins")].map(e => e.textContent)`), "Load gently.,two")
	b.click("#update")
	b.see("#markdown", "Cool slowly.")
	b.click("#cancel")
	b.see("#unapproved", "a proposal")
}

func TestASaveWithoutAPreviewStillWarnsOfACredential(t *testing.T) {
	t.Parallel()
	b, _, _ := editing(t)
	b.retype("#markdown", "Load.", "Use ghp_"+strings.Repeat("aB3", 12))
	b.click("#save")
	b.see("main", "revoke it, take it out, and purge this revision")
}
