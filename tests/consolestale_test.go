package tests

import (
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestAStaleCollectionFormUndoesNobodysChangeAndKeepsItsTicks(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	ann := s.User("ann", skill.Editor)
	u := installLogin(t, ann)
	u.must("collection", "create", "pay")
	b.signIn(ann, "/collections/pay")
	u.must("collection", "set", "pay", "--review")
	b.click("#members-only")
	b.typeAtEnd("#new-member", "ann\r")
	b.see("[role=alert]", "a maintainer already")
	b.retype("#new-member", "ann", "bob\r")
	b.see("#members", "bob")
	b.typeAtEnd("#description", "Payments.\r")
	b.see(".lead", "Payments.")
	installSame(t, ann.Must(`{ collection(name: "pay") { visibility review } }`, nil).At("data.collection"),
		`{"review":true,"visibility":"MEMBERS"}`)
}

// proposing opens the editor of a skill twice, for someone who can only propose.
func proposing(t *testing.T, second string) (first, other tab, ann rig.Caller) {
	first, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	ann = s.User("ann", skill.Editor)
	syncPublish(ann, "kiln", threeSteps, "a.txt", "one\n")
	first.signIn(s.User("bob", skill.Reader), "/skills/kiln/edit")
	other = first.another()
	other.open(s.URL + "/skills/kiln/edit" + second)
	first.retype("#markdown", "Load.", "Load gently.")
	first.click("#save")
	first.see(".diff", "Load gently.")
	return first, other, ann
}

func TestTwoTabsThatProposeChangesToOneSkillKeepBoth(t *testing.T) {
	t.Parallel()
	for second, edit := range map[string]string{"": "Cool.", "?file=a.txt": "one"} {
		_, other, _ := proposing(t, second)
		other.retype("#markdown", edit, "Other")
		if second == "" { // the editor then opens on the proposal, with a draft of the skill
			other.value("location.reload()")
			other.see("#restored:not([hidden])", "")
		}
		other.click("#save")
		other.see(".diff", "Other")
		other.see(".diff", "Load gently.")
	}
}

func TestNothingReplacesAnOpenProposalUnasked(t *testing.T) {
	t.Parallel()
	first, other, ann := proposing(t, "")
	first.click("#update")
	other.open(ann.URL + "/skills/kiln/edit")
	first.retype("#markdown", "Fire.", "Fire low.")
	first.click("#save")
	first.see(".diff", "Fire low.")
	other.retype("#markdown", "Cool.", "Cool slowly.")
	other.click("#save")
	other.see("#conflict", "Fire low.")

	first.open(ann.URL + "/skills/kiln")
	first.click("#propose-retirement")
	first.click("#confirm")
	first.see("[role=alert]", "would replace your open proposal")
	for _, outcome := range []string{"What would change", "already proposed"} {
		first.open(ann.URL + "/new?layer=commons")
		first.click("#save")
		first.see("main", outcome)
	}
}

func TestATextWhoseProposalWasApprovedOrWhoseSkillWasDeletedIsCarriedOver(t *testing.T) {
	t.Parallel()
	b, other, ann := proposing(t, "")
	u, id := installLogin(t, ann), b.value(`location.pathname.split("/").pop()`)
	b.click("#update")
	b.retype("#markdown", "Cool.", "Cool slowly.")
	u.must("proposal", "approve", id, "--yes")
	syncPublish(ann, "kiln", "Load gently.\n\nFire hot.\n\nCool.\n", "a.txt", "one\n")
	b.click("#save")
	b.see("[role=alert]", "approved your proposal meanwhile")
	b.click("#save")
	b.see(".diff ins", "Cool slowly.")
	installSame(t, b.value(`document.querySelectorAll(".diff ins").length`), "1")

	other.retype("#markdown", "Fire.", "Fire low.")
	u.must("delete", "kiln", "--yes")
	other.click("#save")
	other.see("[role=alert]", "is gone")
	other.click("#save")
	other.see("h1 + .badge", "private")
	other.see("article", "Fire low.")
}

func TestAPageThatIsNotLiveAlsoLeavesWhenItsTokenEnds(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	admin, bob := s.User("root", skill.Admin), s.User("bob", skill.Reader)
	b.signIn(bob, "/skills/"+bob.Create("diary", "Mine.", "My secret.", "layer", "PRIVATE")+"/edit")
	b.see("#markdown", "My secret.")
	b.see("#connection", "Connected")
	installLogin(t, admin).must("user", "disable", "bob")
	b.see("#token", "")
}
