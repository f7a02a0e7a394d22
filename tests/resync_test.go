package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestSyncRemembersItsChoice(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	wheel := d.server.Create("wheel", "Throw.", "Spin.")
	d.server.Create("slip", "Pour.", "Pour.")
	d.must("sync", ".", "kiln")
	d.must("sync", ".", "wheel")
	d.server.Must(`mutation($id: ID!) { updateSkill(id: $id, input: {name: "lathe"}) { version } }`,
		rig.Vars{"id": wheel})
	out := d.must("sync", ".")
	assertContains(t, out, "created   lathe", "removed   wheel", "1 unchanged", "--all")
	assertLacks(t, out, "slip")
	assertContains(t, d.exits(1, "sync", ".", "--only", "kilm"), "nothing was changed")
	assertContains(t, d.must("sync", ".", "--all"), "created   slip")
	d.must("sync", ".", "kiln")
	d.server.Create("glaze", "Dip.", "Dip.")
	assertContains(t, d.must("sync", "."), "created   glaze")
}

func TestSyncKeepsAnEditMadeWhileItDownloads(t *testing.T) {
	t.Parallel()
	for path, reason := range map[string]string{
		"kiln/notes.md": "notes.md was edited here", "kiln/mine.md": "1 updated",
	} {
		d := syncStart(t)
		d.must("sync", ".")
		syncPublish(d.server.Caller, "kiln", "Hotter.", "new.md", "New.", "notes.md", "Notes.")
		url := d.mock(func(operation, answer string) string {
			if operation == "GetFiles" {
				d.write(d.at(path), "mine")
			}
			return answer
		})
		assertContains(t, d.must("sync", ".", "--url", url), reason)
		installSame(t, d.read(d.at(path)), "mine")
	}
}

func TestSyncWarnsOfAMembersOnlySkillInAProjectOnly(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.server.Must(
		`mutation { a: createCollection(name: "vault", input: {visibility: MEMBERS}) { name } b: createCollection(name: "yard") { name } }`,
		nil,
	)
	d.server.Create("keys", "Ours.", "Secret.", "collection", "vault")
	d.server.Create("rake", "Anyone's.", "Open.", "collection", "yard")
	d.write(d.at("skillgraph.yaml"), "collections: [vault, yard]\n")
	out := d.must("sync", ".claude/skills")
	assertContains(t, out, "keys: this skill is for the members of vault", "rake")
	assertLacks(t, out, "rake: ")
	assertLacks(t, d.must("sync", filepath.Join(d.home, ".claude", "skills")), "members")
}

func TestSyncWarnsOfAPrivateSkillInAProjectOnly(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.server.Create("diary", "Mine.", "Secret.", "layer", "PRIVATE")
	out := d.must("sync", ".claude/skills")
	assertContains(t, out, "diary: this skill is private")
	assertLacks(t, out, "kiln: ")
	assertLacks(t, d.must("sync", filepath.Join(d.home, ".claude", "skills")), "private")
}

func TestASkillComesBackToWhatItsRemovalLeft(t *testing.T) {
	t.Parallel()
	for path, left := range map[string]int{"kiln/scripts/__pycache__/a.pyc": 0, "kiln/out.txt": 1} {
		d := syncStart(t)
		d.must("sync", ".")
		d.write(d.at(path), "x")
		d.must("archive", "kiln")
		d.must("sync", ".")
		installSame(t, len(d.visible()), left)
		d.must("unarchive", "kiln")
		assertContains(t, d.must("sync", "."), "1 created")
		installSame(t, len(d.visible()), 3+left)
	}
}

