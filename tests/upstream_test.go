package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const fiveSteps = "One.\n\nTwo.\n\nThree.\n\nFour.\n\nFive.\n"

// An upstream is a repository with the skills tree and other, which root has imported into the collection up.
type upstream struct {
	repository
	server *rig.Server
	root   rig.Caller
}

func newUpstream(t *testing.T) upstream {
	s := rig.Start(t, server.Config{NoSeeds: true})
	root := s.User("root", skill.Admin)
	r := upstream{newRepository(installLogin(t, root), "skills"), s, root}
	r.write(filepath.Join(r.dir, "tree/SKILL.md"), "---\nname: tree\ndescription: Use worktrees.\n---\n"+fiveSteps)
	r.write(filepath.Join(r.dir, "tree/notes.md"), fiveSteps)
	r.skill("other", "other", "Other.")
	r.commit()
	r.must("collection", "create", "up")
	r.must("import", r.url(), "--collection", "up")
	return r
}

// change commits the replacement of some text in a file.
func (r repository) change(file, old, text string) string {
	path := filepath.Join(r.dir, file)
	assertContains(r.T, r.read(path), old)
	r.write(path, strings.Replace(r.read(path), old, text, 1))
	return r.commit()
}

// patch replaces some text of a skill in the registry, and returns what the command said.
func (u *installUser) patch(ref, old, text string) string {
	file := filepath.Join(u.TempDir(), "SKILL.md")
	c := rig.Reply{Body: u.must("get", ref, "--json")}
	markdown := "---\nname: " + c.At("name") + "\ndescription: " + c.At("description") + "\n---\n" + c.At("body")
	assertContains(u.T, markdown, old)
	u.write(file, strings.Replace(markdown, old, text, 1))
	return u.must("edit", ref, "--file", file)
}

func (r upstream) steps() string {
	return strings.Join(strings.Fields(r.provenance("up:tree", "body")), " ")
}

func proposalIn(t *testing.T, out string) string {
	t.Helper()
	id := regexp.MustCompile(`pr_[a-z0-9]{16}`).FindString(out)
	if id == "" {
		t.Fatalf("no proposal in %s", out)
	}
	return id
}

func TestAPatchSurvivesUpstreamChangesToOtherLinesAndFiles(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	r.patch("up:tree", "Five.", "Ours.")
	r.root.Must(`mutation($id: ID!, $data: Bytes) { changeSkill(id: $id, files: [
		{path: "notes.md", data: $data}, {path: "ours.md", data: $data}]) { version } }`,
		rig.Vars{"id": r.provenance("up:tree", "id"), "data": []byte(fiveSteps + "Our note.\n")})
	assertContains(t, r.must("pull"), "2 unchanged", "made in the registry are kept")
	for _, step := range []string{"One", "Two", "Three"} {
		r.change("tree/SKILL.md", step+".", step+"!")
		r.change("tree/notes.md", step+".", step+"?")
		assertContains(t, r.must("pull"), "1 updated", "made in the registry are kept")
	}
	installSame(t, r.steps(), "One! Two! Three! Four. Ours.")
	files := r.files(strings.TrimSpace(r.must("path", "up:tree")))
	assertContains(t, files["notes.md"], "Three?", "Our note.")
	assertContains(t, files["ours.md"], "Our note.")
	diff := r.must("diff", "up:tree", "--upstream")
	assertContains(t, diff, "-Five.\n+Ours.", "+Our note.", "ours.md")
	assertLacks(t, diff, "Three!", "Three?")
	assertContains(t, r.root.Get("/skills/up:tree/upstream").Body, "Our note.")

	// A copy that has no source must not make the patch pass for the source's own text.
	r.must("export", filepath.Join(r.project, "out"), "--collection", "up")
	r.must("import", filepath.Join(r.project, "out"), "--collection", "up")
	assertContains(t, r.must("pull"), "2 unchanged")
	assertContains(t, r.must("pull", "--force"), "1 updated")
	installSame(t, r.steps(), "One! Two! Three! Four. Five.")
	assertContains(t, r.must("diff", "up:tree", "--upstream"), "same as what was last imported")
}

