package tests

import (
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestASkillIsRecalledFixedAndDeprecatedInTheConsole(t *testing.T) {
	t.Parallel()
	c, b := newCompany(t), newBrowser(t)
	c.mia.publish("pay", "release", "Cut a release.", "Then ship.", "requires: [deploy]")
	c.mia.publish("pay", "deploy", "Ship a build.", badStep)
	b.signIn(c.server.User("boss", skill.Admin), "/skills/pay:deploy")
	b.click("#recall")
	b.see("#required-by", "pay:release")
	b.typeAtEnd("#reason", "<b>Bad</b>")
	b.click("#confirm")
	b.see(".notice", "<b>Bad</b>")
	b.see(".diff", badStep)
	assertContains(t, c.rae.exits(1, "get", "pay:deploy"), "<b>Bad</b>")

	b.click("#lift")
	b.holds(`!document.querySelector("#lift")`)
	c.mia.must("recall", "pay:deploy", "--lift") // of revision 1
	b.click("#recall")
	b.typeAtEnd("#reason", badReason)
	b.click("#restore")
	b.click("#confirm")
	b.see("#revision-2", "recalled")
	assertContains(t, c.rae.must("get", "pay:deploy"), "Go slowly.")

	c.mia.must("recall", "pay:deploy", "--reason", "All of it")
	b.open(c.server.URL + "/skills/pay:deploy")
	b.click("#fix")
	b.typeAtEnd("#markdown", "Take a backup first.")
	b.click("#save")
	b.see(".prose", "Take a backup first.")

	b.click("#deprecation summary")
	b.typeAtEnd("#reason", "We moved")
	b.typeAtEnd("#successor", "refunds")
	b.click("#deprecate")
	b.see("#deprecated", "pay:refunds")
	assertContains(t, c.rae.must("get", "pay:deploy"), "Take a backup first.", "deprecated: We moved")
	b.click("#undeprecate")
	b.holds(`!document.querySelector("#deprecated")`)

	b.open(c.server.URL + "/collections/pay")
	b.click("#required")
	b.click("#save")
	b.see(".heading", "required")
	assertContains(t, c.rae.must("list"), "[required] Issue a refund.")
}

func TestAnAgentPreviewsARecallAndMakesItOverMCP(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.publish("pay", "release", "Cut a release.", "Then ship.", "requires: [deploy]")
	agent := mcpOverHTTP(t, c.server.User("boss", skill.Admin))
	arguments := rig.Vars{"name": "pay:deploy", "reason": badReason, "preview": true}
	assertContains(t, agent.call("recall_skill", arguments), "Nothing was changed", "pay:release")
	c.rae.must("get", "pay:deploy")
	delete(arguments, "preview")
	assertContains(t, mcpOverHTTP(t, c.reader).call("recall_skill", arguments), "FORBIDDEN")
	assertContains(t, agent.call("recall_skill", arguments), "Recalled revision 1")
	assertContains(t, c.rae.exits(1, "get", "pay:deploy"), badReason)

	agent.call("deprecate_skill", rig.Vars{"name": "pay:release", "reason": "We moved", "successor": "refunds"})
	assertContains(t, c.rae.must("get", "pay:release"), "Use the skill pay:refunds instead.")
}
