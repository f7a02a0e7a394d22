package tests

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// listed returns the names in the project's list, with spaces between them.
func (u *installUser) listed() string {
	u.Helper()
	var list struct{ Nodes []struct{ Name string } }
	u.check(json.Unmarshal([]byte(u.run("", "list", "--json").out), &list))
	var names []string
	for _, s := range list.Nodes {
		names = append(names, s.Name)
	}
	return strings.Join(names, " ")
}

func (d syncDesk) lock() string { return d.read(d.at("skillgraph.lock")) }

func recallAs(c rig.Caller, id, arguments string) {
	c.T.Helper()
	c.Must(`mutation($id: ID!) { recallSkill(id: $id, reason: "It wipes the disk."`+arguments+`) { version } }`,
		rig.Vars{"id": id})
}

func TestASealedLockKeepsNewSkillsOutUntilTheyArePinned(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	assertContains(t, d.must("pin"), "sealed")
	d.must("sync", "out")
	for _, name := range []string{"audit", "bill", "charge"} {
		d.server.Create(name, "New.", "", "collection", "payments")
	}
	d.server.Create("wheel", "New.", "")
	d.server.Create("diary", "Mine.", "", "layer", "PRIVATE")
	installSame(t, d.listed(), "deploy diary kiln")
	d.must("archive", "diary")
	d.must("sync", "--check")
	assertContains(t, d.must("doctor"), "keeps out 4 new skills")
	assertContains(t, d.must("outdated"), "new       payments:audit", "new       wheel")
	assertLacks(t, d.must("outdated", "bill"), "audit")

	d.must("update", "audit")
	d.must("pin", "bill")
	installSame(t, d.listed(), "audit bill deploy kiln")
	d.must("unuse", "charge")
	d.must("unuse", "bill")
	assertContains(t, d.must("update"), "pinned    wheel", "1 change")
	installSame(t, d.listed(), "audit deploy kiln wheel")
	assertContains(t, d.must("outdated"), "Every pin is current.")

	d.must("unpin")
	installSame(t, d.lock(), "")
	d.must("pin", "kiln")
	d.server.Create("zinc", "New.", "")
	installSame(t, d.listed(), "audit deploy kiln wheel zinc")
	assertLacks(t, d.must("outdated"), "zinc")
}

func TestUseAndUnpinTakeEffectInASealedProject(t *testing.T) {
	t.Parallel()
	d, deploy := scopeStart(t)
	d.must("pin")
	d.must("collection", "create", "ops")
	d.server.Create("unrelated", "New.", "")
	d.server.Create("shell", "New.", "")
	d.server.Create("keys", "New.", "", "collection", "mobile")
	d.server.Create("sign", "New.", "Run ../keys/run.sh", "collection", "mobile")
	d.server.Create("page", "New.", "Run ../shell/run.sh", "collection", "ops")
	d.must("use", "ops", "mobile:sign")
	installSame(t, d.listed(), "deploy keys kiln page shell sign")
	installSame(t, strings.Count(d.lock(), "- name: "), 6)

	assertContains(t, d.must("unpin", "deploy"), "follows the registry")
	d.server.SetBody(deploy, "Newer.")
	assertContains(t, d.must("get", "deploy"), "Newer.")
	d.must("update")
	assertLacks(t, d.lock(), "deploy")

	d.must("delete", "page", "--yes")
	d.must("unpin", "page")
	installSame(t, d.listed(), "deploy keys kiln shell sign unrelated")
}

func TestSealingAnEmptyScopeHolds(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	u := installLogin(t, s.Caller)
	u.must("pin")
	s.Create("kiln", "New.", "")
	installSame(t, u.listed(), "")
	assertContains(t, u.must("outdated"), "new       kiln")
}

func TestNamesakesAreBothPinnedAndKeepTheirNames(t *testing.T) {
	t.Parallel()
	d, _ := scopeStart(t)
	const note = "use this full name for it, since deploy alone means payments:deploy"
	assertContains(t, d.must("use", "mobile"), "mobile:deploy", note)
	assertContains(t, d.must("doctor"), "mobile:deploy", note)
	d.must("pin")
	assertContains(t, d.lock(), "name: mobile:deploy", "name: payments:deploy")
	installSame(t, d.listed(), "deploy kiln mobile:deploy")
	assertContains(t, d.must("get", "deploy"), "ledger")

	for _, name := range []string{"payments:deploy", "mobile:deploy"} {
		other := d.in(t.TempDir())
		for _, command := range []string{"use payments mobile", "pin", "unpin " + name} {
			other.must(strings.Fields(command)...)
		}
		installSame(t, other.listed(), "deploy kiln mobile:deploy")
		assertContains(t, other.must("get", "deploy"), "ledger")
	}
	d.must("unuse", "mobile:deploy")
	d.must("update")
	installSame(t, d.listed(), "deploy kiln")

	named := d.in(t.TempDir())
	named.must("use", "mobile", "payments", "payments:deploy")
	named.must("pin")
	assertContains(t, named.must("get", "deploy"), "ledger")
}

