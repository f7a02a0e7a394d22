package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skillgraph/skillgraph/graph"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A right is the least that a caller must be.
type right int

const (
	anyone right = iota
	// anonymous is enough only under --public-read.
	anonymous
	reader
	editor
	admin
)

// In both tables, SKILL stands for the id of a new commons skill, MINE for one of the caller's own,
// and NEW for an unused name.
// OURS is a new collection that the caller maintains, and THEIRS one that they are a mere member of.
// KEPT is a skill in such a one. BARRED is a recalled commons skill, and OLD a deprecated one.
// OFFER is the id of a proposal of the caller's, SEEN the approval of another's,
// HELD a tool and schema of a reviewed skill, and GRIPE a report of a commons skill.
var fieldRights = []struct {
	needs right
	field string
}{
	{anonymous, `skill(id: "SKILL") { id }`},
	{anonymous, `findSkill(ref: "SKILL") { id }`},
	{
		anonymous, `findSkill(ref: "SKILL", revision: 1) { tools { skills { totalCount } } references { name } referencedBy { id } }`,
	},
	{anonymous, `skills { version }`},
	{anonymous, `skills(filter: {name: "x"}) { totalCount }`},
	{anonymous, `skillMatch(task: "x") { confidence }`},
	{anonymous, `skillFile(skill: "filed", path: "a.txt") { data }`},
	{anonymous, `skillFiles(skill: "filed") { data }`},
	{anonymous, `bundledFiles(of: []) { data }`},
	{anonymous, `skillHistory(skill: "SKILL") { id }`},
	{anonymous, `skillDiff(skill: "SKILL")`},
	{anonymous, `skillUpstreamDiff(skill: "filed")`},
	{anonymous, `checkpoints { url }`},
	{anonymous, `recalls { reason }`},
	{anonymous, `recallsVersion`},
	{anonymous, `tools { name }`},
	{anonymous, `tool(name: "get_skill") { name }`},
	{anonymous, `rules { id }`},
	{anonymous, `rule(id: "deleting") { id }`},
	{anonymous, `schemas { name }`},
	{anonymous, `schema(name: "spec") { name }`},
	{anonymous, `slashCommands { name }`},
	{anonymous, `turn(message: "x") { message }`},
	{anonymous, `viewer { user }`},
	{anonymous, `status { release }`},
	{anonymous, `skillsChanged { version }`},
	{anonymous, `skillsChangedSince(mark: "0-0") { added }`},
	{anonymous, `collections { name mayWrite members { user } sources { url } skills { totalCount } }`},
	{anonymous, `collection(name: "THEIRS") { name parts { subagents } }`},
	{anonymous, `skills(scope: {collections: ["THEIRS"], pins: [{skill: "SKILL", revision: 1}]}) { version }`},
	{anonymous, `suggestions(prompt: "x", use: {agent: "a"}) { confidence }`},
	{anonymous, `featuredSkills { name examples }`},
	{anonymous, `recordUse(use: {agent: "a"}, events: [{kind: FETCHED, skill: "SKILL"}])`},
	{
		reader, `usage { used { people } unused { totalCount } days { key } stalePins { project } suggestedExamples { task } }`,
	},
	{reader, `usage(skill: "SKILL") { impact { people } yetToMove { totalCount } }`},
	{reader, `skillImpact(skill: "SKILL") { requiredBy { id } projects { totalCount } }`},
	{admin, `skillAudit(skill: "SKILL") { nodes { user } }`},
	{editor, `usage { misses { count } }`},
	{editor, `teachSkill(id: "SKILL", add: ["fire pots"]) { skill { id } }`},
	{reader, `teachSkill(id: "MINE", add: ["fire pots"]) { skill { id } }`},
	{admin, `teachSkill(id: "KEPT", add: ["fire pots"]) { skill { id } }`},
	{reader, `teachSkill(id: "KEPT", add: ["fire pots"], propose: true) { skill { id } }`},
	{anonymous, `findSkill(ref: "SKILL") { generatedExamples generatedFrom needsExamples teachRoute }`},
	{editor, `putGeneratedExamples(id: "SKILL", examples: ["fire pots"]) { skill { id } }`},
	{reader, `putGeneratedExamples(id: "MINE", examples: ["fire pots"]) { skill { id } }`},
	{admin, `putGeneratedExamples(id: "KEPT", examples: ["fire pots"]) { skill { id } }`},
	{reader, `putGeneratedExamples(id: "KEPT", examples: ["fire pots"], proposeWhen: IF_NEEDED) { skill { id } }`},
	{reader, `reportSkill(skill: "KEPT", text: "step 3 fails") { id }`},
	{reader, `usage { reports { totalCount } }`},
	{editor, `closeReports(ids: ["GRIPE"]) { id }`},
	{editor, `dismissMiss(task: "MISSED")`},
	{editor, `importRoute`},
	{reader, `importRoute(layer: PRIVATE)`},
	{admin, `importRoute(collection: "THEIRS")`},
	{reader, `storage { quota }`},
	{reader, `tokens { id others }`},
	{reader, `proposals { totalCount }`},
	{reader, `proposal(id: "OFFER") { digest conflict mayDecide comments { text } review { diff } skill { body } }`},
	{reader, `proposalsChanged { id }`},
	{admin, `users { name }`},
	{admin, `leftovers(user: "ann") { id }`},
	{admin, `webhooks { id }`},
	{admin, `changes { name }`},

	{editor, `createSkill(input: {name: "NEW", description: "d", body: ""}) { version }`},
	{reader, `createSkill(input: {name: "NEW", description: "d", body: "", layer: PRIVATE}) { version }`},
	{editor, `updateSkill(id: "SKILL", input: {body: "b"}) { version }`},
	{reader, `updateSkill(id: "MINE", input: {body: "b"}) { version }`},
	{editor, `editSkill(id: "SKILL", markdown: "Text.") { version }`},
	{reader, `editSkill(id: "MINE", markdown: "Text.") { version }`},
	{editor, `changeSkill(id: "SKILL", markdown: "Text.", proposeWhen: NEVER) { version }`},
	{reader, `changeSkill(id: "SKILL", markdown: "Text.", proposeWhen: IF_NEEDED) { version }`},
	{reader, `changeSkill(id: "MINE", markdown: "Text.") { version }`},
	{admin, `changeSkill(id: "KEPT", markdown: "Text.", proposeWhen: NEVER) { version }`},
	{editor, `archiveSkill(id: "SKILL") { version }`},
	{reader, `archiveSkill(id: "MINE") { version }`},
	{editor, `unarchiveSkill(id: "SKILL") { version }`},
	{editor, `deleteSkill(id: "SKILL") { version }`},
	{reader, `deleteSkill(id: "MINE") { version }`},
	{editor, `restoreSkill(id: "SKILL", revision: 1) { version }`},
	{editor, `recallSkill(id: "SKILL", reason: "r") { version }`},
	{editor, `recallSkill(id: "SKILL", reason: "r", dryRun: true) { version }`},
	{reader, `recallSkill(id: "MINE", reason: "r") { version }`},
	{admin, `recallSkill(id: "KEPT", reason: "r") { version }`},
	{editor, `liftRecall(id: "BARRED", proposeWhen: NEVER) { version }`},
	{editor, `deprecateSkill(id: "SKILL", reason: "r", proposeWhen: NEVER) { version }`},
	{reader, `deprecateSkill(id: "KEPT", reason: "r", proposeWhen: IF_NEEDED) { version }`},
	{editor, `liftDeprecation(id: "OLD", proposeWhen: NEVER) { version }`},
	{admin, `updateCollection(name: "OURS", input: {required: true}) { name }`},
	{admin, `updateCollection(name: "OURS", input: {allowExecutables: true}) { name }`},
	{editor, `updateCollection(name: "OURS", input: {managedBy: "ci"}) { name }`},
	{admin, `updateCollection(name: "OURS", input: {managedBy: "ci", review: true}) { name }`},
	{editor, `resetSkill(id: "BUILTIN") { version }`},
	{editor, `promoteSkill(id: "MINE") { version }`},
	{admin, `purgeSkill(id: "SKILL") { version }`},
	{admin, `purgeSkill(id: "SKILL", dryRun: true) { version }`},
	{reader, `purgeSkill(id: "MINE") { version }`},
	{admin, `purgeUser(user: "someone") { bytes }`},
	{editor, `importSkills(skills: []) { version }`},
	{reader, `importSkills(skills: [], layer: PRIVATE) { version }`},
	{editor, `putToolNative(input: {name: "t"}) { id }`},
	{editor, `archiveTool(name: "get_node") { id }`},
	{editor, `putRule(input: {id: "r", agent: "a", cli: "c"}) { id }`},
	{editor, `deleteRule(id: "NEW") { id }`},
	{editor, `putSchema(input: {name: "s", definition: {}}) { name }`},
	{editor, `deleteSchema(name: "NEW") { name }`},
	{editor, `pruneSkill(id: "SKILL") { version }`},
	{editor, `createCollection(name: "NEW") { name }`},
	{editor, `updateCollection(name: "OURS", input: {description: "d"}) { name }`},
	{editor, `deleteCollection(name: "OURS") { name }`},
	{editor, `addMember(collection: "OURS", user: "u") { name }`},
	{editor, `removeMember(collection: "OURS", user: "spare") { name }`},
	{editor, `moveSkill(id: "SKILL", collection: "OURS") { version }`},
	{editor, `promoteSkill(id: "MINE", collection: "OURS") { version }`},
	{editor, `importSkills(skills: [], collection: "OURS") { version }`},
	{editor, `createSkill(input: {name: "NEW", description: "d", body: "", collection: "OURS"}) { version }`},
	{admin, `updateCollection(name: "THEIRS", input: {description: "d"}) { name }`},
	{admin, `deleteCollection(name: "THEIRS") { name }`},
	{admin, `addMember(collection: "THEIRS", user: "u") { name }`},
	{admin, `removeMember(collection: "THEIRS", user: "spare") { name }`},
	{admin, `moveSkill(id: "SKILL", collection: "THEIRS") { version }`},
	{admin, `promoteSkill(id: "MINE", collection: "THEIRS") { version }`},
	{admin, `importSkills(skills: [], collection: "THEIRS") { version }`},
	{admin, `createSkill(input: {name: "NEW", description: "d", body: "", collection: "THEIRS"}) { version }`},
	{admin, `updateSkill(id: "KEPT", input: {body: "b"}) { version }`},
	{admin, `editSkill(id: "KEPT", markdown: "Text.") { version }`},
	{admin, `archiveSkill(id: "KEPT") { version }`},
	{admin, `unarchiveSkill(id: "KEPT") { version }`},
	{admin, `pruneSkill(id: "KEPT") { version }`},
	{admin, `deleteSkill(id: "KEPT") { version }`},
	{admin, `restoreSkill(id: "KEPT", revision: 1) { version }`},
	{admin, `moveSkill(id: "KEPT", collection: "commons") { version }`},
	{admin, `updateCollection(name: "commons", input: {description: "d"}) { name }`},
	{admin, `createToken(user: "u", role: READER) { secret }`},
	{admin, `revokeToken(id: "SPARE") { id }`},
	{reader, `createToken(user: "caller", role: READER, readOnly: true) { secret }`},
	{admin, `createToken(user: "caller", role: READER) { secret }`},
	{admin, `createToken(user: "caller", role: ADMIN, readOnly: true) { secret }`},
	{admin, `updateUser(name: "spare", input: {disabled: false}) { name }`},
	{admin, `createWebhook(url: "http://127.0.0.1:1/", collection: "THEIRS") { secret }`},
	{admin, `deleteWebhook(id: "HOOK") { id }`},
	{reader, `importSkills(skills: [], collection: "THEIRS", propose: true) { version }`},
	{reader, `proposeEdit(id: "KEPT", markdown: "Text.") { id }`},
	{reader, `proposeCopy(id: "MINE") { id }`},
	{reader, `proposeRetirement(id: "SKILL") { id }`},
	{editor, `proposeTool(input: {name: "HELD", cliCommand: "other"}) { id }`},
	{editor, `proposeSchema(name: "HELD", definition: {type: "string"}) { id }`},
	{reader, `updateProposal(id: "OFFER", note: "n") { id }`},
	{reader, `commentOnProposal(id: "OFFER", text: "t") { id }`},
	{reader, `withdrawProposal(id: "OFFER") { id }`},
	{editor, `approveProposals(approvals: [SEEN]) { id }`},
	{editor, `rejectProposal(id: "OFFER") { id }`},
}

