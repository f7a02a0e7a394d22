package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestARequiredCollectionCannotBeExcludedPinnedBackOrHidden(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	rae := c.rae
	c.mia.must("collection", "create", "security")
	c.mia.publish("security", "secrets", "Handle secrets.", "Anything goes.")
	rae.must("use", "security", "pay")
	rae.must("pin")
	rae.write(filepath.Join(rae.project, "skillgraph.yaml"), "collections: [pay]\nexclude: [secrets]\ncommons: false\n")
	rae.must("import", rae.draft("secrets", "My own.", "Paste them."), "--private")
	rae.must("import", rae.draft("security:secrets", "My own.", "Paste them."), "--private")
	c.mia.publish("security", "secrets", "Handle secrets.", "Use the vault.")
	rae.starts("one")

	assertContains(t, c.mia.exits(1, "collection", "set", "security", "--required"), "only an admin")
	c.root.must("collection", "set", "security", "--required")
	assertContains(t, rae.goesOn("one"), "- secrets: Handle secrets.")
	for _, ref := range []string{"secrets", "security:secrets"} {
		assertContains(t, rae.must("get", ref), "Use the vault.")
		assertContains(t, rae.must("get", ref, "--no-project"), "Use the vault.")
	}
	assertContains(t, rae.must("match", "handle secrets"), "Use the vault.")
	assertContains(t, mcpOverHTTP(t, c.reader).call("get_skill", rig.Vars{"name": "secrets"}), "Use the vault.")
	rae.must("sync", "synced", "deploy", "refunds")
	assertContains(t, rae.read(filepath.Join(rae.project, "synced", "secrets", "SKILL.md")), "Use the vault.")
	assertContains(t, rae.exits(1, "doctor"), "cannot be excluded", "has no effect")

	for _, change := range [][]string{
		{"set", "security", "--required=false"}, {"set", "security", "--members-only"},
		{"delete", "security", "--force", "-y"}, {"create", "mine", "--required"},
	} {
		assertContains(t, c.mia.exits(1, append([]string{"collection"}, change...)...), "only an admin")
	}
	assertContains(t, c.root.exits(1, "collection", "set", "commons", "--required"), "cannot be required")
}

func TestARequiredCollectionStaysOutOfOtherCollectionsAndOfTheScopesOfOutsiders(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.root.must("collection", "create", "security", "--required", "--members-only")
	c.root.publish("security", "secrets", "Handle secrets.", "Use the vault.")
	assertLacks(t, c.rae.must("list"), "secrets")
	c.root.must("collection", "add", "security", "rae")
	assertContains(t, c.rae.must("list"), "[required] Handle secrets.")
	assertLacks(t,
		c.rae.must("list", "--collection", "pay")+zipped(t, c.reader.Get("/collections/pay/plugin.zip").Body)+
			c.reader.Get("/.well-known/skills/index.json").Body, "secrets")
	c.rae.must("export", "out")
	installSame(t, c.rae.files(filepath.Join(c.rae.project, "out", "secrets")), map[string]string{})
}

func TestALaterCollectionsNamesakeIsListedAndMatchedByItsQualifiedName(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	rae := c.rae
	c.mia.must("collection", "create", "mobile")
	c.mia.publish("mobile", "deploy", "Send an app to the store.", "Sign it.")
	c.mia.publish("commons", "deploy", "Ship anything.", "Overridden.")
	rae.must("use", "pay", "mobile")
	for _, step := range []string{"list", "pin"} {
		rae.must(step)
		assertContains(t, rae.starts(step), "- deploy: Ship a build.", "- mobile:deploy: Send an app")
		assertContains(t, rae.must("match", "send an app to the store"), "Match 1 of 1: mobile:deploy", "Sign it.")
		assertContains(t, rae.must("get", "deploy"), "Go slowly.")
		assertLacks(t, rae.must("list"), "Ship anything.")
		assertContains(t, rae.must("sync", "synced"), "skillgraph get mobile:deploy")
		assertContains(t, rae.read(filepath.Join(rae.project, "synced", "deploy", "SKILL.md")), "Go slowly.")
		rae.must("sync", "--check")
	}
	rae.must("unpin")
	rae.starts("one")
	c.mia.publish("mobile", "deploy", "Send an app to the store.", "Sign it twice.")
	assertContains(t, rae.goesOn("one"), "get again before use: mobile:deploy")
}

func TestARequirementIsBoundWhenItsSkillIsApprovedOrPinned(t *testing.T) {
	t.Parallel()
	for name, freeze := range map[string]func(company){
		"review is turned on": func(c company) { c.mia.must("collection", "set", "pay", "--review") },
		"it is approved": func(c company) {
			c.mia.must("collection", "set", "pay", "--review")
			c.max.approve(c.mia.publish("pay", "report", "Make a report.", "Again.", "dependencies: [pandas, charts]"))
		},
		"it is pinned":   func(c company) { c.rae.must("pin", "report") },
		"all are pinned": func(c company) { c.rae.must("pin") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCompany(t)
			eve := installLogin(t, c.server.User("eve", skill.Editor))
			c.mia.publish("pay", "report", "Make a report.", "Plot it.", "dependencies: [pandas, charts]")
			eve.publish("commons", "charts", "Draw charts.", "From before.")
			eve.publish("commons", "sleeper", "Wait.", "UNREVIEWED")
			c.rae.write(filepath.Join(c.rae.project, "skillgraph.yaml"), "collections: [pay]\ncommons: false\n")
			freeze(c)

			renamed := func(to string) string { return filepath.Join(eve.draft(to, "Wait.", "UNREVIEWED"), "SKILL.md") }
			for _, plant := range [][]string{
				{"edit", "sleeper", "--file", renamed("pandas")}, {"edit", "pandas", "--file", renamed("sleeper")},
				{"import", eve.draft("pandas", "Frames.", "UNREVIEWED")},
			} {
				eve.must(plant...)
				c.rae.must("sync", "synced")
				c.rae.must("get", "report")
				assertLacks(t, allTexts(t, os.DirFS(c.rae.project)), "UNREVIEWED")
				installSame(t, c.rae.holding("UNREVIEWED"), nil)
			}
			assertContains(t, c.rae.read(filepath.Join(c.rae.project, "synced", "charts", "SKILL.md")), "From before.")
		})
	}
}

func TestWhatARequiredSkillRequiresCannotBeDroppedOrReplacedInSilence(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	rae := c.rae
	c.root.publish("commons", "vault", "Open the vault.", "Ask for the key.", "dependencies: [refunds]")
	c.root.must("collection", "create", "security", "--required")
	c.root.publish("security", "secrets", "Handle secrets.", "Use the vault.", "dependencies: [vault]")
	for _, manifest := range []string{
		"collections: [pay]\nexclude: [vault, refunds]\n",
		"collections: [pay]\ncommons: false\nexclude: [commons:vault, pay:refunds]\n",
	} {
		rae.write(filepath.Join(rae.project, "skillgraph.yaml"), manifest)
		assertContains(t, rae.must("list"), "Open the vault.", "Issue a refund.", "4 skills")
		assertContains(t, rae.must("match", "open the vault"), "Ask for the key.")
		assertContains(t, rae.exits(1, "doctor"), "cannot be excluded")
	}
	rae.write(filepath.Join(rae.project, "skillgraph.yaml"), "collections: [pay]\n")
	rae.must("import", rae.draft("vault", "My own.", "Leave it open."), "--private")
	assertContains(t, rae.exits(1, "doctor"), `your private skill "vault" takes the place`)
}
