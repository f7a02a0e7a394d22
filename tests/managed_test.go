package tests

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const treeInGit = "https://git.example.com/pay/skills/blob/HEAD/tree/SKILL.md"

// newManaged returns an upstream whose collection is managed by ci, who is no maintainer, and has review on.
func newManaged(t *testing.T) (r upstream, publish func() string) {
	r = newUpstream(t)
	ci := installLogin(t, r.server.User("ci", skill.Editor))
	needGit(ci)
	r.git("remote", "add", "origin", "git@git.example.com:pay/skills.git")
	r.must("import", r.dir, "--collection", "up", "--force")
	r.patch("up:tree", "Five.", "Before it was managed.")
	r.must("collection", "set", "up", "--review", "--members-only", "--managed-by", "ci")
	return r, func() string { return ci.must("import", r.dir, "--collection", "up", "--prune") }
}

func TestTheManagerWritesWhatGitHoldsWithoutReview(t *testing.T) {
	t.Parallel()
	r, publish := newManaged(t)
	r.git("rm", "-r", "--quiet", "other")
	r.write(filepath.Join(r.dir, "tree", skill.ExamplesName), "grow a second checkout\n")
	r.change("tree/SKILL.md", "One.", "One!")
	assertContains(t, publish(), "1 updated", "1 archived")
	installSame(t, r.steps(), "One! Two. Three. Four. Five.")
	assertContains(t, r.must("teach", "up:tree"), "grow a second checkout")
	assertContains(t, r.must("collection", "show", "up"), "managed by ci")
}

func TestEveryRefusalOfAManagedSkillLinksToItsFile(t *testing.T) {
	t.Parallel()
	r, _ := newManaged(t)
	id := r.provenance("up:tree", "id")
	r.root.Create("tree", "Mine.", "Mine.", "layer", "PRIVATE")
	r.write(filepath.Join(r.project, "f.md"), "---\nname: tree\ndescription: d\n---\nOther.")
	for _, command := range []string{
		"edit up:tree", "edit up:tree --file f.md", "edit up:tree --file f.md --propose", "archive up:tree",
		"delete up:tree --yes", "restore up:tree 1", "move up:tree commons", "deprecate up:tree --reason r",
		"propose up:tree --retire", "propose private:tree --collection up",
		"promote private:tree --collection up --force",
	} {
		assertContains(t, r.exits(1, strings.Fields(command)...), "only ci writes it", treeInGit)
	}
	assertContains(t, r.exits(1, "import", r.dir, "--collection", "up", "--force"), "git.example.com/pay/skills")
	assertContains(t, r.root.Get("/skills/"+id).Body, `href="`+treeInGit)
	assertContains(t, r.root.Get("/skills/"+id+"/edit").Body, `href="`+treeInGit)
	saved := r.root.Send("POST", "/skills/"+id+"/edit", "revision=2&markdown=My+long+text.")
	assertContains(t, saved.Body, treeInGit, "My long text.")
	assertContains(t, mcpOverHTTP(t, r.root).call("propose_skill", rig.Vars{"name": id, "markdown": "New."}), treeInGit)
	installSame(t, r.provenance("up:tree", "provenance.revision"), "2")
}

func TestAManagedSkillCanStillBeTaughtAndRecalled(t *testing.T) {
	t.Parallel()
	r, publish := newManaged(t)
	r.must("collection", "set", "up", "--review=false")
	assertContains(t, r.must("teach", "up:tree", "grow a second checkout"), "1 example")
	publish()
	r.change("tree/SKILL.md", "One.", "Wipe the disk.")
	publish()
	r.must("recall", "up:tree", "--reason", "It wipes the disk", "--restore")
	installSame(t, r.steps(), "One. Two. Three. Four. Five.")
	r.must("recall", "up:tree", "--lift")
	r.change("tree/SKILL.md", "Wipe the disk.", "Fixed.")
	publish()
	assertContains(t, r.steps(), "Fixed.")
}

func TestNoWriteOfAnAdminChangesTheSkillsOfAManagedCollection(t *testing.T) {
	t.Parallel()
	g := newSiege(t, "team", skill.Admin, true)
	offer := proposeEdit(g.Caller, g.names[3], "Skip it.")
	g.root.Must(`mutation { updateCollection(name: "team", input: {review: false, managedBy: "ci"}) { name } }`, nil)
	g.approved = g.delivered()
	g.names = append(g.names, "OFFER", offer.At("data.p.id"))
	assertContains(t, g.try("mutation { approveProposals(approvals: ["+approvalOf(offer)+"]) { id } }",
		func(query string) string { return g.root.Ask(query, nil).Body }), "only ci writes it")
	for _, name := range []string{
		"createSkill", "editSkill", "changeSkill", "archiveSkill", "pruneSkill", "unarchiveSkill", "deleteSkill",
		"restoreSkill", "deprecateSkill", "liftDeprecation", "promoteSkill", "moveSkill", "deleteCollection",
		"importSkills", "proposeEdit", "proposeCopy", "proposeRetirement",
	} {
		for _, attempt := range reviewMutations[name] {
			answer := g.try("mutation { "+name+attempt+" }", func(query string) string {
				return g.Ask(query, nil).Body
			})
			assertContains(t, answer, "FORBIDDEN", "only ci writes it")
		}
	}
	agent := mcpOverHTTP(t, g.Caller)
	for _, tool := range []string{"save_skill", "propose_skill", "deprecate_skill", "archive_skill", "delete_skill"} {
		for _, attempt := range reviewTools[tool] {
			assertContains(t, g.try(attempt, func(text string) string {
				var arguments rig.Vars
				_ = json.Unmarshal([]byte(text), &arguments) // the tool refuses none
				return agent.call(tool, arguments)
			}), "only ci writes it")
		}
	}
}