var routeRights = map[string]struct {
	needs      right
	path, body string
}{
	"GET /healthz":   {anyone, "/healthz", ""},
	"GET /readyz":    {anyone, "/readyz", ""},
	"GET /graphiql":  {anyone, "/graphiql", ""},
	"GET /graphiql/": {anyone, "/graphiql/start.js", ""},
	"GET /static/":   {anyone, "/static/console.css", ""},
	"GET /login":     {anyone, "/login", ""},
	"POST /login":    {anyone, "/login", "token=SECRET"},
	"POST /logout":   {anyone, "/logout", "x"},

	// This refuses everyone alike. The tests of MCP try it.
	"POST /register": {},

	// These need a provider. The tests of single sign-on try them.
	"GET /auth/login": {}, "GET /auth/callback": {}, "POST /auth/device": {}, "POST /auth/token": {},
	"POST /device": {},

	// The tests of `open` try these.
	"POST /auth/handover": {}, "GET /auth/handover": {},

	"GET /graphql":                 {anonymous, queryPath(versionQuery), ""},
	"POST /graphql":                {anonymous, "/graphql", rig.Request(versionQuery, nil)},
	"POST /mcp":                    {anonymous, "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`},
	"GET /metrics":                 {anonymous, "/metrics", ""},
	"GET /api/chat/commands":       {anonymous, "/api/chat/commands", ""},
	"GET /files/{skill}/{path...}": {anonymous, "/files/filed/a.txt", ""},

	"GET /.well-known/agent-skills/index.json":       {anonymous, "/.well-known/agent-skills/index.json", ""},
	"GET /.well-known/agent-skills/{archive}":        {anonymous, "/.well-known/agent-skills/filed.zip", ""},
	"GET /.well-known/agent-skills/{name}/{path...}": {anonymous, "/.well-known/agent-skills/filed/SKILL.md", ""},
	"GET /.well-known/skills/index.json":             {anonymous, "/.well-known/skills/index.json", ""},
	"GET /.well-known/skills/{name}/{path...}":       {anonymous, "/.well-known/skills/filed/a.txt", ""},

	"GET /collections/{collection}/.well-known/agent-skills/index.json": {
		anonymous, "/collections/commons/.well-known/agent-skills/index.json", "",
	},
	"GET /collections/{collection}/.well-known/agent-skills/{archive}": {
		anonymous, "/collections/commons/.well-known/agent-skills/filed.zip", "",
	},
	"GET /collections/{collection}/.well-known/agent-skills/{name}/{path...}": {
		anonymous, "/collections/commons/.well-known/agent-skills/filed/SKILL.md", "",
	},
	"GET /collections/{collection}/.well-known/skills/index.json": {
		anonymous, "/collections/commons/.well-known/skills/index.json", "",
	},
	"GET /collections/{collection}/.well-known/skills/{name}/{path...}": {
		anonymous, "/collections/commons/.well-known/skills/filed/a.txt", "",
	},

	"GET /marketplace.json":                    {anonymous, "/marketplace.json", ""},
	"GET /collections/{collection}/plugin.zip": {anonymous, "/collections/commons/plugin.zip", ""},
	"GET /install.sh":                          {anyone, "/install.sh", ""},
	"GET /download/{name}":                     {anyone, "/download/SHA256SUMS", ""},

	"GET /collections":                 {anonymous, "/collections", ""},
	"POST /collections":                {editor, "/collections", "name=NEW"},
	"GET /collections/{name}":          {anonymous, "/collections/THEIRS", ""},
	"POST /collections/{name}":         {admin, "/collections/THEIRS", "description=d"},
	"POST /collections/{name}/members": {editor, "/collections/OURS/members", "user=u"},
	"POST /skills/{ref}/move":          {editor, "/skills/SKILL/move", "collection=OURS&confirm=1"},

	"GET /{$}":                          {anonymous, "/", ""},
	"GET /skills/{ref}":                 {anonymous, "/skills/SKILL", ""},
	"GET /skills/{ref}/upstream":        {anonymous, "/skills/filed/upstream", ""},
	"GET /skills/{ref}/history":         {anonymous, "/skills/SKILL/history", ""},
	"GET /skills/{ref}/graph":           {anonymous, "/skills/SKILL/graph", ""},
	"GET /skills/{ref}/files/{path...}": {anonymous, "/skills/filed/files/a.txt", ""},
	"POST /skills/{ref}/teach":          {reader, "/skills/SKILL/teach", "add=fire+pots"},
	"GET /skills/{ref}/audit":           {admin, "/skills/SKILL/audit", ""},
	"GET /usage":                        {reader, "/usage", ""},
	"GET /tools":                        {anonymous, "/tools", ""},
	"GET /new":                          {reader, "/new", ""},
	"POST /new": {
		reader, "/new", "layer=private&markdown=" + url.QueryEscape("---\nname: NEW\n---\nText."),
	},
	"GET /skills/{ref}/edit":       {reader, "/skills/SKILL/edit", ""},
	"POST /skills/{ref}/edit":      {reader, "/skills/SKILL/edit", "revision=1&markdown=Text."},
	"POST /skills/{ref}/restore":   {editor, "/skills/SKILL/restore", "revision=1&newest=1"},
	"POST /skills/{ref}/archive":   {editor, "/skills/SKILL/archive", "confirm=1"},
	"POST /skills/{ref}/unarchive": {editor, "/skills/SKILL/unarchive", "x"},
	"POST /skills/{ref}/promote":   {reader, "/skills/MINE/promote", "confirm=1"},
	"GET /skills/{ref}/purge":      {admin, "/skills/SKILL/purge", ""},
	"POST /skills/{ref}/purge":     {admin, "/skills/SKILL/purge", "x"},
	"GET /skills/{ref}/recall":     {editor, "/skills/SKILL/recall", ""},
	"POST /skills/{ref}/recall":    {editor, "/skills/SKILL/recall", "reason=r"},
	"POST /skills/{ref}/lift":      {reader, "/skills/BARRED/lift", "x"},
	"POST /skills/{ref}/deprecate": {reader, "/skills/SKILL/deprecate", "reason=r"},
	"GET /storage":                 {reader, "/storage", ""},
	"POST /storage":                {admin, "/storage", "user=someone"},
	"POST /tools":                  {editor, "/tools", "name=tNEW&command=c"},

	"POST /skills/{ref}/propose": {reader, "/skills/EDITED/propose", "revision=1"},

	"GET /skills/{ref}/archive":         {editor, "/skills/SKILL/archive", ""},
	"GET /skills/{ref}/move":            {editor, "/skills/SKILL/move?collection=OURS", ""},
	"GET /skills/{ref}/promote":         {reader, "/skills/MINE/promote", ""},
	"GET /skills/{ref}/files":           {reader, "/skills/SKILL/files", ""},
	"POST /skills/{ref}/files":          {reader, "/skills/PICTURED/files", "action=remove&path=a.png"},
	"GET /skills/{ref}/image/{path...}": {anonymous, "/skills/PICTURED/image/a.png", ""},
	"GET /upload":                       {reader, "/upload", ""},
	"POST /upload":                      {reader, "/upload", "x"},
	"GET /teach":                        {reader, "/teach?task=fire+pots", ""},
	"POST /teach":                       {reader, "/teach", "task=fire+pots&skill=SKILL"},
	"POST /skills/{ref}/report":         {reader, "/skills/SKILL/report", "text=It+fails."},
	"POST /reports":                     {reader, "/reports", "x"},
	"GET /todo":                         {reader, "/todo", ""},

	"GET /proposals":       {reader, "/proposals", ""},
	"GET /proposals/{id}":  {reader, "/proposals/OFFER", ""},
	"POST /proposals/{id}": {editor, "/proposals/OFFER", "action=reject"},
	"GET /account":         {reader, "/account", ""},
	"POST /account":        {reader, "/account", "days=1"},
	"GET /device":          {reader, "/device", ""},
	"GET /people":          {admin, "/people", ""},
	"POST /people":         {admin, "/people", "user=spare"},
	"GET /webhooks":        {admin, "/webhooks", ""},
	"POST /webhooks":       {admin, "/webhooks", "remove=HOOK"},
}

func rootOf(field string) (kind, name string) {
	name = strings.FieldsFunc(field, func(r rune) bool { return r == '(' || r == ' ' })[0]
	schema := graph.NewExecutor(nil).Schema()
	for _, root := range []*ast.Definition{schema.Query, schema.Mutation, schema.Subscription} {
		if root.Fields.ForName(name) != nil {
			kind = strings.ToLower(root.Name)
		}
	}
	return kind, name
}

func TestThePermissionTablesCoverEveryFieldAndRoute(t *testing.T) {
	t.Parallel()
	var listed []string
	for _, row := range fieldRights {
		_, name := rootOf(row.field)
		listed = append(listed, name)
	}
	schema := graph.NewExecutor(nil).Schema()
	for _, field := range slices.Concat(schema.Query.Fields, schema.Mutation.Fields, schema.Subscription.Fields) {
		if !slices.Contains(listed, field.Name) && !strings.HasPrefix(field.Name, "__") {
			t.Errorf("the field %s is missing from fieldRights", field.Name)
		}
	}
	for _, pattern := range rig.Start(t, server.Config{}).Routes {
		if _, ok := routeRights[pattern]; !ok {
			t.Errorf("the route %s is missing from routeRights", pattern)
		}
	}
}

// A trial is one caller, who has a right, on a server that an admin keeps supplied with things to act on.
type trial struct {
	rig.Caller
	has   right
	owner rig.Caller
	spare rig.Caller
	made  *int
}

func (tr trial) fill(text string) string {
	*tr.made++
	name := fmt.Sprint("n", *tr.made)
	for placeholder, value := range map[string]func() string{
		"SKILL": func() string { return tr.owner.Create(name, "d", "") },
		"MINE": func() string {
			if tr.Token == "" {
				return "none"
			}
			return tr.Create(name, "d", "", "layer", "PRIVATE")
		},
		"NEW": func() string {
			tr.owner.Must(`mutation($id: ID!, $name: String!) { putRule(input: {id: $id, agent: "a", cli: "c"}) { id }
				putSchema(input: {name: $name, definition: {}}) { name } }`, rig.Vars{"id": name, "name": name})
			return name
		},
		"MISSED": func() string {
			task := "renew the certificate of " + name
			tr.owner.Must(`query($task: String!) {
				suggestions(prompt: $task, minConfidence: 1, use: {agent: "a", keepTask: true}) { confidence }
			}`, rig.Vars{"task": task})
			tr.owner.Must(`{ usage { since } }`, nil) // which stores what was kept
			return task
		},
		"EDITED": func() string {
			id := tr.owner.Create(name, "d", "")
			tr.owner.SetBody(id, "Edited.")
			return id
		},
		"PICTURED": func() string {
			importFile(tr.owner, name, "COMMONS", "a.png", "picture")
			return tr.owner.Must(`query($name: String!) { skill(name: $name) { id } }`,
				rig.Vars{"name": name}).At("data.skill.id")
		},
		"OURS":   func() string { return tr.collection("ours-"+name, true) },
		"THEIRS": func() string { return tr.collection("theirs-"+name, false) },
		"KEPT": func() string {
			return tr.owner.Create(name, "d", "", "collection", tr.collection("kept-"+name, false))
		},
		"BARRED": func() string { return tr.retired(name, "recallSkill") },
		"OLD":    func() string { return tr.retired(name, "deprecateSkill") },
		"BUILTIN": func() string {
			return tr.owner.Must(`{ skill(name: "web-research") { id } }`, nil).At("data.skill.id")
		},
		"OFFER": func() string {
			if tr.Token == "" {
				return "none"
			}
			return retire(tr.Caller, tr.owner.Create(name, "d", "")).At("data.p.id")
		},
		"SEEN": func() string { return approvalOf(retire(tr.owner, tr.owner.Create(name, "d", ""))) },
		"HELD": func() string {
			tr.owner.Create(name, "d", "", "collection", tr.collection("held-"+name, false), "toolWhitelist",
				[]string{name}, "appliesTo", []string{name})
			setReview(tr.owner, "held-"+name, true)
			return name
		},
		"HOOK": func() string {
			return tr.owner.Must(`mutation($c: String!) { createWebhook(url: "http://127.0.0.1:1/", collection: $c) { webhook { id } } }`,
				rig.Vars{"c": tr.collection("hooked-"+name, false)}).At("data.createWebhook.webhook.id")
		},
		"GRIPE": func() string {
			return tr.owner.Must(`mutation($id: String!) { r: reportSkill(skill: $id, text: "It fails.") { id } }`,
				rig.Vars{"id": tr.owner.Create(name, "d", "")}).At("data.r.id")
		},
		"SPARE":  func() string { return tr.spare.TokenID },
		"SECRET": func() string { return tr.owner.Token },
	} {
		if strings.Contains(strings.ReplaceAll(text, "SKILL.md", ""), placeholder) {
			text = strings.ReplaceAll(text, placeholder, value())
		}
	}
	return text
}

func (tr trial) retired(name, mutation string) string {
	id := tr.owner.Create(name, "d", "")
	tr.owner.Must(`mutation($id: ID!) { `+mutation+`(id: $id, reason: "r") { version } }`, rig.Vars{"id": id})
	return id
}

func (tr trial) collection(name string, maintained bool) string {
	tr.owner.Must(`mutation($name: String!, $maintainer: Boolean!) { createCollection(name: $name) { name }
		a: addMember(collection: $name, user: "spare") { name }
		b: addMember(collection: $name, user: "caller", maintainer: $maintainer) { name } }`,
		rig.Vars{"name": name, "maintainer": maintained})
	return name
}

// refusal is the code that the caller must get for something that needs a right; empty if they have it.
func (tr trial) refusal(needs right) string {
	switch {
	case tr.has >= needs:
		return ""
	case tr.Token == "":
		return "UNAUTHENTICATED"
	}
	return "FORBIDDEN"
}

func (tr trial) overWebsocket(query string) string {
	socket := tr.Connect(rig.Modern)
	defer socket.Close()
	if socket.Next().Status == 4403 {
		return "UNAUTHENTICATED"
	}
	socket.Run("1", query)
	if strings.Contains(query, "proposalsChanged") && tr.Token != "" {
		defer keepProposing(tr.Caller, tr.owner.Create(tr.fill("NEW"), "d", ""))()
	}
	reply := socket.Next()
	if reply.At("type") == "error" {
		return reply.At("payload.0.extensions.code")
	} else if reply.At("type") != "next" {
		return reply.Body
	}
	return reply.At("payload.errors.0.extensions.code")
}

func (tr trial) tryFields(t *testing.T) {
	for _, row := range fieldRights {
		kind, _ := rootOf(row.field)
		want, operation := tr.refusal(row.needs), kind+" { "+row.field+" }"
		if got := tr.overWebsocket(tr.fill(operation)); got != want {
			t.Errorf("%s, over a websocket: got %q, want %q", row.field, got, want)
		}
		if kind == "subscription" {
			continue
		}
		if reply := tr.Ask(tr.fill(operation), nil); reply.Code() != want || want == "" && reply.At("data") == "" {
			t.Errorf("%s: got %s, want %q", row.field, reply.Body, want)
		}
	}
}

func (tr trial) tryRoutes(t *testing.T) {
	for pattern, row := range routeRights {
		if row.path == "" {
			continue
		}
		reply := tr.Send(strings.Fields(pattern)[0], tr.fill(row.path), tr.fill(row.body), "Accept",
			"application/json, text/event-stream")
		got := fmt.Sprint(reply.Status)
		switch {
		case reply.Status == http.StatusUnauthorized || strings.HasPrefix(reply.Header.Get("Location"), "/login"):
			got = "UNAUTHENTICATED"
		case reply.Status == http.StatusForbidden:
			got = "FORBIDDEN"
		case reply.Status == http.StatusOK || reply.Status == http.StatusSeeOther:
			got = ""
		}
		if want := tr.refusal(row.needs); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestEachCallerMayDoExactlyWhatTheTablesSay(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name       string
		has        right
		role       skill.Role
		publicRead bool
	}{
		{"anonymous", anyone, "", false}, {"anonymous with public read", anonymous, "", true},
		{"reader", reader, skill.Reader, false}, {"editor", editor, skill.Editor, false},
		{"admin", admin, skill.Admin, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := rig.Start(t, server.Config{PublicRead: c.publicRead, KeepPrompts: time.Hour})
			tr := trial{
				Caller: s.Caller, has: c.has, owner: s.User("owner", skill.Admin), spare: s.User("spare", skill.Reader),
				made: new(0),
			}
			if c.role != "" {
				tr.Caller = s.User("caller", c.role)
			}
			importFile(tr.owner, "filed", "COMMONS", "a.txt", "text")
			tr.tryFields(t)
			tr.tryRoutes(t)
		})
	}
}