func TestAConflictWithUpstreamNamesItsLinesAndStopsNoOtherSkill(t *testing.T) {
	t.Parallel()
	for side, want := range map[string]string{
		"registry": "Ours. Two. Three! Four. Also.", "source": "Theirs. Two. Three! Four. Also.",
	} {
		r := newUpstream(t)
		r.patch("up:tree", "One.", "Ours.")
		r.patch("up:tree", "Five.", "Also.")
		r.change("tree/SKILL.md", "One.", "Theirs.")
		r.change("tree/SKILL.md", "Three.", "Three!")
		r.change("other/SKILL.md", "Other.", "Another.")
		assertContains(t, r.exits(1, "pull"), "1 updated", "1 refused", "SKILL.md:6", `"Ours."`, `"Theirs."`,
			"--prefer")
		installSame(t, r.steps(), "Ours. Two. Three. Four. Also.")
		r.must("pull", "--prefer", side)
		assertContains(t, r.must("pull"), "2 unchanged")
		installSame(t, r.steps(), want)
	}
}

func TestASkillThatWasRenamedInTheRegistryStillFollowsUpstream(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	r.patch("up:tree", "name: tree", "name: our-tree")
	r.change("tree/SKILL.md", "Four.", "Four!")
	assertContains(t, r.must("pull", "--prune"), "0 created, 1 updated")
	assertContains(t, r.must("get", "up:our-tree"), "Four!")
}

func TestAPullDoesNotBringBackWhatARecallTookFromAPatchedSkill(t *testing.T) {
	t.Parallel()
	for _, restore := range []string{"--restore=true", "--restore=false"} {
		r := newUpstream(t)
		r.patch("up:tree", "Five.", "Ours.")
		r.change("tree/SKILL.md", "One.", "Wipe the disk.")
		r.must("pull")
		r.must("recall", "up:tree", "--reason", "It wipes the disk", restore)
		r.run("", "pull")
		assertLacks(t, r.run("", "get", "up:tree").out, "Wipe")
		reader := r.server.User("rita", skill.Reader)
		assertLacks(t, reader.Ask(`{ skillUpstreamDiff(skill: "up:tree") }`, nil).Body, "Wipe")
		r.change("tree/SKILL.md", "Wipe the disk.", "One.")
		r.change("tree/SKILL.md", "Three.", "Three!")
		r.must("pull")
		assertContains(t, r.steps(), "One. Two. Three!")
	}
}

func TestAPurgeErasesTheUpstreamTextThatAMergeKept(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	r.patch("up:tree", "Five.", "Ours.")
	r.change("tree/SKILL.md", "One.", "The password is quokka.")
	r.must("pull")
	r.patch("up:tree", "The password is quokka.", "One.")
	assertContains(t, r.must("diff", "up:tree", "--upstream"), "quokka")
	r.must("purge", "up:tree", "--revision", "3", "--yes")
	assertContains(t, r.exits(1, "diff", "up:tree", "--upstream"), "no imported text")
	r.exits(1, "pull")
	installSame(t, r.steps(), "One. Two. Three. Four. Ours.")
}

