package tests

import (
	"path/filepath"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// newOvertaken returns a proposal of a user who has left, for a skill whose first step another has changed since.
func newOvertaken(t *testing.T, old, text string) (r upstream, id string) {
	r = newUpstream(t)
	r.must("collection", "set", "up", "--review")
	id = proposalIn(t, installLogin(t, r.server.User("gone", skill.Reader)).patch("up:tree", old, text))
	other := installLogin(t, r.server.User("dev", skill.Reader)).patch("up:tree", "One.", "One!")
	assertContains(t, r.exits(1, "propose", id), "only its author")
	r.must("proposal", "approve", proposalIn(t, other), "--yes")
	r.must("user", "disable", "gone")
	return r, id
}

func TestAMaintainerBringsAStaleProposalUpToDateAndItStaysItsAuthors(t *testing.T) {
	t.Parallel()
	for _, refresh := range []func(upstream, string){
		func(r upstream, id string) { r.must("propose", id) },
		func(r upstream, id string) {
			assertContains(t, r.root.Get("/proposals/"+id).Body, "Bring it up to date")
			r.root.Send("POST", "/proposals/"+id, "action=refresh")
		},
	} {
		r, id := newOvertaken(t, "Five.", "Five!")
		assertContains(t, r.exits(1, "proposal", "approve", id, "--yes"), "skillgraph propose "+id)
		refresh(r, id)
		assertContains(t, r.must("proposal", "show", id), "gone proposes", "Brought up to date with revision 2")
		r.must("proposal", "approve", id)
		installSame(t, r.steps(), "One! Two. Three. Four. Five!")
		installSame(t, r.provenance("up:tree", "provenance.author"), "gone")
	}
}

func TestAMaintainerWhoSettlesAConflictCannotApproveTheirOwnText(t *testing.T) {
	t.Parallel()
	r, id := newOvertaken(t, "One.", "First.")
	assertContains(t, r.exits(1, "propose", id), "First.", "One!", "skillgraph edit "+id)
	file := filepath.Join(r.project, "settled.md")
	r.write(file, "---\nname: tree\ndescription: Use worktrees.\n---\nFirst!\n")
	own := proposalIn(t, r.must("edit", id, "--file", file, "--base", "2"))
	assertContains(t, r.must("proposal", "show", id), "continued in "+own)
	assertContains(t, r.exits(1, "proposal", "approve", own, "--yes"), "your own proposal")
}

func TestAProposedFolderGoesToTheCollectionWhoseSkillTheProjectUses(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	r.must("use", "up")
	for _, name := range []string{"tree", "novel"} {
		r.write(filepath.Join(r.project, "fixes", name, "SKILL.md"), "---\nname: "+name+"\ndescription: d\n---\nNew.")
	}
	r.root.Create("tree", "Mine.", "Mine.", "layer", "PRIVATE")
	r.must("propose", "./fixes")
	assertContains(t, r.must("proposal", "list"), "change up:tree", "add novel")
	r.must("propose", "./fixes/tree", "--collection", "commons")
	assertContains(t, r.must("proposal", "list"), "add tree")
}

func TestAnApprovedPrivateSkillTakesItsExamplesAlongAndStopsHidingTheSharedOne(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	caller := r.server.User("dev", skill.Reader)
	dev := installLogin(t, caller)
	for _, name := range []string{"kiln", "glaze"} {
		caller.Create(name, "About pots.", "Mine.", "layer", "PRIVATE")
		dev.must("teach", name, "bake my "+name+" pots")
		id := proposalIn(t, dev.must("propose", name))
		if name == "glaze" {
			dev.patch(name, "Mine.", "Later work.")
		}
		assertContains(t, r.must("proposal", "show", id), "+bake my "+name+" pots")
		r.must("proposal", "approve", id)
		assertContains(t, r.must("teach", name), "bake my "+name+" pots")
	}
	installSame(t, dev.provenance("kiln", "provenance.layer"), "COMMONS")
	assertContains(t, dev.must("get", "glaze"), "Later work.")
}
