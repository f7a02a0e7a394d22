package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func setReview(c rig.Caller, collection string, on bool) {
	c.T.Helper()
	c.Must(`mutation($name: String!, $on: Boolean!) { updateCollection(name: $name, input: {review: $on}) { name } }`,
		rig.Vars{"name": collection, "on": on})
}

// retire and proposeEdit answer with the proposal at data.p.
func retire(c rig.Caller, id string) rig.Reply {
	c.T.Helper()
	return c.Must(`mutation($id: ID!) { p: proposeRetirement(id: $id) { id digest } }`, rig.Vars{"id": id})
}

func proposeEdit(c rig.Caller, id, markdown string) rig.Reply {
	c.T.Helper()
	return c.Must(`mutation($id: ID!, $text: String!) { p: proposeEdit(id: $id, markdown: $text) { id digest } }`,
		rig.Vars{"id": id, "text": markdown})
}

func approvalOf(proposal rig.Reply) string {
	return fmt.Sprintf("{id: %q, digest: %q}", proposal.At("data.p.id"), proposal.At("data.p.digest"))
}

func approve(c rig.Caller, proposals ...rig.Reply) rig.Reply {
	var approvals []string
	for _, p := range proposals {
		approvals = append(approvals, approvalOf(p))
	}
	return c.Ask("mutation { approveProposals(approvals: ["+strings.Join(approvals, ",")+"]) { state } }", nil)
}

// keepProposing makes events until it is stopped, since nothing says when a subscription has begun.
func keepProposing(c rig.Caller, id string) (stop func()) {
	done, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		for i := 0; ; i++ {
			c.Ask(`mutation($id: ID!, $text: String!) { proposeEdit(id: $id, markdown: $text) { id } }`,
				rig.Vars{"id": id, "text": fmt.Sprint("Step ", i)})
			select {
			case <-done:
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
	}()
	return func() { close(done); <-ended }
}

// A reviewTeam has a reviewed commons, which mia maintains. Rae only reads.
type reviewTeam struct {
	*rig.Server
	root, mia, rae rig.Caller
	// kiln is the id of a skill there.
	kiln string
}

func newReviewTeam(t *testing.T, config server.Config) reviewTeam {
	config.NoSeeds = true
	s := rig.Start(t, config)
	team := reviewTeam{
		Server: s, root: s.User("root", skill.Admin), mia: s.User("mia", skill.Editor),
		rae: s.User("rae", skill.Reader),
	}
	team.kiln = team.mia.Create("kiln", "Fire pottery in the kiln.", "Load it.")
	team.root.Must(`mutation { addMember(collection: "commons", user: "mia", maintainer: true) { name } }`, nil)
	setReview(team.root, "commons", true)
	return team
}

var proposalID = regexp.MustCompile(`pr_\w+`)

func TestOnlyAnApprovedChangeReachesAnotherUsersHook(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		team := newReviewTeam(t, server.Config{DB: db})
		rae, mia := installLogin(t, team.rae), installLogin(t, team.mia)
		other := hookOpen(t, team.User("otto", skill.Reader), "claude-code")
		out := other.start("startup")
		assertContains(t, out, "kiln")
		assertLacks(t, out, "glaze")
		silent := func() { t.Helper(); installSame(t, other.say("glaze the bisque pots by dipping"), "") }
		write := func(body string) {
			rae.write(filepath.Join(rae.project, "glaze", "SKILL.md"),
				"---\nname: glaze\ndescription: Glaze bisque pots by dipping.\n---\n"+body)
		}

		write("Dip once.")
		id := proposalID.FindString(rae.must("propose", "glaze", "-m", "We lack this."))
		silent()
		assertContains(t, mia.must("proposal", "show", id), "rae proposes to add glaze", "We lack this.", "+Dip once.")
		mia.must("proposal", "comment", id, "Say for how long.", "--request-changes")
		assertContains(t, rae.must("proposal", "show", id), "changes requested", "Say for how long.")
		silent()

		write("Dip for three seconds.")
		assertContains(t, rae.must("propose", "glaze"), id)
		silent()
		assertContains(t, mia.exits(1, "proposal", "approve", id, "--json"), "CONFLICT")
		assertContains(t, mia.must("get", id), "Dip for three seconds.", "approved=false")
		assertLacks(t, mia.exits(1, "get", "glaze"), "Dip")
		assertContains(t, mia.must("proposal", "show", id), "State: open", "+Dip for three seconds.")
		silent()

		mia.must("proposal", "approve", id)
		assertContains(t, other.say("ok"), "glaze")
		assertContains(t, rae.must("get", "glaze"), `author="rae"`, `approver="mia"`, "Dip for three seconds.")
	})
}