func TestACloneWithOtherLineEndingsIsNotEditedAndItsPathsHold(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "kiln", "Run ${CLAUDE_SKILL_DIR}/a.sh\n", "a.sh", "one\ntwo\n")
	d.check(os.MkdirAll(d.at("one/.git"), 0o700))
	d.must("sync", "one/.claude/skills")
	for path, text := range d.files(d.at("one")) {
		d.write(d.at("two/"+path), strings.ReplaceAll(text, "\n", "\r\n"))
	}
	d.check(os.MkdirAll(d.at("two/.git"), 0o700))
	assertContains(t, d.read(d.at("two/.claude/skills/kiln/SKILL.md")), "Run .claude/skills/kiln/a.sh",
		"start at the root of the git repository")
	assertContains(t, d.must("sync", "two/.claude/skills"), "1 updated") // the copy lost its run bit
	if info, err := os.Stat(d.at("two/.claude/skills/kiln/a.sh")); err != nil || info.Mode()&0o100 == 0 {
		t.Error("the run bit was not mended:", err)
	}
	installSame(t, d.read(d.at("two/.claude/skills/kiln/a.sh")), "one\ntwo\n")
	syncPublish(d.server.Caller, "kiln", "Hotter.")
	out := d.must("sync", "two/.claude/skills")
	assertContains(t, out, "1 updated")
	assertLacks(t, out, "kept")
}

func TestImportPassesOverWhatSyncAndInstallWrote(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	u := installLogin(t, s.Caller)
	syncPublish(s.Caller, "parent", "See parts/kid/SKILL.md", "parts/kid/SKILL.md", "---\nname: kid\n---\nOld.")
	dir, version := filepath.Join(u.home, ".claude", "skills"), s.Version()
	u.must("install", "claude-code")
	u.must("sync", dir)
	// As in a copy made by another installer.
	u.check(os.Remove(filepath.Join(dir, "retiring-skills", ".skillgraph-record.json")))
	assertContains(t, u.must("import", dir, "--force"), "skillgraph wrote this copy", "0 created, 0 updated")
	installSame(t, s.Version(), version)
}

func TestAFolderNameFindsItsSkillAndCannotBeTaken(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	const create = `mutation($name: String!) { createSkill(input: {name: $name, description: "d", body: ""}) { version } }`
	d.server.Create("周报整理", "Weekly.", "Report.")
	d.server.Create("synced", "Sync.", "Go.")
	d.server.Create(skill.FolderName("月报"), "Taken first.", "Go.")
	out := d.must("sync", ".")
	assertContains(t, out, "skill-16f10983", "synced-")
	assertLacks(t, out, "synced\n")
	assertContains(t, d.must("get", "skill-16f10983"), "Report.")
	assertContains(t, d.must("sync", "other", "skill-16f10983"), "1 created")
	expectCode(t, d.server.Ask(create, rig.Vars{"name": "skill-16f10983"}), "CONFLICT")
	expectCode(t, d.server.Ask(create, rig.Vars{"name": "月报"}), "CONFLICT")
}

func TestInstallersGetMetadataAsItWasWrittenAndNoNameThatBreaksAURL(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.write(d.at("in/SKILL.md"),
		"---\nname: inner\ndescription: In.\nmetadata:\n  internal: true\n  acme: {team: [a]}\n---\nGo.")
	d.write(d.at("in/c#.md"), "C#")
	d.write(d.at("in/aux.md"), "Aux")
	assertContains(t, d.must("import", "in"), "c#.md: OpenCode cannot", "aux.md: Windows cannot")
	d.must("sync", "out")
	for _, text := range []string{
		d.read(d.at("out/inner/SKILL.md")), d.server.Get("/.well-known/skills/inner/SKILL.md").Body,
	} {
		assertContains(t, text, "  internal: true\n", "    team:\n")
	}
	out := d.server.Get("/.well-known/skills/index.json").Body
	assertContains(t, out, "aux.md")
	assertLacks(t, out, "c#.md")
}

func TestFileMakesItsFolderAndHintsAtANearName(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("file", "kiln", "./scripts/fire.sh", "-o", "a/b/fire.sh")
	installSame(t, d.read(d.at("a/b/fire.sh")), "echo one")
	assertContains(t, d.exits(1, "file", "kiln", "NOTES.md"), `did you mean "notes.md"?`)
	assertContains(t, d.exits(1, "file", "kiln", "fire.sh"), `did you mean "scripts/fire.sh"?`)
}

func TestJSONOutputEscapesWhatCouldSteerATerminalAndLosesNothing(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	const body = "a\u009b31m b\u202e c\U000e0041 d\x7f é"
	d.server.Create("odd", "Odd.", body)
	out := d.must("get", "odd", "--json")
	installSame(t, skill.Visible(out), out)
	installSame(t, rig.Reply{Body: out}.At("body"), body)
}
