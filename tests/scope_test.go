package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// scopeStart gives two teams a different skill named deploy. The desk's project uses that of payments.
func scopeStart(t *testing.T) (d syncDesk, deploy string) {
	d = syncStart(t)
	d.must("collection", "create", "payments")
	d.must("collection", "create", "mobile")
	deploy = d.server.Create("deploy", "Ship a build to the payment cluster.", "Use the ledger.", "collection",
		"payments", "userFacing", true)
	d.server.Create("deploy", "Ship a build to the app store.", "Use Xcode.", "collection", "mobile", "userFacing",
		true)
	d.must("use", "payments")
	return d, deploy
}

// in returns the user at work in another folder.
func (u *installUser) in(dir string) *installUser {
	u.check(os.MkdirAll(dir, 0o700))
	moved := *u
	moved.project = dir
	return &moved
}

// converse sends one event of a conversation to the real hook, which runs outside the project.
func (u *installUser) converse(event, prompt string) string {
	u.Helper()
	input, _ := json.Marshal(rig.Vars{
		"hook_event_name": event, "session_id": "one", "source": "startup", "prompt": prompt, "cwd": u.project,
	})
	r := u.in(u.home).run(string(input), "hook", "claude-code")
	installSame(u.T, r.code, 0)
	return rig.Reply{Body: r.out}.At("hookSpecificOutput.additionalContext")
}

func TestEachTeamsSkillReachesOnlyItsOwnRepositoryOnEverySurface(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	mobile := d.in(t.TempDir())
	mobile.must("use", "mobile")
	for _, c := range []struct {
		u              *installUser
		want, unwanted string
	}{{d.in(d.at("deep/er")), "Use the ledger.", "Xcode"}, {mobile, "Use Xcode.", "ledger"}} {
		u := c.u
		u.must("sync", "out")
		s := mcpConnect(t, &mcp.CommandTransport{Command: u.command("mcp")})
		for _, text := range []string{
			u.must("get", "deploy"),
			u.must("match", "ship a build"),
			u.converse("UserPromptSubmit", "/deploy now"),
			u.read(filepath.Join(u.project, "out/deploy/SKILL.md")),
			s.call("get_skill", rig.Vars{"name": "deploy"}),
			s.call("get_skill", rig.Vars{"name": "deploy", "source": true}),
			s.call("search_skills", rig.Vars{"task": "ship a build"}),
		} {
			assertContains(t, text, c.want)
			assertLacks(t, text, c.unwanted)
		}
		prompts, err := s.ListPrompts(t.Context(), nil)
		u.check(err)
		installSame(t, len(prompts.Prompts), 1)
	}
	overHTTP := mcpConnect(t, &mcp.StreamableClientTransport{
		Endpoint: d.server.URL + "/mcp?collections=mobile&commons=false",
	})
	assertContains(t, overHTTP.call("list_skills", nil), "1 skills", "app store")
	assertContains(t, overHTTP.call("save_skill", rig.Vars{"markdown": "---\nname: deploy\ndescription: Mine.\n---\n"}),
		`"mobile:deploy" has that name here`)
	assertContains(t, d.server.Send("POST", "/mcp?colections=mobile", "{}").Body, "INVALID")
	index := d.server.Get("/collections/mobile/.well-known/agent-skills/index.json")
	assertContains(t, d.server.Get(index.At("skills.0.url")).Body, "Use Xcode.")
	out := d.server.Get("/.well-known/skills/index.json").Body
	assertContains(t, out, "kiln")
	assertLacks(t, out, "deploy")
}

