package tests

import (
	"fmt"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// These tests change the data behind a page, and then press its button.

// nothingDone presses a button, and waits for its refusal.
func (b tab) nothingDone(button string) {
	b.t.Helper()
	b.click(button)
	b.see("main [role=alert]", "Nothing was done")
}

func TestNoButtonActsOnARevisionThatWasNotShown(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	root := s.User("root", skill.Admin)
	root.Must(`mutation { createCollection(name: "studio") { name } }`, nil)
	syncPublish(root, "kiln", "One.", "a.txt", "one")
	shared := root.Must(`{ skill(name: "kiln") { id } }`, nil).At("data.skill.id")
	root.SetBody(shared, "Two.")
	private := root.Create("diary", "Mine.", "One.", "layer", "PRIVATE")
	b.signIn(root, "/")
	for i, c := range []struct{ id, page, first, reason, button string }{
		{id: shared, button: "#archive"},
		{id: shared, button: "#move"},
		{id: shared, first: "#deprecation summary", reason: "#reason", button: "#deprecate"},
		{id: shared, page: "/archive", button: "#confirm"},
		{id: shared, page: "/move?collection=studio", button: "#confirm"},
		{id: private, page: "/promote?collection=studio", button: "#confirm"},
		{id: shared, page: "/history", button: "#undo"},
		{id: shared, page: "/history?revision=1", button: "#restore"},
		{id: shared, page: "/recall", reason: "#reason", button: "#confirm"},
		{id: shared, page: "/purge", button: "#confirm"},
		{id: shared, page: "/files", first: "#bundled summary", button: "[value=remove]"},
	} {
		b.open(s.URL + "/skills/" + c.id + c.page)
		if c.first != "" {
			b.click(c.first)
		}
		if c.reason != "" {
			b.typeAtEnd(c.reason, "Because.")
		}
		follows := b.value(`!!document.querySelector("[data-follow]")`) == "true"
		unseen := fmt.Sprint("Unseen ", i)
		root.SetBody(c.id, unseen)
		version := root.Version()
		if follows {
			b.see("#newer p:not([hidden])", "has changed")
		}
		b.nothingDone(c.button)
		assertLacks(t, b.value("document.body.innerText"), unseen)
		installSame(t, root.Version(), version)
	}
}

func TestASkillGoesOnlyToThePeopleWhoWereShown(t *testing.T) {
	t.Parallel()
	c, b := newCompany(t), newBrowser(t)
	c.mia.must("collection", "set", "pay", "--members-only")
	mia := c.server.User("mia", skill.Editor)
	id := mia.Create("diary", "Mine.", "One.", "layer", "PRIVATE")
	b.signIn(mia, "/skills/"+id)
	b.choose("#destination", "pay")
	mia.SetBody(id, "Two.")
	b.see("#newer p:not([hidden])", "")
	b.typeAtEnd("#example", "write my journal\r")
	b.see("#examples", "write my journal")
	b.see("article", "One.")
	b.showNewer()
	b.see("article", "Two.")
	b.click("#promote")
	b.see("#audience", "members of pay: max")

	c.mia.must("collection", "add", "pay", "rae")
	b.nothingDone("#confirm")
	b.see("#audience", "rae")
	c.mia.publish("pay", "release", "Cut a release.", "Then ship.", "requires: [deploy]")
	b.click("#confirm")
	b.see("h1 + .badge", "pay")

	b.open(c.server.URL + "/skills/pay:deploy")
	b.click("#move")
	b.see("#audience b", "Everyone")
	b.see("#required-by", "pay:release")
	c.mia.publish("pay", "hotfix", "Patch it.", "Then ship.", "requires: [deploy]")
	b.nothingDone("#confirm")
	b.see("#required-by", "pay:hotfix")
	b.click("#confirm")
	b.see("h1 + .badge", "commons")
}

func TestNoDecisionIsOnAVersionThatWasNotShown(t *testing.T) {
	t.Parallel()
	team, b := newReviewTeam(t, server.Config{}), newBrowser(t)
	id := proposeEdit(team.rae, team.kiln, "Harmless.").At("data.p.id")
	b.signIn(team.mia, "/todo")
	b.click("#to-review a")
	for i, button := range []string{"#say", "#reject", "#request-changes", "#approve"} {
		b.see("#approve", "")
		unseen := fmt.Sprint("Unseen ", i)
		proposeEdit(team.rae, team.kiln, unseen)
		b.typeAtEnd("#comment", "Fine.")
		b.click(button)
		b.see("#unseen", "has changed")
		installSame(t, b.value(`document.querySelector("#approve")`), "null")
		installSame(t, team.rae.Must(`query($id: ID!) { proposal(id: $id) { state } }`, rig.Vars{"id": id}).
			At("data.proposal.state"), "OPEN")
		b.click("#show")
		b.see(".diff", unseen)
	}
}

func TestNoButtonActsOnPeopleOrSettingsThatWereNotShown(t *testing.T) {
	t.Parallel()
	l, b := newLeaver(t, "staff", "deals"), newBrowser(t)
	root, ann := installLogin(t, l.root), l.server.User("ann", skill.Reader)
	root.must("collection", "add", "vault", "ann", "--maintainer")
	b.signIn(l.root, "/collections/vault")
	b.see("#members", "ann cannot maintain: is only a reader")
	b.see("#members", "take them out of the group")
	assertContains(t, root.run("", "collection", "remove", "vault", "eve").err, "back at their next sign-in")
	root.must("collection", "remove", "vault", "ann")
	b.click(`form:has([value=ann]) [name=demote]`)
	b.see("[role=alert]", "is no member")
	root.must("collection", "set", "vault", "--description", "Theirs.")
	b.typeAtEnd("#description", "Mine.")
	b.nothingDone("#save")

	b.open(l.server.URL + "/people")
	b.choose("#role-ann", "ADMIN")
	root.must("user", "set", "ann", "--role", "editor")
	b.nothingDone("#set-role-ann")
	b.open(l.server.URL + "/people")
	b.choose("#role-ann", "READER")
	b.click("#set-role-ann")
	b.see("#people .badge", "reader")

	b.click("#people summary")
	b.typeAtEnd("[name=subject]", "1\r")
	b.see("#taken", "eve")
	l.server.User("zed", skill.Reader)
	root.must("user", "set", "zed", "--link", "1")
	b.nothingDone("#confirm")

	ann.Create("diary", "Mine.", "One.", "layer", "PRIVATE")
	b.open(l.server.URL + "/storage?user=ann")
	ann.Create("notes", "Mine.", "Two.", "layer", "PRIVATE")
	b.nothingDone("#confirm")
}

func TestTheLastMaintainerWhoCanActCannotLeave(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.must("collection", "add", "pay", "rae", "--maintainer")
	c.root.must("user", "disable", "max")
	assertContains(t, c.reader.Get("/collections/pay").Body, "maintain: is disabled", "maintain: is only a reader")
	assertContains(t, c.mia.exits(1, "collection", "remove", "pay", "mia"), "last maintainer")
	assertContains(t, c.mia.exits(1, "collection", "add", "pay", "mia"), "last maintainer")
	c.root.must("user", "set", "rae", "--role", "editor")
	c.mia.must("collection", "remove", "pay", "mia")
}
