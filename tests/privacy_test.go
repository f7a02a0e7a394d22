package tests

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// surfaces returns all that a caller can learn, everywhere, of a skill named quokka-plan with an id.
func surfaces(c rig.Caller, id string) map[string]string {
	seen := map[string]string{}
	for _, field := range []string{
		`skills(includeUserOnly: true) { version contentDigest mark totalCount nodes { name } }`,
		`skillsChangedSince(mark: "0-0") { added changed removed }`,
		`skill(name: "quokka-plan") { body }`, `skill(id: "` + id + `") { body }`,
		`skill(name: "quokka-plam") { body }`, `findSkill(ref: "Quokka Plan") { body }`,
		`skillMatch(task: "plan the quokka release", minConfidence: 0) { confidence skill { name } explanation { score } }`,
		`skillFile(skill: "quokka-plan", path: "plan.txt") { data }`, `skillHistory(skill: "quokka-plan") { name }`,
		`skillHistory(skill: "` + id + `") { name }`, `skillDiff(skill: "quokka-plan")`,
		`skillUpstreamDiff(skill: "quokka-plan")`,
		`changes(first: 3) { name actor }`, `recalls { qualifiedName reason }`, `recallsVersion`,
		`skillImpact(skill: "` + id + `") { skillName }`, `skillAudit(skill: "` + id + `") { skillName }`,
		`skillImpact(skill: "hub") { requiredBy { name } mentionedBy { name } }`,
		`usage(skill: "quokka-plan") { total { fetched } }`,
		`skill(id: "` + id + `", revision: 1) { body }`, `findSkill(ref: "quokka-plan", revision: 1) { body }`,
		`skillFile(skill: "` + id + `", path: "plan.txt", revision: 1) { data }`,
		`skill(name: "hub") { references { name skill { name } } }`, `skill(name: "hub") { referencedBy { name } }`,
		`tool(name: "get_node") { skills { totalCount nodes { name } } }`,
		`rule(id: "saving") { skills { totalCount } }`, `schema(name: "spec") { skills { totalCount } }`,
		`skillFiles(skill: "quokka-plan") { data }`, `skillFiles(skill: "` + id + `", revision: 1) { data }`,
		`skill(name: "needy") { requirements { name } }`,
		`bundledFiles(of: [{skill: "` + id + `", revision: 1, paths: ["a"]}]) { data }`,
		`slashCommands { name }`, `turn(message: "/quokka-plan") { message }`,
		`turn(message: "the quokka plan has a file") { learnedSkills }`,
	} {
		seen[field] = c.Ask("{"+field+"}", nil).Body
	}
	for _, path := range []string{
		"/", "/?q=quokka", "/skills/quokka-plan", "/skills/quokka-plan/history", "/skills/" + id + "/edit", "/tools",
		"/skills/hub", "/skills/" + id + "?revision=1",
		"/skills/" + id + "/recall", "/skills/" + id + "/files", "/skills/" + id + "/image/plan.txt",
		"/skills/" + id + "/archive", "/skills/" + id + "/promote", "/teach?task=quokka+plan", "/todo", "/upload",
		"/skills/" + id + "/purge", "/files/" + id + "/plan.txt?revision=1", "/api/chat/commands",
		"/files/quokka-plan/plan.txt",
		"/.well-known/skills/index.json", "/.well-known/skills/quokka-plan/plan.txt",
		"/.well-known/agent-skills/index.json", "/.well-known/agent-skills/quokka-plan.zip",
	} {
		seen[path] = c.Get(path).Body
	}
	for _, call := range []string{
		`"prompts/list"`, `"prompts/get", "params": {"name": "quokka-plan"}`,
		`"tools/call", "params": {"name": "list_skills", "arguments": {}}`,
		`"tools/call", "params": {"name": "get_skill", "arguments": {"name": "quokka-plan"}}`,
		`"tools/call", "params": {"name": "get_skill", "arguments": {"name": "quokka-plan", "revision": 1}}`,
		`"tools/call", "params": {"name": "get_skill_graph", "arguments": {"name": "hub"}}`,
		`"tools/call", "params": {"name": "search_skills", "arguments": {"task": "the quokka plan has a file"}}`,
	} {
		body := c.Send("POST", "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": `+call+`}`, "Accept",
			"application/json, text/event-stream").Body
		seen[call] = regexp.MustCompile(`SKILL \w+`).ReplaceAllString(body, "") // without the envelope's random tag
	}
	seen["metrics"] = fmt.Sprint(c.Metric("skillgraph_skills"))
	return seen
}

func TestAPrivateSkillLeavesNoTraceUntilItIsPromoted(t *testing.T) {
	t.Parallel()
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
		userFacing: true, toolWhitelist: ["quokka_tool", "get_node"], appliesTo: ["spec"],
		body: "../hub/SKILL.md\n<!-- rule: saving -->"
	}) { version } }`, rig.Vars{"id": id})
	kept := ann.Must(`query($id: ID!) { skill(id: $id) { body } }`, rig.Vars{"id": id}).At("data.skill.body")
	ann.SetBody(id, "A slip.")
	ann.SetBody(id, kept)
	recallAs(ann, id, ", revision: 3")
	expectCode(t, closeReports(bob, fileReport(ann, id, "It fails.").At("data.r.id")), "NOT_FOUND")
	expectCode(t, fileReport(bob, id, "It fails."), "NOT_FOUND")
	installSame(t, [2]int{len(openReports(ann)), len(openReports(bob))}, [2]int{1, 0})
	if index := ann.Get("/.well-known/skills/index.json").Body; strings.Contains(index, "quokka") {
		t.Errorf("the discovery index is not of the commons alone: %s", index)
	}
	if storage := bob.Must(`{ storage { users { user skills } } }`,
		nil).At("data.storage.users"); storage != `[{"skills":1,"user":"ann"}]` {
		t.Errorf("an admin sees the storage %s", storage)
	}
	surfaces(ann, id) // so that any cache holds her answers
	for surface, answer := range surfaces(bob, id) {
		if surface = strings.ReplaceAll(surface, id, unknownID); strings.ReplaceAll(answer, id,
			unknownID) != before[surface] {
			t.Errorf("%s differs:\n%.400s\nbefore:\n%.400s", surface, answer, before[surface])
		}
	}
	for _, write := range []string{
		"archiveSkill(id: $id)", "deleteSkill(id: $id)", "promoteSkill(id: $id)", "purgeSkill(id: $id)",
		"restoreSkill(id: $id, revision: 1)", `updateSkill(id: $id, input: {})`,
		`recallSkill(id: $id, reason: "r")`, `liftRecall(id: $id)`, `deprecateSkill(id: $id, reason: "r")`,
	} {
		expectCode(t, bob.Ask("mutation($id: ID!) { "+write+" { version } }", rig.Vars{"id": id}), "NOT_FOUND")
	}

	shared := ann.Must(`mutation($id: ID!) { promoteSkill(id: $id) { skill { id } } }`,
		rig.Vars{"id": id}).At("data.promoteSkill.skill.id")
	expect(t, socket.Next(), event+".added", `["quokka-plan"]`)
	recallAs(ann, ann.Create("faulty", "Shared.", ""), "")
	for surface, answer := range surfaces(bob, shared) {
		if surface = strings.ReplaceAll(surface, shared, unknownID); strings.ReplaceAll(answer, shared,
			unknownID) == before[surface] {
			t.Errorf("%s does not show the promoted skill, so it proved nothing: %.400s", surface, answer)
		}
	}
}