func TestOutsideAProjectEveryCollectionIsAtHand(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	u := d.in(t.TempDir())
	out := u.must("list")
	assertContains(t, out, "kiln", "Other collections: mobile, payments")
	assertLacks(t, out, "deploy")
	assertContains(t, u.must("list", "--all-collections"), "mobile:deploy", "payments:deploy", "3 skills")
	assertContains(t, u.must("match", "ship a build"), "No skill fits", "--collection NAME")
	assertContains(t, u.must("match", "ship a build", "--all-collections"), "Xcode", "ledger")
	assertContains(t, u.exits(1, "get", "deploy"), "mobile:deploy, payments:deploy")
	assertContains(t, u.must("get", "mobile:deploy"), "Xcode", `collection="mobile"`)
	assertContains(t, u.must("turn", "/mobile:deploy"), "Xcode")
	assertContains(t, u.exits(1, "archive", "mobil:deploy"), "did you mean")
	u.must("sync", "out", "mobile:deploy")
	assertContains(t, u.must("sync", "out"), "1 unchanged")
	u.must("use", "--global", "mobile")
	assertContains(t, u.must("get", "deploy"), "Xcode")
	assertContains(t, d.must("get", "deploy"), "ledger")
}

func TestUseAndUnuseEditTheManifest(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	d.server.Create("signing", "Sign.", "See ../deploy/SKILL.md and ../keys/SKILL.md.", "collection", "mobile")
	d.server.Create("keys", "Keys.", "Keep.", "collection", "mobile")
	d.write(d.at("skillgraph.yaml"), "# Ours.\ncollections: [payments] # first\n")
	assertContains(t, d.exits(1, "use", "signing", "paymnts"), `did you mean "payments"`)
	d.must("use", "signing")
	d.must("unuse", "kiln")
	installSame(t, d.read(d.at("skillgraph.yaml")),
		"# Ours.\ncollections: [payments] # first\nskills:\n  - mobile:signing\nexclude:\n  - kiln\n")
	out := d.must("list")
	assertContains(t, out, "mobile:signing", "mobile:keys", "payments:deploy")
	assertLacks(t, out, "kiln", "mobile:deploy")
	assertContains(t, d.read(filepath.Join(d.folder("signing"), "../deploy/SKILL.md")), "Xcode")
	d.must("use", "kiln")
	d.must("unuse", "signing", "payments")
	assertContains(t, d.must("list"), "1 skill,")
}

func TestAMistakeOrAMissingCollectionNeverWidensTheScopeNorBreaksATurn(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	d.server.Create("deploy", "The general one.", "Anywhere.")
	d.must("sync", "out")
	for manifest, want := range map[string]string{
		"commons: true\ncollections: [paymnts]\n": `skillgraph.yaml:2: no collection is named "paymnts"; did you mean "payments"?`,
		"skills:\n  - payments:deplyo\n":          `skillgraph.yaml:2: no skill is named "payments:deplyo"; did you mean "payments:deploy"?`,
		"collection: [payments]\n":                `skillgraph.yaml:1: there is no key "collection"`,
	} {
		d.write(d.at("skillgraph.yaml"), manifest)
		for _, command := range [][]string{{"get", "deploy"}, {"list"}, {"sync", "out"}, {"doctor"}} {
			out := d.exits(1, command...)
			assertContains(t, out, want)
			assertLacks(t, out, "Anywhere")
		}
		out := d.converse("UserPromptSubmit", "/deploy")
		assertContains(t, out, want)
		assertLacks(t, out, "general")
		installSame(t, d.converse("UserPromptSubmit", "hello"), "")
		assertContains(t,
			mcpConnect(t, &mcp.CommandTransport{Command: d.command("mcp")}).call("get_skill",
				rig.Vars{"name": "deploy"}), "failed: ", want)
	}
	assertContains(t, d.read(d.at("out/deploy/SKILL.md")), "ledger")

	d.write(d.at("skillgraph.yaml"), "skills: [payments:deploy]\nexclude: [kilm]\n")
	d.must("archive", "deploy")
	out := d.must("list")
	assertContains(t, out, `:1: "payments:deploy" is archived`, `:2: this excludes nothing`, `did you mean "kiln"`)
	assertLacks(t, out, "general")
	assertContains(t, d.converse("SessionStart", ""), "excludes nothing", "- kiln")
	d.check(os.Rename(d.at("skillgraph.yaml"), d.at("skillgraph.yml")))
	assertContains(t, d.exits(1, "list"), "rename it to skillgraph.yaml")
}

