package tests

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func putGenerated(c rig.Caller, id string, examples ...string) rig.Reply {
	return c.Must(`mutation($id: ID!, $examples: [String!]!) {
		t: putGeneratedExamples(id: $id, examples: $examples) { proposal { id } } }`,
		rig.Vars{"id": id, "examples": examples})
}

func teachByHand(c rig.Caller, id string, tasks ...string) {
	c.Must(`mutation($id: ID!, $add: [String!]) { teachSkill(id: $id, add: $add) { skill { id } } }`,
		rig.Vars{"id": id, "add": tasks})
}

// examplesOf gives a skill's examples, its generated ones, and whether it needs any.
func examplesOf(c rig.Caller, ref string) string {
	reply := c.Must(`query($ref: String!) { s: findSkill(ref: $ref) { examples generatedExamples needsExamples } }`,
		rig.Vars{"ref": ref})
	return strings.ReplaceAll(
		reply.At("data.s.examples")+" "+reply.At("data.s.generatedExamples")+" "+reply.At("data.s.needsExamples"),
		`"`, "")
}

func TestGeneratedExamplesAreReplacedAndPeoplesOwnStay(t *testing.T) {
	t.Parallel()
	c := rig.Start(t, server.Config{NoSeeds: true}).Caller
	id := c.Create("kiln", "Fire pottery.", "A secret.")
	teachByHand(c, id, "bake clay")
	installSame(t, examplesOf(c, id), "[bake clay] [] true")
	putGenerated(c, id, "Bake clay", "glaze mugs", "dry bowls")
	installSame(t, examplesOf(c, id), "[bake clay,glaze mugs,dry bowls] [glaze mugs,dry bowls] false")
	teachByHand(c, id, "dry bowls")
	putGenerated(c, id, "heat vases")
	installSame(t, examplesOf(c, id), "[bake clay,dry bowls,heat vases] [heat vases] false")

	c.SetBody(id, "Clean.")
	installSame(t, examplesOf(c, id), "[bake clay,dry bowls,heat vases] [heat vases] true")
	c.Must(`mutation($id: ID!) {
		putGeneratedExamples(id: $id, examples: ["tell a secret"], revision: 1) { skill { id } } }`,
		rig.Vars{"id": id})
	installSame(t, examplesOf(c, id), "[bake clay,dry bowls,tell a secret] [tell a secret] true")
	c.Must(`mutation($id: ID!) { purgeSkill(id: $id, revision: 1) { version } }`, rig.Vars{"id": id})
	installSame(t, examplesOf(c, id), "[bake clay,dry bowls] [] true")
}

func TestGeneratedExamplesGiveWayToPeoplesOwnAtTheLimit(t *testing.T) {
	t.Parallel()
	c := rig.Start(t, server.Config{NoSeeds: true}).Caller
	id := c.Create("kiln", "Fire pottery.", "")
	putGenerated(c, id, "glaze mugs", "dry bowls")
	var own []string
	for i := range skill.MaxExamples - 1 {
		own = append(own, fmt.Sprint("bake batch ", i))
	}
	teachByHand(c, id, own...)
	assertContains(t, examplesOf(c, id), "bake batch 48,glaze mugs] [glaze mugs] false")
}

func TestGeneratedExamplesWaitForReviewApartFromThoseTaughtByHand(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	teachByHand(team.rae, team.kiln, "bake clay")
	id := putGenerated(team.rae, team.kiln, "glaze mugs").At("data.t.proposal.id")
	installSame(t, putGenerated(team.rae, team.kiln, "dry bowls").At("data.t.proposal.id"), id)
	installSame(t, examplesOf(team.rae, "kiln"), "[] [] true")
	p := team.mia.Must(`query($id: ID!) { p: proposal(id: $id) { id digest generatedFromNewest review { diff } } }`,
		rig.Vars{"id": id})
	assertContains(t, p.Body, "(generated)", "+dry bowls", `"generatedFromNewest":true`)
	expectCode(t, approve(team.mia, p), "")
	installSame(t, examplesOf(team.rae, "kiln"), "[dry bowls] [dry bowls] false")
}

func TestGeneratedExamplesKeepTheirMarkThroughAPromotionAndAnExport(t *testing.T) {
	t.Parallel()
	c := rig.Start(t, server.Config{NoSeeds: true}).User("ann", skill.Editor)
	id := c.Create("kiln", "Fire pottery.", "Load it.\n", "layer", "PRIVATE")
	teachByHand(c, id, "bake clay")
	putGenerated(c, id, "glaze mugs")
	c.Must(`mutation($id: ID!) { promoteSkill(id: $id) { version } }`, rig.Vars{"id": id})
	const want = "[bake clay,glaze mugs] [glaze mugs] false"
	installSame(t, examplesOf(c, "commons:kiln"), want)

	u, dir := installLogin(t, c), t.TempDir()
	u.must("export", dir)
	other := rig.Start(t, server.Config{NoSeeds: true}).Caller
	importer := installLogin(t, other)
	importer.must("import", dir)
	installSame(t, examplesOf(other, "kiln"), want)

	file := filepath.Join(dir, "kiln", skill.ExamplesName)
	u.write(file, u.read(file)+"stack shelves\n")
	putGenerated(other, other.Must(`{ s: findSkill(ref: "kiln") { id } }`, nil).At("data.s.id"), "dry bowls")
	importer.must("import", dir)
	installSame(t, examplesOf(other, "kiln"), "[bake clay,stack shelves,dry bowls] [dry bowls] false")
}