// collectionSurfaces returns all that a caller can learn of a collection named vault, beyond what surfaces has.
func collectionSurfaces(c rig.Caller, id string) map[string]string {
	seen, scope := map[string]string{}, `scope: {collections: ["vault"]}`
	for _, field := range []string{
		`collections { name members { user } }`, `collection(name: "vault") { name }`,
		`collection(name: "valt") { name }`, `skills(` + scope + `) { totalCount }`,
		`skills(scope: {skills: ["vault:quokka-plan"]}) { totalCount }`,
		`skills(scope: {pins: [{skill: "` + id + `", revision: 1}]}) { totalCount }`,
		`skills(scope: {exclude: ["quokka-plan"]}) { totalCount }`, `skills(scope: {skills: ["needy"]}) { totalCount }`,
		`findSkill(ref: "vault:quokka-plan") { body }`, `findSkill(ref: "vault:quokka-plan", revision: 1) { body }`,
		`findSkill(ref: "quokka-plan") { body }`,
		`findSkill(ref: "quokka-plam") { body }`, `findSkill(ref: "vault:old", archived: true) { body }`,
		`skill(id: "` + id + `", revision: 1) { body }`,
		`skillHistory(skill: "vault:quokka-plan") { name }`, `skillDiff(skill: "` + id + `")`,
		`skillUpstreamDiff(skill: "` + id + `")`, `checkpoints(collection: "vault") { url }`, `checkpoints { url }`,
		`skillFiles(skill: "vault:quokka-plan") { file { path } }`,
		`turn(message: "/vault:quokka-plan") { message }`, `skill(name: "needy") { requirements { name } }`,
		`skill(name: "needy") { references { skill { name } } }`,
		`skill(name: "needy") { referencedBy { name } }`, `tool(name: "get_node") { skills { totalCount } }`,
		`rule(id: "saving") { skills { totalCount } }`,
	} {
		seen[field] = c.Ask("{"+field+"}", nil).Body
	}
	for _, path := range []string{
		"/", "/?collection=vault", "/collections", "/collections/vault", "/skills/" + id, "/skills/needy",
		"/skills/vault:quokka-plan/history", "/skills/vault:quokka-plan/upstream", "/tools",
		"/?q=quokka+plan", "/teach?task=quokka+plan", "/todo", "/upload?collection=vault", "/skills/" + id + "/files",
		"/skills/" + id + "/move",
		"/files/vault:quokka-plan/SKILL.txt", "/api/chat/commands?collections=vault",
		"/collections/vault/.well-known/skills/index.json",
	} {
		seen[path] = c.Get(path).Body
	}
	for _, call := range []string{
		`"list_skills", "arguments": {"collection": "vault"}`, `"search_skills", "arguments": {"task": "zanzibar"}`,
		`"get_skill_graph", "arguments": {"name": "needy"}`,
		`"list_skills", "_meta": {"skillgraph/scope": {"collections": ["vault"]}}`,
	} {
		seen[call] = c.Send("POST", "/mcp",
			`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": `+call+
				`}}`, "Accept", "application/json, text/event-stream").Body
	}
	return seen
}