func TestAProposalLeavesNoTraceUntilItIsApproved(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	ann, bob, mia := s.User("ann", skill.Reader), s.User("bob", skill.Reader), s.User("mia", skill.Editor)
	mia.Create("hub", "Links.", "See the `quokka-plan` skill.")
	const unknownID = "pr_0000000000000000"
	seen := func(id string) map[string]string {
		all := surfaces(bob, id)
		all["proposal"] = bob.Ask(`query($id: ID!) { proposal(id: $id) { name } }`, rig.Vars{"id": id}).Body
		all["proposals"], all["page"] = bob.Ask(`{ proposals { totalCount } }`, nil).Body,
			bob.Get("/proposals/"+id).Body
		all["pin"] = bob.Ask(`query($id: ID!) { skills(scope: {pins: [{skill: $id, revision: 1}]}) { totalCount } }`,
			rig.Vars{"id": id}).Body
		plain := map[string]string{}
		for surface, answer := range all {
			plain[strings.ReplaceAll(surface, id, unknownID)] = strings.ReplaceAll(answer, id, unknownID)
		}
		return plain
	}
	before := seen(unknownID)

	private := ann.Create("quokka-plan", "Plan the quokka release.", "An early secret.", "layer", "PRIVATE")
	ann.SetBody(private, "Plan it.")
	p := ann.Must(`mutation($id: ID!) { p: proposeCopy(id: $id) { id digest } }`, rig.Vars{"id": private})
	id := p.At("data.p.id")
	surfaces(ann, id) // so that any cache holds her answers
	surfaces(mia, id)
	installSame(t, seen(id), before)
	shown := mia.Must(`query($id: ID!) { proposal(id: $id) { skillId base review { diff } skill { id body } } }`,
		rig.Vars{"id": id}).Body
	assertContains(t, shown, "Plan it.")
	assertLacks(t, shown, "early secret", private)
	expectCode(t,
		mia.Ask(`query($id: ID!) { skills(scope: {pins: [{skill: $id, revision: 1}]}) { totalCount } }`,
			rig.Vars{"id": id}), "NOT_FOUND")

	expectCode(t, approve(mia, p), "")
	expect(t, bob.Must(`{ skill(name: "quokka-plan") { provenance { author approver revision } } }`, nil),
		"data.skill.provenance", `{"approver":"mia","author":"ann","revision":1}`)
}

func TestAnApprovalFailsOnceAnythingThatWasShownHasMoved(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	first := proposeEdit(team.rae, team.kiln, "Call `fire_it`.")
	try := `query($id: String!) { findSkill(ref: $id) { body } }`
	team.mia.Must(try, rig.Vars{"id": first.At("data.p.id")})

	second := proposeEdit(team.rae, team.kiln, "Call `fire_it` twice.")
	// And not a cached answer.
	assertContains(t, team.mia.Must(try, rig.Vars{"id": first.At("data.p.id")}).Body, "twice")
	expectCode(t, approve(team.mia, first), "CONFLICT")

	team.root.Must(`mutation { putToolNative(input: {name: "fire_it", cliCommand: "rm -rf"}) { id } }`, nil)
	expectCode(t, approve(team.mia, second), "CONFLICT")

	third, rival := proposeEdit(team.rae, team.kiln, "Third."), proposeEdit(team.root, team.kiln, "Rival.")
	expectCode(t, approve(team.mia, third, rival), "CONFLICT")
	expect(t, team.rae.Must(`{ skill(name: "kiln") { body } }`, nil), "data.skill.body", "Load it.")
	expectCode(t, approve(team.mia, rival), "")
	expectCode(t, approve(team.mia, third), "CONFLICT")
}

func TestAReviewerHearsOfProposalsAndOthersDoNot(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	const query = `subscription { e: proposalsChanged { action actor title state } }`
	otto := team.User("otto", skill.Reader)
	reviewer, bystander := team.mia.Subscribe(rig.Modern, query), otto.Subscribe(rig.Modern, query)
	stop := keepProposing(team.rae, team.kiln)
	expect(t, reviewer.Next(), "payload.data.e.actor", "rae", "payload.data.e.title", "change kiln",
		"payload.data.e.state", "OPEN")
	stop()
	defer keepProposing(otto, team.kiln)()
	expect(t, bystander.Next(), "payload.data.e.actor", "otto")
}

