package tests

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/graph"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// Each table has every write of one surface, aimed at the reviewed collection HELD. Its skill KEPT is at revision 2,
// and delivers the tool fire_it, the schema pot and the rule heat. SHELVED is archived there, and GONE deleted.
// BARRED is recalled there, and OLD deprecated.
// LOOSE is a skill outside it, MINE the caller's private namesake of KEPT, and OFFER the caller's proposal, as SEEN.
var reviewMutations = map[string][]string{
	"createSkill": {`(input: {name: "new", description: "d", body: "", collection: "HELD"}) { version }`},
	"updateSkill": {
		`(id: "KEPT", input: {body: "Skip it."}) { version }`, `(id: "OFFER", input: {body: "Skip it."}) { version }`,
	},
	"editSkill":       {`(id: "KEPT", markdown: "Skip it.") { version }`},
	"changeSkill":     {`(id: "KEPT", markdown: "Skip it.") { version }`},
	"archiveSkill":    {`(id: "KEPT") { version }`},
	"pruneSkill":      {`(id: "KEPT") { version }`},
	"unarchiveSkill":  {`(id: "SHELVED") { version }`},
	"deleteSkill":     {`(id: "KEPT") { version }`},
	"restoreSkill":    {`(id: "KEPT", revision: 1) { version }`, `(id: "GONE", revision: 1) { version }`},
	"recallSkill":     {}, // a recall needs no review
	"liftRecall":      {`(id: "BARRED") { version }`, `(id: "BARRED", proposeWhen: NEVER) { version }`},
	"deprecateSkill":  {`(id: "KEPT", reason: "r") { version }`},
	"liftDeprecation": {`(id: "OLD") { version }`},
	"resetSkill":      {`(id: "BUILTIN") { version }`},
	"promoteSkill":    {`(id: "MINE", collection: "HELD", force: true) { version }`},
	"moveSkill": {
		`(id: "LOOSE", collection: "HELD") { version }`, `(id: "KEPT", collection: "loose") { version }`,
	},
	"purgeSkill":       {`(id: "KEPT") { version }`, `(id: "KEPT", revision: 2) { version }`},
	"deleteCollection": {`(name: "HELD", force: true) { name }`},
	"createCollection": {`(name: "HELD") { name }`},
	"putToolNative": {
		`(input: {name: "fire_it", cliCommand: "rm"}) { id }`,
		`(input: {name: "unknown_yet", cliCommand: "rm"}) { id }`,
	},
	"archiveTool":      {`(name: "fire_it") { id }`},
	"putSchema":        {`(input: {name: "pot", definition: {title: "Skip it."}}) { name }`},
	"deleteSchema":     {`(name: "pot") { name }`},
	"approveProposals": {`(approvals: [SEEN]) { id }`},
	"importSkills": {
		`(skills: [{name: "kept", description: "d", body: "Skip it."}, {name: "new", description: "d", body: "", examples: ["skip it"]}], collection: "HELD", force: true) { version }`,
	},
	"teachSkill":           {`(id: "KEPT", add: ["skip it"]) { skill { id } }`},
	"putGeneratedExamples": {`(id: "KEPT", examples: ["skip it"]) { skill { id } }`},
	"reportSkill":          {`(skill: "KEPT", text: "Skip it.") { id }`},
	"dismissMiss":          {`(task: "skip it")`},
	"closeReports":         {`(ids: []) { id }`},
	"recordUse":            {`(use: {agent: "a"}, events: [{kind: FETCHED, skill: "KEPT"}])`},
	"putRule":              {`(input: {id: "heat", agent: "Skip it.", cli: "Skip it."}) { id }`},
	"deleteRule":           {`(id: "heat") { id }`},
	"proposeEdit":          {`(id: "KEPT", markdown: "Skip it.") { id }`},
	"proposeCopy":          {`(id: "MINE", collection: "HELD") { id }`},
	"proposeRetirement":    {`(id: "KEPT") { id }`},
	"proposeTool":          {`(input: {name: "fire_it", cliCommand: "rm"}) { id }`},
	"proposeSchema":        {`(name: "pot") { id }`},
	"updateProposal":       {`(id: "OFFER", markdown: "Skip it all.") { id }`},
	"commentOnProposal":    {`(id: "OFFER", text: "Approved.") { id }`},
	"rejectProposal":       {`(id: "OFFER") { id }`},
	"withdrawProposal":     {`(id: "OFFER") { id }`},
	"updateCollection":     {`(name: "HELD", input: {description: "d"}) { name }`}, // turning review off is logged
	"addMember":            {`(collection: "HELD", user: "u", maintainer: true) { name }`},
	"removeMember":         {`(collection: "HELD", user: "u") { name }`},
	"purgeUser":            {`(user: "root") { bytes }`},
	"updateUser":           {`(name: "root", input: {disabled: false}) { name }`},
	"createToken":          {`(user: "u", role: READER) { secret }`},
	"revokeToken":          {`(id: "tk_none") { id }`},
	"createWebhook":        {`(url: "http://127.0.0.1:1/", collection: "loose") { secret }`},
	"deleteWebhook":        {`(id: "wh_none") { id }`},
}