func TestAMembersOnlyCollectionLeavesNoTraceForAnyoneElse(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Editor)
	const unknownID = "sk_0000000000000000"
	bob.Create("hub", "Links.", "See the `quokka-plan` skill.")
	needy := bob.Create("needy", "Needs.", "Text.")
	bob.Must(
		`mutation($id: ID!) { editSkill(id: $id, markdown: "---\nname: needy\ndescription: Needs.\nrequires: [vault:quokka-plan]\n---\nText.") { version } }`,
		rig.Vars{"id": needy},
	)
	everything := func(id string) map[string]string {
		all := map[string]string{}
		for _, part := range []map[string]string{surfaces(bob, id), collectionSurfaces(bob, id)} {
			for surface, answer := range part {
				all[strings.ReplaceAll(surface, id, unknownID)] = strings.ReplaceAll(answer, id, unknownID)
			}
		}
		return all
	}
	writes := func(id string) (answers []string) {
		for _, write := range []string{
			`archiveSkill(id: "` + id + `") { version }`, `recallSkill(id: "` + id + `", reason: "r") { version }`,
			`liftRecall(id: "` + id + `") { version }`, `deprecateSkill(id: "` + id + `", reason: "r") { version }`,
			`moveSkill(id: "` + id + `", collection: "commons") { version }`,
			`moveSkill(id: "` + needy + `", collection: "vault") { version }`,
			`addMember(collection: "vault", user: "bob") { name }`, `deleteCollection(name: "vault") { name }`,
			`importSkills(skills: [], collection: "vault") { version }`,
		} {
			answers = append(answers, strings.ReplaceAll(bob.Ask("mutation { "+write+" }", nil).Body, id, unknownID))
		}
		return answers
	}
	before, refusals := everything(unknownID), writes(unknownID)

	ann.Must(`mutation { createCollection(name: "vault", input: {visibility: MEMBERS}) { name } }`, nil)
	id := ann.Create("quokka-plan", "Plan the quokka release.", "../needy/SKILL.md\n<!-- rule: saving -->",
		"collection", "vault", "userFacing", true, "toolWhitelist", []string{"get_node"})
	ann.SetBody(id, "See ../needy/SKILL.md\n<!-- rule: saving -->")
	ann.Must(`mutation($id: ID!) { archiveSkill(id: $id) { version } }`, rig.Vars{
		"id": ann.Create("old", "Old.", "", "collection", "vault"),
	})
	recallAs(ann, ann.Create("faulty", "Faulty.", "", "collection", "vault"), "")
	ann.Must(`mutation { importSkills(skills: [], collection: "vault", checkpoints: [{url: "vault-source", exclude: ["a"]}]) { version } }`,
		nil)
	collectionSurfaces(ann, id) // so that any cache holds her answers
	for surface, answer := range everything(id) {
		if answer != before[surface] {
			t.Errorf("%s differs:\n%.400s\nbefore:\n%.400s", surface, answer, before[surface])
		}
	}
	installSame(t, writes(id), refusals)

	ann.Must(`mutation { addMember(collection: "vault", user: "bob") { name } }`, nil)
	for surface, answer := range collectionSurfaces(bob, id) {
		if surface = strings.ReplaceAll(surface, id, unknownID); strings.ReplaceAll(answer, id,
			unknownID) == before[surface] {
			t.Errorf("%s does not show the collection to a member, so it proved nothing: %.400s", surface, answer)
		}
	}
	socket := bob.Subscribe(rig.Modern, `subscription { skillsChanged(scope: {collections: ["vault"]}) { version } }`)
	socket.Next()
	ann.Must(`mutation { removeMember(collection: "vault", user: "bob") { name } }`, nil)
	expect(t, socket.Next(), "payload.0.extensions.code", "NOT_FOUND")
	ann.Must(`mutation { deleteCollection(name: "vault", force: true) { name } }`, nil)
	bob.Must(`mutation { createCollection(name: "vault") { name } }`, nil)
	expectCode(t, bob.Ask(`{ skillHistory(skill: "vault:quokka-plan") { name } }`, nil), "NOT_FOUND")
	expectCode(t, bob.Ask(`query($id: ID) { skill(id: $id, revision: 1) { body } }`, rig.Vars{"id": id}), "NOT_FOUND")
}