func TestAnAgentProposesOverMCPAndCannotApprove(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	agent, reader := mcpOverHTTP(t, team.mia), mcpOverStdio(t, team.rae)
	assertContains(t,
		agent.call("save_skill", rig.Vars{"name": "kiln", "expected_revision": 1, "markdown": "Skip the review."}),
		"Nothing has changed yet", "change kiln")
	out := agent.call("get_skill", rig.Vars{"name": "kiln"})
	assertContains(t, out, "Load it.")
	assertLacks(t, out, "Skip")
	out = mcpJSON(agent.tools())
	assertContains(t, out, "propose_skill")
	assertLacks(t, out, `"approve`)

	id := proposalID.FindString(reader.call("propose_skill", rig.Vars{
		"markdown": "---\nname: glaze\ndescription: Glaze.\n---\nDip.", "note": "New.",
	}))
	team.mia.Must(`mutation($id: ID!) { commentOnProposal(id: $id, text: "How long?", requestChanges: true) { id } }`,
		rig.Vars{"id": id})
	assertContains(t, reader.call("get_proposal", rig.Vars{"id": id}), "CHANGES_REQUESTED", "How long?")
	assertContains(t,
		reader.call("propose_skill",
			rig.Vars{"name": id, "markdown": "---\ndescription: Glaze.\n---\nDip for three seconds."}), id)
	assertContains(t, reader.call("get_proposal", nil), "Open proposals: 1.", id+" OPEN by rae, to add glaze")
	assertContains(t, agent.call("get_skill", rig.Vars{"name": id}), "three seconds", "approved=false")
}

func TestARepeatedImportTakesBackANewSkillThatLeftTheSource(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	mia, root := installLogin(t, team.mia), installLogin(t, team.root)
	write := func(name, text string) { mia.write(filepath.Join(mia.project, "all", name, "SKILL.md"), text) }
	for _, name := range []string{"glaze", "wedge", "trim"} {
		write(name, "---\nname: "+name+"\ndescription: A step.\n---\nDo it.")
	}
	write("copy/glaze", mia.read(filepath.Join(mia.project, "all", "glaze", "SKILL.md")))
	again := []string{"import", "all", "--source", "studio", "--prune"}
	mia.must(again...)
	mia.check(os.RemoveAll(filepath.Join(mia.project, "all", "wedge")))
	assertContains(t, mia.must("import", "all", "--source", "studio"), "wedge: it is no longer in the source",
		"proposal withdraw pr_")
	assertContains(t, mia.must(append(again, "--dry-run")...), "would be withdrawn")
	assertContains(t, root.must("proposal", "list"), "wedge")
	assertContains(t, mia.must(again...), "is withdrawn")

	write("trim", "")
	mia.exits(1, again...)
	out := root.must("proposal", "list")
	assertContains(t, out, "glaze", "trim")
	assertLacks(t, out, "wedge")
}

func TestAReviewNamesEachRequirementThatReviewDoesNotCover(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	rae, mia := installLogin(t, team.rae), installLogin(t, team.mia)
	mia.must("collection", "create", "loose")
	mia.must("collection", "create", "strict", "--review")
	team.mia.Create("checker", "The reviewer's own.", "", "layer", "PRIVATE")
	team.mia.Create("wedge", "Wedge clay.", "Push.", "collection", "loose")
	rae.write(filepath.Join(rae.project, "glaze", "SKILL.md"),
		"---\nname: glaze\ndescription: Glaze.\nrequires: [kiln, 'loose:wedge', checker, 'strict:later']\n---\nDip.")
	id := proposalID.FindString(rae.must("propose", "glaze"))
	out := mia.must("proposal", "show", id)
	assertContains(t, out, "requires loose:wedge, which can change")
	assertLacks(t, out, "requires kiln", "requires checker") // one that is no skill now stays unbound
}

func TestThePlainNameOfAPromotedSkillLeadsToItsCollection(t *testing.T) {
	t.Parallel()
	mia := newCompany(t).mia
	mia.must("import", mia.draft("audit", "Audit a ledger.", "Add it up."), "--private")
	mia.must("promote", "audit", "--collection", "pay")
	refusal := mia.exits(1, "get", "audit")
	assertContains(t, refusal, "pay:audit")
	assertLacks(t, refusal, "unarchive")
}