func TestAScopesSubscriberAndHookHearOnlyOfTheirOwnSkills(t *testing.T) {
	t.Parallel()
	d, deploy := scopeStart(t)
	socket := d.server.Subscribe(rig.Modern,
		`subscription { skillsChanged(scope: {collections: ["payments"]}) { version added changed removed } }`)
	socket.Next()
	d.converse("SessionStart", "")
	d.server.Create("signing", "Sign.", "Sign.", "collection", "mobile")
	d.server.Create("deploy", "Hidden by that of payments.", "Anywhere.")
	installSame(t, d.converse("UserPromptSubmit", "hello"), "")

	d.server.SetBody(deploy, "Use the new ledger.")
	assertContains(t, socket.Next().At(event), `"added":[]`, `"changed":["deploy"]`)
	assertContains(t, d.must("move", "mobile:signing", "payments"), `"payments:signing" (revision 2)`)
	expect(t, socket.Next(), event+".added", `["signing"]`)
	assertContains(t, d.converse("UserPromptSubmit", "hello"), "Added: signing\n", "before use: deploy\n")
	assertContains(t, d.must("history", "signing"), "moved", "created")
	assertContains(t, d.exits(1, "move", "deploy", "mobile"), "clashes")

	d.must("use", "mobile")
	assertContains(t, d.converse("UserPromptSubmit", "hello"), "choice of skills has changed", "- deploy: ")
}

func TestTheConsoleShowsAndKeepsCollections(t *testing.T) {
	t.Parallel()
	d, deploy := scopeStart(t)
	out := d.server.Get("/?collection=mobile").Body
	assertContains(t, out, "app store", `[&#34;mobile&#34;]`)
	assertLacks(t, out, "kiln")
	d.server.Send("POST", "/collections", "name=Risk&members-only=on&description=%3Cb%3E")
	d.server.Send("POST", "/collections/risk/members", "user=ann&maintainer=on")
	d.server.Send("POST", "/skills/"+deploy+"/move", "collection=risk&confirm=1")
	assertContains(t, d.server.Get("/collections/risk").Body, "members only", "ann", "its 1 skill<", "&lt;b&gt;")
	assertContains(t, d.must("collection", "show", "risk"), "Maintainers: ann, local", "deploy")
	assertContains(t, d.exits(1, "collection", "delete", "risk"), "--force")
}

func TestDeletingACollectionNamesTheSkillsOutsideThatUseIt(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	d.server.Create("release", "Release.", "Then use the mobile:deploy skill.")
	d.server.Create("sign", "Sign.", "Then use the mobile:deploy skill.", "collection", "mobile")
	assertContains(t, d.exits(1, "collection", "delete", "mobile", "--force"), "used by 1 skill: release")
	assertContains(t, d.must("collection", "delete", "mobile", "--force", "--yes"),
		"mobile is still used by 1 skill: release")
}

func TestEvalTakesAnyNameOfASkillAndWarnsOfAnUnknownOne(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	for name, want := range map[string][]string{
		"payments:deploy": {"Hit@1 1.000"}, "mobile:deploy": {"Hit@1 0.000"},
		"deplyo": {"Hit@1 0.000", `did you mean "deploy"`},
	} {
		d.write(d.at("cases.jsonl"), `{"query": "ship a build", "relevant": ["`+name+`"]}`)
		assertContains(t, d.must("eval", "cases.jsonl"), want...)
	}
}

func TestAnAgentDoesNotSaveToACommonsThatItsProjectLeavesOut(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	s := mcpConnect(t, &mcp.StreamableClientTransport{Endpoint: d.server.URL + "/mcp?collections=mobile&commons=false"})
	const markdown = "---\nname: sign\ndescription: Sign a build.\n---\nUse the key."
	assertContains(t, s.call("save_skill", rig.Vars{"markdown": markdown}), "give collection")
	assertContains(t, s.call("save_skill", rig.Vars{"markdown": markdown, "collection": "mobile"}), "mobile:sign")
}
