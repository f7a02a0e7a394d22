package tests

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skillgraph/skillgraph/graph"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const wholeSkill = `{ id name slug description notFor body cli: instructions agent: instructions(audience: AGENT) toolWhitelist
	toolCommands { tool command } schemas { name definition } files { path } userFacing userOnly slash archived
	provenance { origin layer author revision updatedAt digest } }`

func expect(t *testing.T, reply rig.Reply, pathsAndValues ...string) {
	t.Helper()
	for i := 0; i < len(pathsAndValues); i += 2 {
		if got := reply.At(pathsAndValues[i]); got != pathsAndValues[i+1] {
			t.Errorf("%s is %.300q, not %q, in %d %.600s", pathsAndValues[i], got, pathsAndValues[i+1], reply.Status,
				reply.Body)
		}
	}
}

func expectCode(t *testing.T, reply rig.Reply, code string) {
	t.Helper()
	expect(t, reply, "errors.0.extensions.code", code)
}

// importFile adds a skill with one bundled file.
func importFile(c rig.Caller, name, layer, path, data string) {
	c.T.Helper()
	c.Must(`mutation($skills: [ImportSkillInput!]!, $layer: Layer!) { importSkills(skills: $skills, layer: $layer) { version } }`,
		rig.Vars{
			"layer": layer, "skills": []any{rig.Vars{
				"name": name, "description": "Has a file.", "body": "Read it.",
				"files": []any{rig.Vars{"path": path, "data": base64.StdEncoding.EncodeToString([]byte(data))}},
			}},
		})
}

func TestGetAndMatchDeliverTheSameSkillWithItsCommands(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	const body = "To reconcile the zebra ledger, use search_nodes.\n\n<!-- rule: deleting -->\n"
	id := s.Create("Zebra Ledger", "Reconcile the zebra ledger.", body, "toolWhitelist",
		[]string{"create_relationship", "unknown"}, "appliesTo", []string{"spec"})
	reply := s.Must(`query($id: ID) {
		byName: skill(name: "Zebra Ledger") `+wholeSkill+` byID: skill(id: $id) `+wholeSkill+
		` bySlug: skill(slug: "zebra-ledger") `+wholeSkill+`
		skillMatch(task: "reconcile the zebra ledger") { skill `+wholeSkill+` } }`, rig.Vars{"id": id})

	got := reply.At("data.byName")
	expect(t, reply, "data.byID", got, "data.bySlug", got, "data.skillMatch.0.skill", got,
		"data.byName.body", body, "data.byName.schemas.0.name", "spec", "data.byName.provenance.origin", "USER",
		"data.byName.provenance.author", "local",
		"data.byName.toolCommands",
		`[{"command":"nodespace relationship create","tool":"create_relationship"},{"command":"nodespace query","tool":"search_nodes"}]`)
	if !strings.Contains(reply.At("data.byName.cli"), "skillgraph delete") ||
		!strings.Contains(reply.At("data.byName.agent"), "delete_skill") {
		t.Errorf("the rule was not rendered for each audience: %s", got)
	}
}

func TestErrorsCarryACodeAndSayWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	id := s.Create("one", "The first.", "")
	for _, c := range []struct{ query, code, message string }{
		{`{ skill(name: "writing a spec") { id } }`, "NOT_FOUND", `"writing a spec"; did you mean "Writing a Spec"?`},
		{`{ skill { id } }`, "INVALID", "exactly one"},
		{`{ skill(name: "one", slug: "one") { id } }`, "INVALID", "exactly one"},
		{`{ skills(first: 1001) { version } }`, "TOO_LARGE", "1000"},
		{`{ skills(first: -1) { version } }`, "INVALID", "negative"},
		{`{ skills(first: 99999999999999999999) { version } }`, "INVALID", ""},
		{`{ skills(after: "!") { version } }`, "INVALID", "cursor"},
		{`{ skillMatch(task: "x", first: 51) { confidence } }`, "TOO_LARGE", "50"},
		{`{ skillMatch(task: "x", minConfidence: 2) { confidence } }`, "INVALID", "between 0 and 1"},
		{`{ nothing }`, "INVALID", "nothing"},
		{`{ skills {`, "INVALID", "Expected"},
		{`{ tool(name: "nope") { name } }`, "NOT_FOUND", `"nope"`},
		{`{ ... @defer { skills { version } } }`, "INVALID", "@defer"},
		{
			`mutation { createSkill(input: {name: "ONE!", description: "d", body: ""}) { version } }`, "CONFLICT",
			`"ONE!" clashes with the skill "one"`,
		},
		{
			`mutation { createSkill(input: {name: "nul", description: "d", body: "\u0000"}) { version } }`, "INVALID",
			"NUL",
		},
		{`mutation { createToken(user: "a", role: ADMIN, expiresAt: "soon") { secret } }`, "INVALID", "RFC3339"},
		{
			fmt.Sprintf(`mutation { updateSkill(id: %q, input: {body: "b"}, expectedRevision: 7) { version } }`, id),
			"CONFLICT", "revision 1",
		},
		{
			fmt.Sprintf(`mutation { updateSkill(id: %q, input: {body: null}) { version } }`, id), "INVALID",
			"cannot be null",
		},
	} {
		if reply := s.Ask(c.query, nil); reply.Code() != c.code ||
			!strings.Contains(reply.At("errors.0.message"), c.message) {
			t.Errorf("%s\nanswered %s\nwant %s with %q", c.query, reply.Body, c.code, c.message)
		}
	}
}

func TestAnUpdateKeepsAbsentFieldsAndClearsNullOnes(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	id := s.Create("one", "The first.", "Body.", "notFor", "others", "slash", "uno", "toolWhitelist",
		[]string{"get_skill"})
	expect(t, s.Must(
		`mutation($id: ID!) { updateSkill(id: $id, input: {notFor: null, toolWhitelist: null, userOnly: true}) { skill `+wholeSkill+` } }`,
		rig.Vars{"id": id},
	),
		"data.updateSkill.skill.notFor", "", "data.updateSkill.skill.toolWhitelist", "[]",
		"data.updateSkill.skill.slash", "uno",
		"data.updateSkill.skill.body", "Body.", "data.updateSkill.skill.userFacing", "true",
		"data.updateSkill.skill.provenance.revision", "2")

	const put = `mutation($in: ToolNativeInput!) { putToolNative(input: $in) { handler cliCommand description parameterSchema } }`
	s.Must(put, rig.Vars{
		"in": rig.Vars{
			"name": "t", "description": "Does.", "cliCommand": "run t", "parameterSchema": rig.Vars{"type": "object"},
		},
	})
	expect(t, s.Must(put, rig.Vars{"in": rig.Vars{"name": "t", "cliCommand": nil}}),
		"data.putToolNative",
		`{"cliCommand":null,"description":"Does.","handler":"t","parameterSchema":{"type":"object"}}`)
	expect(t, s.Must(`mutation { archiveTool(name: "t") { archived ... on ToolNative { handler } } }`, nil),
		"data.archiveTool", `{"archived":true,"handler":"t"}`)
}

func TestABundledFileIsServedButNeverAsAPage(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	const page = "<script>alert(1)</script>"
	importFile(s.Caller, "Has File", "COMMONS", "docs/a page.html", page)
	reply := s.Get("/files/has-file/docs/a%20page.html")
	if reply.Body != page || reply.Header.Get("Content-Type") != "application/octet-stream" ||
		reply.Header.Get("X-Content-Type-Options") != "nosniff" ||
		!strings.HasPrefix(reply.Header.Get("Content-Disposition"), "attachment") ||
		!strings.Contains(reply.Header.Get("Content-Security-Policy"), "sandbox") {
		t.Errorf("got %+v", reply)
	}
	expectCode(t, s.Get("/files/has-file/missing"), "NOT_FOUND")
	expect(t, s.Must(
		`mutation { importSkills(skills: [{name: "x", description: "d", body: "", files: [{path: "../up", data: ""}]}]) { results { outcome code } } }`,
		nil,
	),
		"data.importSkills.results.0", `{"code":"INVALID","outcome":"REFUSED"}`)
}

func TestTheChatMenuIsServedAsJSON(t *testing.T) {
	t.Parallel()
	expect(t, rig.Start(t, server.Config{}).Get("/api/chat/commands"), "commands.1.name", "research", "commands.1.kind",
		"SKILL", "commands.1.usage", "/research [input]")
}

func TestEveryFieldOfTheSchemaIsDescribed(t *testing.T) {
	t.Parallel()
	for _, definition := range graph.NewExecutor(nil).Schema().Types {
		for _, field := range definition.Fields {
			if definition.Kind != ast.InputObject && !definition.BuiltIn && field.Description == "" &&
				!strings.HasPrefix(field.Name, "__") {
				t.Errorf("%s.%s has no description", definition.Name, field.Name)
			}
		}
	}
}