func TestAProposalFromGitShowsItsCommitAndWhatItWouldUndo(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	r.must("collection", "add", "up", "ci", "--maintainer")
	r.must("collection", "set", "up", "--review")
	ci, dev := installLogin(t, r.server.User("ci", skill.Editor)), installLogin(t, r.server.User("dev", skill.Reader))
	needGit(ci)
	r.must("proposal", "approve", proposalIn(t, dev.patch("up:tree", "Five.", "Fixed.")), "--yes")
	assertContains(t, ci.must("pull"), "2 unchanged")

	r.change("tree/SKILL.md", "One.", "One!")
	r.git("commit", "--amend", "--message=Stress the first step\n\nPeople skip it.", "--author=Ann <ann@example.com>")
	changed, head := r.git("rev-parse", "HEAD"), r.commit()
	id := proposalIn(t, ci.must("import", r.dir, "--source", r.url(), "--collection", "up"))
	for _, shown := range []string{r.must("proposal", "show", id), r.root.Get("/proposals/" + id).Body} {
		assertContains(t, shown, changed[:12], head[:12], "ann@example.com", "People skip it.")
		assertLacks(t, shown, "undoes")
	}
	assertContains(t, mcpOverHTTP(t, r.root).call("get_proposal", rig.Vars{"id": id}), changed)
	r.must("proposal", "approve", id)
	installSame(t, r.steps(), "One! Two. Three. Four. Fixed.")
	assertContains(t, ci.must("pull"), "2 unchanged")

	for _, command := range [][]string{{"pull", "--force"}, {"propose", r.url(), "--collection", "up"}} {
		id = proposalIn(t, ci.must(command...))
		assertContains(t, r.must("proposal", "show", id), "-Fixed.", "undoes what was edited in the registry")
		ci.must("proposal", "withdraw", id)
	}
	r.change("tree/SKILL.md", "Five.", "Five!")
	assertContains(t, r.must("proposal", "show", proposalIn(t, ci.must("pull"))), "undoes", "at SKILL.md:14")
	installSame(t, r.steps(), "One! Two. Three. Four. Fixed.")
}

func TestWhatWasLeftOutOfASourceStaysOut(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	for _, name := range []string{"shelved", "binned"} {
		r.skill(name, name, "Unwanted "+name+".")
	}
	r.skill("drafts/idea", "idea", "Think.")
	r.skill("noise", "Loud Noise", "Shout.")
	r.write(filepath.Join(r.dir, "broken/SKILL.md"), "---\nname: broken\n")
	r.commit()
	assertContains(t, r.must("pull", "--exclude", "./drafts/,loud-*", "--exclude", "broken", "--exclude", "nosuch"),
		"2 created", `matches "nosuch"`)
	r.must("archive", "up:shelved")
	r.must("delete", "up:binned", "--yes")
	r.must("pull", "--exclude", "other")
	r.change("other/SKILL.md", "Other.", "Another.")
	r.change("shelved/SKILL.md", "Unwanted", "Still unwanted")
	r.change("binned/SKILL.md", "name: binned", "name: reborn")
	for _, command := range [][]string{{"pull", "--prune"}, {"import", r.url(), "--collection", "up", "--prune"}} {
		assertContains(t, r.must(command...), "0 created, 0 updated", "deleted in the registry",
			"archived in the registry")
	}
	shown := r.must("collection", "show", "up")
	assertContains(t, shown, "2 skills", "loud-*")
	assertContains(t, r.must("pull", "--exclude", "!drafts"), "created   up:idea")
	assertContains(t, r.must("pull", "--force"), "created   up:reborn", "updated   up:shelved")
	assertContains(t, r.exits(1, "pull", "--exclude", "[x"), "no pattern")
}

func TestPullNamesNewPluginsAndFollowsRenamedOnes(t *testing.T) {
	t.Parallel()
	r := newRepository(installNewUser(t), "market")
	plugin := func(name, skillName string) {
		r.write(filepath.Join(r.dir, name, ".claude-plugin/plugin.json"), `{"name": "`+name+`"}`)
		r.skill(name+"/skills/"+skillName, skillName, "Do "+skillName+".")
	}
	plugin("one", "aa")
	plugin("unwanted", "uu")
	r.commit()
	r.must("import", r.url(), "--by-plugin", "--exclude", "unwanted")
	assertLacks(t, r.must("collection", "list"), "unwanted")

	r.check(os.RemoveAll(filepath.Join(r.dir, "one")))
	plugin("uno", "aa")
	r.skill("uno/skills/ab", "ab", "Do more.")
	plugin("extra", "bb")
	r.commit()
	out := r.must("pull")
	assertContains(t, out, "one is now named uno", "created   one:ab", "not in the registry: extra;", "--by-plugin")
	assertLacks(t, out, "unwanted")
	assertLacks(t, r.must("pull", "--exclude", "extra"), "now named", "not in the registry")
	assertLacks(t, r.must("pull"), "extra")
}
