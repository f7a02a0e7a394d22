package tests

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// at makes the commits of fn at a time.
func (r repository) at(date string, fn func()) {
	usual := r.env
	r.env = append(slices.Clone(usual), "GIT_COMMITTER_DATE="+date+"T12:00:00Z")
	fn()
	r.env = usual
}

func TestACloneThatIsBehindIsRefusedHoweverLittleItKnows(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	r.at("2020-01-01", func() { r.change("tree/SKILL.md", "One.", "Limit 100.") })
	old := r.git("rev-parse", "HEAD")
	fetched, unfetched, shallow, ownWork := r.clone(), r.clone(), r.clone("--depth=1"), r.clone()
	r.at("2020-02-01", func() {
		r.change("tree/SKILL.md", "Limit 100.", "Limit 50.")
		r.skill("newer", "newer", "Newer.")
		r.commit()
		r.commit()
	})
	r.must("pull")
	fetched.git("fetch", "--quiet")
	ownWork.change("other/SKILL.md", "Other.", "Mine.")
	ownWork.git("fetch", "--quiet")
	for _, location := range []string{
		fetched.dir, unfetched.dir, shallow.dir, ownWork.dir, r.url() + "#" + old, filepath.Join(fetched.dir, "tree"),
	} {
		assertContains(t, r.exits(1, "import", location, "--collection", "up", "--prune"), "behind", "--force")
		assertContains(t, r.must("list", "--collection", "up"), "newer")
		assertContains(t, r.steps(), "Limit 50.")
	}
	r.must("import", r.url()+"#"+old, "--collection", "up", "--force", "--prune")
	assertContains(t, r.steps(), "Limit 100.")
	r.must("pull")
	r.must("import", r.url()+"#main", "--collection", "up")
	assertContains(t, r.steps(), "Limit 50.")
}

func TestALaterCommitIsImportedAndAShallowCloneSaysWhatItCannotTell(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	r.change("tree/SKILL.md", "One.", "One!")
	assertLacks(t, r.must("import", r.clone("--depth=1").dir, "--collection", "up"), "warning")
	r.commit()
	r.change("tree/SKILL.md", "Two.", "Two!")
	assertContains(t, r.must("import", r.clone("--depth=1").dir, "--collection", "up"), "shallow", "1 updated")

	r.git("reset", "--quiet", "--hard", "HEAD~2") // the history is rewritten
	r.at("2090-01-01", func() { r.change("tree/SKILL.md", "Three.", "Three!") })
	assertContains(t, r.must("import", r.clone().dir, "--collection", "up"), "in its history", "1 updated")
}

func TestSkillsThatWereImportedWithoutACheckpointAreGuardedByTheirCommits(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	old := r.clone()
	head := r.change("other/SKILL.md", "Other.", "Another.")
	r.root.Must(`mutation($url: String!, $commit: String) { createCollection(name: "early") { name }
		importSkills(collection: "early", skills: [
			{name: "other", description: "d", body: "", source: {url: $url, path: "other", commit: $commit}}
		]) { version } }`, rig.Vars{"url": r.url(), "commit": head})
	old.git("fetch", "--quiet")
	assertContains(t, r.exits(1, "import", old.dir, "--collection", "early"), "behind")
}

func TestACheckoutOfAnotherBranchSaysWhichOneAPullFollows(t *testing.T) {
	t.Parallel()
	r := newUpstream(t)
	r.git("branch", "draft")
	r.must("import", r.url()+"#draft", "--collection", "up")
	r.change("tree/SKILL.md", "One.", "One!")
	assertContains(t, r.must("import", r.clone().dir, "--collection", "up"), "a pull still follows draft")
	assertContains(t, r.exits(1, "pull"), "behind")
	assertContains(t, r.steps(), "One!")
}