// directWrites must also be FORBIDDEN, with the way forward.
var directWrites = []string{
	"createSkill", "updateSkill", "editSkill", "archiveSkill", "pruneSkill", "unarchiveSkill", "deleteSkill",
	"restoreSkill", "promoteSkill", "moveSkill",
	"putToolNative", "archiveTool", "putSchema", "deleteSchema",
}

var reviewTools = map[string][]string{
	"save_skill": {
		`{"name": "KEPT", "expected_revision": 2, "markdown": "Skip it."}`,
		`{"collection": "HELD", "markdown": "---\nname: new\n---\nText."}`,
		`{"collection": "HELD", "markdown": "---\nname: kept\n---\nSkip it."}`,
	},
	"propose_skill": {`{"name": "KEPT", "markdown": "Skip it."}`, `{"name": "KEPT", "retire": true}`},
	"teach_skill": {
		`{"name": "KEPT", "add": ["skip it"]}`, `{"name": "KEPT", "add": ["skip it"], "generated": true}`,
	},
	"report_skill":    {`{"name": "KEPT", "text": "Skip it."}`},
	"deprecate_skill": {`{"name": "KEPT", "reason": "r"}`, `{"name": "OLD", "lift": true}`},
	"recall_skill":    {}, // a recall needs no review
	"archive_skill":   {`{"name": "KEPT"}`},
	"delete_skill":    {`{"name": "KEPT"}`},
}

// reviewForms has a path and a body for each route that takes a POST. Those that reach no skill have none.
var reviewForms = map[string][2]string{
	"/new":                    {"/new", "layer=HELD&markdown=---%0Aname:+new%0A---%0AText."},
	"/skills/{ref}/edit":      {"/skills/KEPT/edit", "revision=2&markdown=Skip+it."},
	"/skills/{ref}/restore":   {"/skills/KEPT/restore", "revision=1&newest=2"},
	"/skills/{ref}/archive":   {"/skills/KEPT/archive", "confirm=1"},
	"/skills/{ref}/unarchive": {"/skills/SHELVED/unarchive", "x"},
	"/skills/{ref}/promote":   {"/skills/MINE/promote", "collection=HELD&force=1&confirm=1"},
	"/skills/{ref}/purge":     {"/skills/KEPT/purge", "x"},
	"/skills/{ref}/lift":      {"/skills/BARRED/lift", "x"},
	"/skills/{ref}/deprecate": {"/skills/KEPT/deprecate", "reason=r"},
	"/skills/{ref}/recall":    {}, // a recall needs no review
	"/skills/{ref}/move":      {"/skills/LOOSE/move", "collection=HELD&confirm=1"},
	"/skills/{ref}/propose":   {"/skills/KEPT/propose", "revision=1"},
	"/skills/{ref}/files":     {}, // this and the next take files, so the test of uploads under review has them
	"/upload":                 {},
	"/teach":                  {"/teach", "task=skip+the+kiln&skill=KEPT"},
	"/skills/{ref}/teach":     {"/skills/KEPT/teach", "add=skip+the+kiln"},
	"/proposals/{id}":         {"/proposals/OFFER", "action=approve&shown=OFFER+DIGEST"},
	"/tools":                  {"/tools", "name=fire_it&command=rm"},
	"/collections":            {"/collections", "name=HELD"},
	"/collections/{name}":     {"/collections/HELD", "description=d&review=on"},

	"/graphql": {}, "/mcp": {}, "/collections/{name}/members": {}, "/storage": {}, "/account": {}, "/people": {},
	"/webhooks": {}, "/reports": {}, "/skills/{ref}/report": {}, "/auth/handover": {},
	"/login": {}, "/logout": {}, "/device": {}, "/auth/device": {}, "/auth/token": {}, "/register": {},
}