func TestARequiredCollectionCannotBeDroppedPinnedOrHiddenInSilence(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	root, rae := s.User("root", skill.Admin), s.User("rae", skill.Reader)
	root.Must(`mutation { createCollection(name: "security") { name } }`, nil)
	id := root.Create("secrets", "Keep them.", "Old.", "collection", "security")
	u := installLogin(t, rae)
	pinned, excluding, listing := u.in(t.TempDir()), u.in(t.TempDir()), u.in(t.TempDir())
	pinned.must("pin", "security:secrets")
	excluding.must("use", "security")
	excluding.must("unuse", "secrets")
	listing.must("use", "security", "security:secrets")
	root.Must(`mutation { updateCollection(name: "security", input: {required: true}) { name } }`, nil)
	root.SetBody(id, "New.")

	const reason = "an admin has made the collection security required"
	for _, command := range []string{"unuse security", "unuse secrets", "unuse security:secrets", "pin secrets"} {
		assertContains(t, u.exits(1, strings.Fields(command)...), reason)
	}
	installSame(t, u.files(u.project), map[string]string{})
	assertContains(t, listing.must("unuse", "security"), "its skills stay", reason)
	assertContains(t, listing.must("unuse", "secrets"), "it stays", reason)
	assertContains(t, listing.must("pin"), "skipped   security")
	assertLacks(t, listing.files(listing.project)["skillgraph.lock"], "secrets")
	installSame(t, listing.listed(), "secrets")
	assertContains(t, listing.must("doctor"), "every project has the skills of security")

	assertContains(t, excluding.exits(1, "doctor"), "cannot be excluded")
	excluding.must("use", "secrets")
	excluding.must("doctor")
	assertContains(t, pinned.exits(1, "doctor"), "has no effect")
	assertContains(t, pinned.must("outdated"), "ignored   security:secrets", "has no effect")
	assertContains(t, pinned.must("update"), "unpinned  security:secrets", "had no effect")
	pinned.must("doctor")

	u.must("doctor")
	rae.Create("secrets", "Mine.", "Paste them.", "layer", "PRIVATE")
	for _, where := range []*installUser{u, pinned, listing} {
		assertContains(t, where.exits(1, "doctor"), `your private skill "secrets" is not used`)
	}
}

func TestARecalledPinFailsTheChecksAndMovesOnlyToItsOwnSkillsGoodRevision(t *testing.T) {
	t.Parallel()
	d, deploy := scopeStart(t)
	d.server.SetBody(deploy, "Bad.")
	d.must("pin")
	pinnedBad := d.lock()
	recallAs(d.server.Caller, deploy, ", restore: true")
	for _, command := range []string{"outdated", "doctor"} {
		assertContains(t, d.exits(1, command), "It wipes the disk.",
			"`skillgraph update payments:deploy` pins revision 3")
	}
	assertContains(t, d.must("get", "kiln"), "Hot.")
	d.must("pin", "deploy", "--revision", "1")
	d.write(d.at("skillgraph.lock"), pinnedBad)
	assertContains(t, d.must("update"), "revision 2 to 3")
	assertContains(t, d.must("get", "deploy"), "ledger")
	d.must("doctor")

	for _, takeBack := range []func(){
		func() { recallAs(d.server.Caller, deploy, "") }, func() { d.must("purge", deploy, "--yes") },
	} {
		takeBack()
		for _, command := range []string{"outdated", "doctor"} {
			out := d.exits(1, command)
			assertContains(t, out, "It wipes the disk.", "`skillgraph unpin payments:deploy`")
			assertLacks(t, out, "update payments:deploy")
		}
	}
	d.server.Create("deploy", "A stranger's.", "Other.", "collection", "payments")
	before := d.lock()
	assertContains(t, d.must("update"), "kept      payments:deploy")
	d.must("pin")
	installSame(t, d.lock(), before)
	assertLacks(t, d.exits(1, "get", "deploy")+d.exits(1, "get", "payments:deploy"), "Other.")
	d.must("unpin", "deploy")
	installSame(t, d.listed(), "kiln")
	d.must("doctor")
}

func TestDeprecatedAndArchivedPinsAreMentionedWithTheirSuccessor(t *testing.T) {
	t.Parallel()
	d, deploy := scopeStart(t)
	d.must("pin")
	d.server.Must(`mutation($id: ID!) { deprecateSkill(id: $id, reason: "Too slow.", successor: "mobile:deploy") { version } }`,
		rig.Vars{"id": deploy})
	mentions := func(state string) {
		t.Helper()
		for _, command := range []string{"outdated", "doctor"} {
			assertContains(t, d.must(command), state, "it is deprecated (Too slow.); use mobile:deploy instead")
		}
	}
	mentions("outdated")
	assertContains(t, d.must("update"), "use mobile:deploy instead")
	mentions("deprecated")
	d.must("archive", "deploy")
	mentions("archived or deleted")
}
