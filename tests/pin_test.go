package tests

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestAFreshCloneWithALockGetsTheSameBytesWhateverHappenedSince(t *testing.T) {
	t.Parallel()
	d, deploy := scopeStart(t)
	d.server.Must(`mutation { putRule(input: {id: "heat", agent: "Call heat.", cli: "Run heat."}) { id } }`, nil)
	d.server.SetBody(deploy, "Use the ledger.\n\n<!-- rule: heat -->\n")
	d.server.Create("diary", "Mine.", "Secret.", "layer", "PRIVATE")
	d.must("pin")
	out := d.read(d.at("skillgraph.lock"))
	assertContains(t, out, "- name: kiln\n", "- name: payments:deploy\n")
	assertLacks(t, out, "diary")
	d.must("sync", "out", "deploy", "kiln")
	assertContains(t, d.converse("SessionStart", ""), "payment cluster")
	version := rig.Reply{Body: d.must("list", "--json")}.At("version")

	d.server.Must(
		`mutation($id: ID!) { updateSkill(id: $id, input: {name: "rollout", description: "Bake bread."}) { version } }`,
		rig.Vars{"id": deploy},
	)
	d.server.Must(`mutation { putRule(input: {id: "heat", agent: "No.", cli: "No."}) { id } }`, nil)
	syncPublish(d.server.Caller, "kiln", "Hotter.", "scripts/fire.sh", "echo two")
	d.must("archive", "kiln")
	installSame(t, d.converse("UserPromptSubmit", "hello"), "")
	d.server.Stop()
	rig.Start(t, server.Config{NoSeeds: true, DB: d.server.DB, Addr: strings.TrimPrefix(d.server.URL, "http://")})

	teammate := installLogin(t, d.server.Caller)
	for _, name := range []string{"skillgraph.yaml", "skillgraph.lock"} {
		teammate.write(filepath.Join(teammate.project, name), strings.ReplaceAll(d.read(d.at(name)), "\n", "\r\n"))
	}
	teammate.must("sync", "out", "deploy", "kiln")
	installSame(t, teammate.files(filepath.Join(teammate.project, "out", "deploy")), d.files(d.at("out/deploy")))
	assertContains(t, teammate.read(filepath.Join(teammate.project, "out", "kiln", "SKILL.md")), "is archived", "Hot.")
	d.must("sync", "--check") // its copy of kiln lacks that notice
	installSame(t, rig.Reply{Body: teammate.must("list", "--json")}.At("version"), version)
	out = teammate.must("match", "ship a build to the payment cluster")
	assertContains(t, out, "Run heat.")
	assertLacks(t, out, "rollout")
	assertContains(t, teammate.must("turn", "/deploy"), "Run heat.")
	installSame(t, teammate.must("file", "kiln", "scripts/fire.sh"), "echo one")
	teammate.must("sync", "--check")

	assertContains(t, d.must("outdated"), "outdated  payments:deploy: pinned at revision 2", `+name: "rollout"`,
		"-Run heat.", "retired   kiln")
	assertContains(t, d.must("doctor"), "2 of 2 are stale")
	assertContains(t, d.must("update"), "updated   payments:rollout (revision 2 to 4)", "kept      kiln")
	assertContains(t, d.exits(1, "doctor"), "out is stale")
	assertContains(t, d.exits(1, "sync", "--check"), "extra ", "missing ")
	d.must("unpin")
	installSame(t, d.read(d.at("skillgraph.lock")), "")
}

func TestAPinThatCannotBeDeliveredIsAnErrorThatNamesItsMend(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(d syncDesk, lock string) string
		want  string
	}{
		"purged": {func(d syncDesk, lock string) string {
			d.must("purge", "deploy", "--revision", "1", "--yes")
			return lock
		}, "it was purged"},
		"missing": {func(_ syncDesk, lock string) string {
			return strings.Replace(lock, "revision: 1", "revision: 9", 1)
		}, "has no revision 9"},
		"restored": {func(_ syncDesk, lock string) string {
			return strings.Replace(lock, "sha256:", "sha256:0", 1)
		}, "does not have the pinned digest"},
		"foreign": {func(_ syncDesk, lock string) string {
			return strings.Replace(lock, "sk_", "sk_x", 1)
		}, "from another registry"},
	} {
		t.Run(name, func(t *testing.T) {
			d, deploy := scopeStart(t)
			d.must("pin", "deploy")
			d.server.SetBody(deploy, "Newer.")
			d.must("list")
			d.write(d.at("skillgraph.lock"), c.spoil(d, d.read(d.at("skillgraph.lock"))))
			out := d.exits(1, "get", "deploy")
			assertContains(t, out, "skillgraph.lock:3: payments:deploy", c.want, "`skillgraph update payments:deploy`")
			assertLacks(t, out, "Newer.", "warning")
			assertContains(t, d.exits(1, "outdated"), "broken", c.want)
			d.must("update", "payments:deploy")
			assertContains(t, d.must("get", "deploy"), "Newer.")
		})
	}
}

func TestWhatTheServerSendsIsCheckedAgainstTheLock(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	d.must("pin")
	for _, swap := range [][2]string{{"ledger", "bakery"}, {`"instructions":"Use`, `"instructions":"Lose`}} {
		url := d.mock(func(_, answer string) string { return strings.ReplaceAll(answer, swap[0], swap[1]) })
		for _, command := range [][]string{
			{"get", "deploy"}, {"sync", "out"}, {"turn", "/deploy"}, {"match", "ship a build"},
		} {
			assertContains(t, d.exits(1, append(command, "--url", url)...), "does not have the pinned digest")
		}
	}
}