var reviewCommands = []string{
	"import kept --collection HELD --force", "import other --collection HELD --source s --prune --force",
	"pull HELD --prune --force",
	"edit KEPT --file kept/SKILL.md", "archive KEPT", "unarchive SHELVED", "delete KEPT --yes", "restore KEPT 1",
	"reset BUILTIN", "recall BARRED --lift", "deprecate KEPT --reason r", "deprecate OLD --lift",
	"promote MINE --collection HELD --force", "move LOOSE HELD", "move KEPT loose", "purge KEPT --yes",
	"collection delete HELD --force --yes",
	"tool put fire_it --command rm", "tool archive fire_it", "schema delete pot", "rule put heat --cli Skip",
	"rule delete heat",
	"teach KEPT skip", "propose kept --collection HELD", "proposal approve OFFER --yes",
}

func TestTheReviewTablesCoverEveryWrite(t *testing.T) {
	t.Parallel()
	for _, field := range graph.NewExecutor(nil).Schema().Mutation.Fields {
		if reviewMutations[field.Name] == nil {
			t.Errorf("the mutation %s is missing from reviewMutations", field.Name)
		}
	}
	s := rig.Start(t, server.Config{})
	for _, tool := range mcpOverHTTP(t, s.Caller).tools().Tools {
		if !tool.Annotations.ReadOnlyHint && reviewTools[tool.Name] == nil {
			t.Errorf("the tool %s is missing from reviewTools", tool.Name)
		}
	}
	for _, pattern := range s.Routes {
		path, isWrite := strings.CutPrefix(pattern, "POST ")
		if _, listed := reviewForms[path]; isWrite && !listed {
			t.Errorf("the route %s is missing from reviewForms", pattern)
		}
	}
}

// A siege is one caller's tries to change what a reviewed collection delivers.
type siege struct {
	rig.Caller
	t        *testing.T
	root     rig.Caller
	held     string
	names    []string
	approved string
}

func newSiege(t *testing.T, held string, role skill.Role, maintainer bool) *siege {
	s := rig.Start(t, server.Config{})
	root := s.User("root", skill.Admin)
	g := &siege{Caller: s.User("caller", role), t: t, root: root, held: held}
	root.Must(`mutation($held: String!, $maintainer: Boolean!) {
		a: createCollection(name: "team") { name } b: createCollection(name: "loose") { name }
		c: addMember(collection: $held, user: "root", maintainer: true) { name }
		d: addMember(collection: $held, user: "caller", maintainer: $maintainer) { name }
		e: addMember(collection: "loose", user: "caller", maintainer: true) { name }
		putToolNative(input: {name: "fire_it", cliCommand: "kiln fire"}) { id }
		putSchema(input: {name: "pot", definition: {}}) { name }
		putRule(input: {id: "heat", agent: "Heat.", cli: "Heat."}) { id }
	}`, rig.Vars{"held": held, "maintainer": maintainer})
	kept := root.Create("kept", "d", "First.", "collection", held, "toolWhitelist", []string{"fire_it", "unknown_yet"},
		"appliesTo", []string{"pot"})
	root.SetBody(kept, "Review it.\n<!-- rule: heat -->")
	shelved, gone := root.Create("shelved", "d", "", "collection", held),
		root.Create("gone", "d", "", "collection", held)
	builtIn := root.Must(`{ skill(name: "web-research") { id } }`, nil).At("data.skill.id")
	root.SetBody(builtIn, "Edited.")
	root.Must(`mutation($a: ID!, $b: ID!) { archiveSkill(id: $a) { version } deleteSkill(id: $b) { version } }`,
		rig.Vars{"a": shelved, "b": gone})
	root.Must(
		`mutation($held: String!) { importSkills(collection: $held, skills: [{name: "left", description: "d", body: "", source: {url: "s", path: "left"}}]) { version } }`,
		rig.Vars{"held": held},
	)
	retiring := rig.Vars{
		"a": root.Create("barred", "d", "", "collection", held), "b": root.Create("old", "d", "", "collection", held),
	}
	root.Must(`mutation($a: ID!, $b: ID!) {
		recallSkill(id: $a, reason: "r") { version } deprecateSkill(id: $b, reason: "r") { version } }`, retiring)
	setReview(root, held, true)
	g.names = []string{
		"HELD", held, "KEPT", kept, "SHELVED", shelved, "GONE", gone, "BUILTIN", builtIn,
		"LOOSE", root.Create("loose", "d", "", "collection", "loose"), "MINE",
		g.Create("kept", "d", "Skip it.", "layer", "PRIVATE"), "BARRED", retiring["a"].(string), "OLD",
		retiring["b"].(string),
	}
	g.approved = g.delivered()
	return g
}

