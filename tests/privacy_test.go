package tests

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// surfaces returns all that a caller can learn, everywhere, of a skill named quokka-plan with an id.
func surfaces(c rig.Caller, id string) map[string]string {
	seen := map[string]string{}
	for _, field := range []string{
		`skills(includeUserOnly: true) { version contentDigest mark totalCount nodes { name } }`, `skillsChangedSince(mark: "0-0") { added changed removed }`,
		`skill(name: "quokka-plan") { body }`, `skill(id: "` + id + `") { body }`, `skill(name: "quokka-plam") { body }`, `findSkill(ref: "Quokka Plan") { body }`,
		`skillMatch(task: "plan the quokka release", minConfidence: 0) { confidence skill { name } explanation { score } }`,
		`skillFile(skill: "quokka-plan", path: "plan.txt") { data }`, `skillHistory(skill: "quokka-plan") { name }`,
		`skillHistory(skill: "` + id + `") { name }`, `skillDiff(skill: "quokka-plan")`, `changes(first: 3) { name actor }`,
		`skill(id: "` + id + `", revision: 1) { body }`, `findSkill(ref: "quokka-plan", revision: 1) { body }`,
		`skillFile(skill: "` + id + `", path: "plan.txt", revision: 1) { data }`,
		`skill(name: "hub") { references { name skill { name } } }`, `skill(name: "hub") { referencedBy { name } }`,
		`tool(name: "get_node") { skills { totalCount nodes { name } } }`, `rule(id: "saving") { skills { totalCount } }`, `schema(name: "spec") { skills { totalCount } }`,
		`skillFiles(skill: "quokka-plan") { data }`, `skillFiles(skill: "` + id + `", revision: 1) { data }`, `skill(name: "needy") { requirements { name } }`,
		`slashCommands { name }`, `turn(message: "/quokka-plan") { message }`, `turn(message: "the quokka plan has a file") { learnedSkills }`,
	} {
		seen[field] = c.Ask("{"+field+"}", nil).Body
	}
	for _, path := range []string{
		"/", "/?q=quokka", "/skills/quokka-plan", "/skills/quokka-plan/history", "/skills/" + id + "/edit", "/tools", "/skills/hub", "/skills/" + id + "?revision=1",
		"/skills/" + id + "/purge", "/files/" + id + "/plan.txt?revision=1", "/api/chat/commands", "/files/quokka-plan/plan.txt",
		"/.well-known/skills/index.json", "/.well-known/skills/quokka-plan/plan.txt", "/.well-known/agent-skills/index.json", "/.well-known/agent-skills/quokka-plan.zip",
	} {
		seen[path] = c.Get(path).Body
	}
	for _, call := range []string{
		`"prompts/list"`, `"prompts/get", "params": {"name": "quokka-plan"}`, `"tools/call", "params": {"name": "list_skills", "arguments": {}}`,
		`"tools/call", "params": {"name": "get_skill", "arguments": {"name": "quokka-plan"}}`,
		`"tools/call", "params": {"name": "get_skill", "arguments": {"name": "quokka-plan", "revision": 1}}`,
		`"tools/call", "params": {"name": "get_skill_graph", "arguments": {"name": "hub"}}`,
		`"tools/call", "params": {"name": "search_skills", "arguments": {"task": "the quokka plan has a file"}}`,
	} {
		body := c.Send("POST", "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": `+call+`}`, "Accept", "application/json, text/event-stream").Body
		seen[call] = regexp.MustCompile(`SKILL \w+`).ReplaceAllString(body, "") // without the envelope's random tag
	}
	seen["metrics"] = fmt.Sprint(c.Metric("skillgraph_skills"))
	return seen
}

func TestAPrivateSkillLeavesNoTraceUntilItIsPromoted(t *testing.T) {
	s := rig.Start(t, server.Config{})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Admin)
	const unknownID = "sk_0000000000000000"
	bob.Create("hub", "Links.", "See the `quokka-plan` skill.")
	bob.Create("needy", "Needs.", "Read ../quokka-plan/plan.md.")
	before, socket := surfaces(bob, unknownID), bob.Subscribe(rig.Modern, rig.Changes)
	socket.Next()

	importFile(ann, "quokka-plan", "PRIVATE", "plan.txt", "secret")
	id := ann.Must(`{ skill(name: "quokka-plan") { id } }`, nil).At("data.skill.id")
	ann.Must(`mutation($id: ID!) { updateSkill(id: $id, input: {
		userFacing: true, toolWhitelist: ["quokka_tool", "get_node"], appliesTo: ["spec"], body: "../hub/SKILL.md\n<!-- rule: saving -->"
	}) { version } }`, rig.Vars{"id": id})
	if index := ann.Get("/.well-known/skills/index.json").Body; strings.Contains(index, "quokka") {
		t.Errorf("the discovery index is not of the commons alone: %s", index)
	}
	if storage := bob.Must(`{ storage { users { user skills } } }`, nil).At("data.storage.users"); storage != `[{"skills":1,"user":"ann"}]` {
		t.Errorf("an admin sees the storage %s", storage)
	}
	surfaces(ann, id) // so that any cache holds her answers
	for surface, answer := range surfaces(bob, id) {
		if surface = strings.ReplaceAll(surface, id, unknownID); strings.ReplaceAll(answer, id, unknownID) != before[surface] {
			t.Errorf("%s differs:\n%.400s\nbefore:\n%.400s", surface, answer, before[surface])
		}
	}
	for _, write := range []string{"archiveSkill(id: $id)", "deleteSkill(id: $id)", "promoteSkill(id: $id)", "purgeSkill(id: $id)", "restoreSkill(id: $id, revision: 1)", `updateSkill(id: $id, input: {})`} {
		expectCode(t, bob.Ask("mutation($id: ID!) { "+write+" { version } }", rig.Vars{"id": id}), "NOT_FOUND")
	}

	shared := ann.Must(`mutation($id: ID!) { promoteSkill(id: $id) { skill { id } } }`, rig.Vars{"id": id}).At("data.promoteSkill.skill.id")
	expect(t, socket.Next(), event+".added", `["quokka-plan"]`)
	for surface, answer := range surfaces(bob, shared) {
		if surface = strings.ReplaceAll(surface, shared, unknownID); strings.ReplaceAll(answer, shared, unknownID) == before[surface] {
			t.Errorf("%s does not show the promoted skill, so it proved nothing: %.400s", surface, answer)
		}
	}
}
