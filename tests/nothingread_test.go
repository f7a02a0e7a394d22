package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAnImportThatReadsNothingNamesTheCause(t *testing.T) {
	t.Parallel()
	r := newRepository(installNewUser(t), "kit")
	assertContains(t, r.exits(1, "import", r.url()), "it has no commits")
	r.skill("skills/go", "go", "Go.")
	r.skill("app/testdata/dummy", "dummy", "For tests.")
	r.skill("web/node_modules/dep", "dep", "Installed.")
	for name, text := range map[string]string{
		"flat/one.md": "---\nname: one\ndescription: One.\n---\nGo.", "empty/.DS_Store": "", "bad/x.zip": "no zip",
		"linked/keep": "", "broken/keep": "",
	} {
		r.write(filepath.Join(r.dir, name), text)
	}
	r.check(os.Symlink("../skills", filepath.Join(r.dir, "linked/skills")))
	r.check(os.Symlink("../gone", filepath.Join(r.dir, "broken/go")))
	r.check(os.MkdirAll(filepath.Join(r.dir, "vendor/sub"), 0o700))
	r.git("update-index", "--add", "--cacheinfo", "160000,"+r.commit()+",vendor/sub")
	r.commit()
	for _, from := range []string{r.dir, r.url()} {
		for folder, cause := range map[string]string{
			"app": "test fixtures: dummy", "web": "installed or compiled code", "flat": "is not named SKILL.md",
			"linked": "it is a link; name it", "broken": `a broken link, to "../gone"`, "vendor": "it is a submodule",
			"bad/x.zip": "not a valid zip",
		} {
			out := r.exits(1, "import", from, "--path", folder)
			assertContains(t, out, cause)
			assertLacks(t, out, "no SKILL.md", "skillgraph-import-")
		}
		assertContains(t, r.exits(1, "import", from, "--path", "empty"), "there is no SKILL.md")
		for _, named := range []string{"linked/skills", "app/testdata", "flat/one.md"} {
			out := r.must("import", from, "--path", named, "--dry-run")
			assertContains(t, out, "1 created")
			assertLacks(t, out, "skillgraph-import-")
		}
	}
	assertContains(t, r.must("lint", r.dir, "--strict"), "flat/one.md: skipped", "test fixtures: dummy")
}

func TestAConflictThatGitKnowsOfIsRefusedEvenInACodeFence(t *testing.T) {
	t.Parallel()
	r := newRepository(installNewUser(t), "kit")
	edit := func(command string) {
		r.write(filepath.Join(r.dir, "go/SKILL.md"),
			"---\nname: go\ndescription: Go.\n---\nIf there is a conflict:\n\n```sh\n"+command+"\n```\n")
		r.commit()
	}
	edit("wait")
	r.git("branch", "topic")
	edit("stop")
	r.git("switch", "--quiet", "topic")
	edit("retry")
	merge := exec.Command("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "merge", "main")
	merge.Dir, merge.Env = r.dir, r.env
	out, _ := merge.CombinedOutput()
	assertContains(t, string(out), "CONFLICT")
	for _, command := range []string{"lint", "import"} {
		assertContains(t, r.exits(1, command, r.dir), "go/SKILL.md:8: ", "it has conflict markers", "git add")
	}
}
