package tests

import (
	"path/filepath"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestASuccessorIsOfferedForADeprecatedSkillsTasksWhereverItIs(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.must("collection", "create", "infra")
	c.mia.publish("infra", "rollout", "Operate Kubernetes.", "Use Helm.")
	c.rae.must("use", "pay")
	c.mia.must("deprecate", "pay:deploy", "--use", "infra:rollout", "--reason", "We moved")

	assertContains(t, c.rae.must("match", "ship a build"), "infra:rollout", "Use Helm.")
	assertContains(t, c.rae.isTold("one", "UserPromptSubmit", "prompt", "ship a build"), "- infra:rollout: Operate")
	assertLacks(t, c.rae.must("list"), "deploy")
	assertContains(t, c.rae.must("list", "--all"), "[deprecated] Ship a build.")
	c.rae.must("sync", "synced")
	assertContains(t, c.rae.read(filepath.Join(c.rae.project, "synced", "deploy", "SKILL.md")),
		"disable-model-invocation: true", "This skill is deprecated: We moved.")

	c.mia.must("deprecate", "pay:deploy", "--lift")
	assertContains(t, c.rae.must("match", "ship a build"), "Go slowly.")
	assertLacks(t, c.rae.must("get", "deploy"), "deprecated")
}

func TestAnImportKeepsADeprecationThatWasMadeInTheRegistry(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.must("deprecate", "pay:deploy", "--use", "refunds", "--reason", "We moved")
	assertContains(t, c.mia.publish("pay", "deploy", "Ship a build.", "Go slowly."), "1 unchanged")
	for _, body := range []string{"Go on.", "Go further."} {
		assertContains(t, c.mia.publish("pay", "deploy", "Ship a build.", body), "1 updated")
		assertContains(t, c.rae.must("get", "pay:deploy"), body, "We moved. Use the skill pay:refunds instead.")
	}
}

func TestASourceDeprecatesASkillInItsFrontmatter(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	for frontmatter, notice := range map[string]string{
		"deprecated: true": "This skill is deprecated.\n",
		"deprecated: Too slow.\nreplaced_by: refunds":  "deprecated: Too slow. Use the skill refunds instead.",
		"Replaced-By: [Refunds]":                       "deprecated. Use the skill refunds instead.",
		"metadata:\n  deprecated: \"yes\"":             "This skill is deprecated.\n",
		"deprecated: false\nreplaced_by: refunds":      "",
		"deprecated: no":                               "",
		"deprecated:":                                  "",
		"deprecated: true\nreplaced_by: \"$(reboot)\"": "Use the skill reboot instead.",
	} {
		c.mia.publish("pay", "deploy", "Ship a build.", "Go slowly.", frontmatter)
		if got := c.rae.must("get", "pay:deploy"); notice == "" {
			assertLacks(t, got, "is deprecated")
		} else {
			assertContains(t, got, notice)
		}
	}
}

func TestAPinKeepsADeprecatedSkillOfferedUntilItsSuccessorIsInTheLock(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.rae.must("use", "pay")
	c.rae.must("pin")
	c.mia.publish("pay", "rollout", "Operate Kubernetes.", "Use Helm.")
	c.mia.must("deprecate", "pay:deploy", "--use", "rollout", "--reason", "We moved")
	assertContains(t, c.rae.must("match", "ship a build"), "Go slowly.", "deprecated: We moved")
	c.rae.must("pin", "rollout")
	assertContains(t, c.rae.must("match", "ship a build"), "Use Helm.")
}

func TestASuccessorMustBeLiveAndForEveryoneWhoSeesTheSkill(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.must("collection", "create", "vault", "--members-only")
	c.mia.publish("vault", "merger", "Merge.", "Quietly.")
	c.mia.must("deprecate", "pay:refunds", "--reason", "No more")
	for successor, refusal := range map[string]string{
		"deploy": "its own successor", "refunds": "retired itself", "vault:merger": "share that first",
		"nothing": "no skill",
	} {
		assertContains(t, c.mia.exits(1, "deprecate", "pay:deploy", "--use", successor, "--reason", "Old"), refusal)
	}
}

func TestFormerNamesLeadToASkillUntilAnotherTakesThem(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.publish("pay", "release", "Cut a release.", "Then ship.", "requires: [deploy]")
	c.rae.must("use", "pay:deploy", "pay:release")
	renamed := filepath.Join(c.mia.draft("ship", "Ship a build.", "Go slowly.", "user-invocable: true"), "SKILL.md")
	c.mia.must("edit", "pay:deploy", "--file", renamed)

	assertContains(t, c.rae.must("get", "pay:deploy"), "Go slowly.", "The skill pay:deploy is now pay:ship.")
	assertContains(t, c.rae.must("get", "deploy"), "Go slowly.", "is now pay:ship")
	assertLacks(t, c.rae.must("get", "release"), "does not have for you")
	assertContains(t, c.mia.must("graph", "pay:ship"), "release")

	c.mia.must("collection", "create", "vault", "--members-only")
	c.mia.must("move", "pay:ship", "vault")
	assertContains(t, c.mia.must("get", "pay:ship"), "is now vault:ship")
	assertLacks(t, c.rae.exits(1, "get", "pay:ship", "--no-project"), "vault")

	c.mia.publish("pay", "deploy", "Ship anew.", "Another.")
	c.server.Stop()
	restarted := c.reader
	restarted.URL = rig.Start(t, server.Config{DB: c.server.DB, NoSeeds: true}).URL
	expect(t, restarted.Must(`{ findSkill(ref: "pay:deploy") { description notices } }`, nil), "data.findSkill",
		`{"description":"Ship anew.","notices":[]}`)
}