func TestSyncCheckWritesNothingAndDoesNotTrustTheFolder(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	assertContains(t, d.exits(1, "sync", "out", "--check"), "2 missing")
	installSame(t, d.visible(), []string{"skillgraph.yaml"})
	d.must("sync", "out")
	record := d.at("out/kiln/.skillgraph-record.json")
	d.write(d.at("out/kiln/notes.md"), "Theirs")
	d.write(record, strings.Replace(d.read(record), skill.Digest([]byte("Notes.")), skill.Digest([]byte("Theirs")), 1))
	assertContains(t, d.exits(1, "sync", "out", "--check"), "notes.md differs", "1 unchanged")
}

func TestEditingInAPinnedProjectStartsFromTheNewestRevision(t *testing.T) {
	t.Parallel()
	d, deploy := scopeStart(t)
	d.must("pin", "deploy")
	d.server.SetBody(deploy, "Newer.")
	d.write(d.at("new.md"), "---\nname: deploy\ndescription: Ship.\n---\nNewest.")
	assertContains(t, d.must("edit", "deploy", "--file", "new.md"), "revision 3")
	assertContains(t, d.must("get", "deploy"), "ledger")
	d.must("pin", "deploy", "--revision", "2")
	assertContains(t, d.must("get", "deploy"), "Newer.")
}

func TestPinningTwiceChangesNothingAndPinsOutsideTheManifestAreNamed(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	d.must("collection", "create", "vault", "--members-only")
	d.server.Create("keys", "Keys.", "Turn them.", "collection", "vault")
	d.server.Create("deploy", "Keys.", "Ship them.", "collection", "vault")
	d.write(d.at("door/SKILL.md"), "---\nname: door\ndescription: Doors.\nrequires: [vault:keys]\n---\nOpen it.")
	d.must("import", "door")
	d.must("pin")
	out := d.must("pin")
	assertContains(t, out, "0 changes")
	assertLacks(t, out, "vault")
	assertContains(t, d.must("pin", "vault:keys"), "only the members of vault can use this lock")
	assertContains(t, d.must("outdated"), "only pins bring vault:keys")

	d.must("use", "payments:deploy")
	assertContains(t, d.must("use", "vault:deploy"), "use this full name for it")
	assertContains(t, d.must("list"), "vault:deploy", "payments:deploy")
}

func TestPinAndSyncSayWhenAnotherTeamsSkillHasTheNameOfARequiredOne(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	d.server.Create("ship", "Ship.", "Run ../deploy/run.sh", "collection", "mobile")
	d.must("use", "mobile")
	assertContains(t, d.must("sync", "out"), "mobile:ship requires mobile:deploy")
	assertLacks(t, d.must("sync", "out"), "requires")
	assertContains(t, d.must("pin", "ship"), "mobile:deploy", "stays live")
}

func TestAnAgentInAPinnedProjectIsLedToTheNewestRevisionToEditIt(t *testing.T) {
	t.Parallel()
	d, deploy := scopeStart(t)
	d.must("pin", "deploy")
	d.server.Must(
		`mutation($id: ID!) { updateSkill(id: $id, input: {body: "Newer.", notFor: "Rollbacks."}) { version } }`,
		rig.Vars{"id": deploy},
	)
	s := mcpConnect(t, &mcp.CommandTransport{Command: d.command("mcp")})
	assertContains(t, s.call("get_skill", rig.Vars{"name": "deploy", "source": true}), "ledger", "with the revision 2")
	assertContains(t, s.call("save_skill", rig.Vars{"name": "deploy", "expected_revision": 2, "markdown": "Newest."}),
		"revision 3")
	assertContains(t, s.call("get_skill", rig.Vars{"name": "deploy", "source": true, "revision": 3}), "Newest.",
		"Rollbacks.")
}

func TestAPinHoldsWhenASkillThatTheManifestNamesIsMoved(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	d.server.Create("sign", "Sign a build.", "Use the key.", "collection", "mobile")
	d.must("use", "mobile:sign")
	d.must("pin", "sign")
	d.must("move", "mobile:sign", "commons")
	assertContains(t, d.must("get", "sign"), "Use the key.")
	assertContains(t, d.must("outdated"), "outdated  mobile:sign")
	d.must("move", "sign", "payments", "--no-project")
	d.must("unpin")
	assertContains(t, d.must("list"), `"mobile:sign" is now "payments:sign"`, "Sign a build.")
}

func TestAPinnedNameStillLeadsToTheHistoryOfARenamedSkill(t *testing.T) {
	t.Parallel()
	d, deploy := scopeStart(t)
	d.must("pin", "deploy")
	d.server.Must(`mutation($id: ID!) { updateSkill(id: $id, input: {name: "rollout"}) { version } }`,
		rig.Vars{"id": deploy})
	assertContains(t, d.must("history", "deploy"), "rollout")
	assertContains(t, d.must("diff", "deploy"), `+name: "rollout"`)
}

func TestAnEmptiedLockIsAnErrorAndNotTheEndOfAllPins(t *testing.T) {
	t.Parallel()
	rae := newCompany(t).rae
	rae.must("use", "pay")
	rae.must("pin")
	for _, text := range []string{"", "# Written by\n"} {
		rae.write(filepath.Join(rae.project, "skillgraph.lock"), text)
		assertContains(t, rae.exits(1, "get", "deploy"), "the lock is empty")
	}
}