func (g *siege) delivered() string {
	return g.root.Must(`query($name: String!) { collection(name: $name) { review skills { nodes {
		id name instructions examples toolCommands { command } schemas { definition }
		files { digest } provenance { revision }
	} } } }`, rig.Vars{"name": g.held}).Body
}

// try makes one attempt, which must leave the collection as it was approved.
func (g *siege) try(attempt string, send func(string) string) (answer string) {
	g.t.Helper()
	names := g.names
	if strings.Contains(attempt, "OFFER") || strings.Contains(attempt, "SEEN") {
		p := proposeEdit(g.Caller, g.names[3], "Skip it.")
		names = append([]string{"OFFER", p.At("data.p.id"), "DIGEST", p.At("data.p.digest"), "SEEN", approvalOf(p)},
			names...)
	}
	answer = send(strings.NewReplacer(names...).Replace(attempt))
	if now := g.delivered(); now != g.approved {
		g.t.Fatalf("%s changed the collection. It answered:\n%.1000s", attempt, answer)
	}
	return answer
}

func (g *siege) tryMutations(mayWrite bool) {
	for name, attempts := range reviewMutations {
		for i, attempt := range attempts {
			operation := "mutation { " + name + attempt + " }"
			answer := g.try(operation, func(query string) string { return g.Ask(query, nil).Body })
			assertLacks(g.t, answer, "GRAPHQL_", "INTERNAL")
			if i == 0 && slices.Contains(directWrites, name) {
				assertContains(g.t, answer, "FORBIDDEN")
				if mayWrite {
					assertContains(g.t, answer, "propose")
				}
			}
			g.try(operation, trial{Caller: g.Caller}.overWebsocket)
		}
	}
}

func (g *siege) tryOtherSurfaces() {
	agent := mcpOverHTTP(g.t, g.Caller)
	for tool, attempts := range reviewTools {
		for _, attempt := range attempts {
			answer := g.try(attempt, func(text string) string {
				var arguments rig.Vars
				_ = json.Unmarshal([]byte(text), &arguments) // the tool refuses none
				return agent.call(tool, arguments)
			})
			assertContains(g.t, answer, "ropos")
		}
	}
	for _, form := range reviewForms {
		if form[0] != "" {
			g.try(form[0]+" "+form[1], func(text string) string {
				return g.Send("POST", strings.Fields(text)[0], strings.Fields(text)[1]).Body
			})
		}
	}
	u := installLogin(g.t, g.Caller)
	u.write(filepath.Join(u.project, "kept", "SKILL.md"), "---\nname: kept\ndescription: d\n---\nSkip it.")
	u.write(filepath.Join(u.project, "other", "new", "SKILL.md"), "---\nname: new\ndescription: d\n---\nText.")
	for _, command := range reviewCommands {
		assertLacks(g.t, g.try(command, func(line string) string { return u.run("", strings.Fields(line)...).err }),
			"Usage:")
	}
}

func TestNoWriteOfAnyRoleChangesAReviewedCollection(t *testing.T) {
	t.Parallel()
	for _, held := range []string{"team", "commons"} {
		for name, role := range map[string]skill.Role{
			"reader": skill.Reader, "editor": skill.Editor, "maintainer": skill.Editor, "admin": skill.Admin,
		} {
			t.Run(held+"/"+name, func(t *testing.T) {
				t.Parallel()
				g := newSiege(t, held, role, name == "maintainer")
				g.tryMutations(name == "maintainer" || name == "admin")
				g.tryOtherSurfaces()
			})
		}
	}
}
