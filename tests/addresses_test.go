package tests

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// hosted is a repository that git reaches in place of any under some addresses.
func hosted(u *installUser, addresses ...string) repository {
	r := newRepository(u, "team/kit")
	r.skill("my skills/go", "go", "Go.")
	r.write(filepath.Join(r.dir, "my skills/go/scripts/run.sh"), "echo")
	r.write(filepath.Join(r.dir, "README.md"), "Skills.")
	r.commit()
	for _, address := range addresses {
		r.git("config", "--global", "--add", "url.file://"+filepath.Dir(filepath.Dir(r.dir))+"/.insteadOf", address)
	}
	return r
}

func TestAnAddressFromABrowserIsImportedAndPulled(t *testing.T) {
	t.Parallel()
	const kit = "https://git.example.com/team/kit"
	r := hosted(installNewUser(t), "https://git.example.com/")
	commit := r.git("rev-parse", "HEAD")
	r.git("branch", "fix/T-1")
	r.git("branch", "both")
	r.git("tag", "both")
	r.git("tag", "v1/rc")
	r.git("update-ref", "refs/pull/7/head", "HEAD")
	for _, c := range []struct{ page, ref, dir string }{
		{"/", "", ""},
		{"#readme", "", ""},
		{"?tab=readme-ov-file#install", "", ""},
		{"/#fix/T-1", "fix/T-1", ""},
		{"/tree/fix/T-1/my%20skills/", "fix/T-1", "my skills"},
		{"/tree/both", "refs/heads/both", ""},
		{"/tree/HEAD/my skills#readme", "", "my skills"},
		{"/blob/main/my%20skills/go/SKILL.md?plain=1#L3", "main", "my skills/go"},
		{"/blob/" + commit + "/my%20skills/go/scripts/run.sh#L1-L2", commit, "my skills/go"},
		{"/blob/main/README.md#install", "main", ""},
		{"/raw/refs/heads/fix/T-1/my%20skills/go/SKILL.md", "fix/T-1", "my skills/go"},
		{"/commit/" + commit[:8], commit[:8], ""},
		{"/releases/tag/v1%2Frc", "v1/rc", ""},
		{"/pull/7/files", "refs/pull/7/head", ""},
		{"/-/tree/fix/T-1/my%20skills?ref_type=heads", "fix/T-1", "my skills"},
		{"/-/tree/both?ref_type=tags", "both", ""},
		{"/src/main/my%20skills/go/SKILL.md#lines-3", "main", "my skills/go"},
		{"/src/" + commit + "/my%20skills/?at=fix%2FT-1", "fix/T-1", "my skills"},
		{"/src/branch/fix/T-1/my%20skills", "fix/T-1", "my skills"},
	} {
		r.must("import", kit+c.page, "--force")
		ref := "null"
		if c.ref != "" {
			ref = `"` + c.ref + `"`
		}
		assertContains(t, r.must("collection", "show", "commons", "--json"),
			`"url":"`+kit+`","ref":`+ref, `"path":"`+cmp.Or(c.dir, ".")+`"`)
		assertContains(t, r.must("pull"), "1 unchanged")
	}
	assertContains(t, r.exits(1, "import", kit+"/tree/nothing/here"), `no branch, tag or commit that "nothing/here"`)
	assertContains(t, r.exits(1, "import", kit+"#install"), "leave it out if it is a place on the page")
	assertContains(t, r.exits(1, "import", kit+"/tree/main/other"), kit+"/other: the repository has no such folder")
}

func TestARepositoryWhoseURLLooksLikeAPageIsStillImported(t *testing.T) {
	t.Parallel()
	r := newRepository(installNewUser(t), "group/team/src/main")
	r.skill("go", "go", "Go.")
	r.commit()
	r.git("config", "--global", "url.file://"+filepath.Join(r.dir, "../../../..")+"/.insteadOf", "https://example.com/")
	assertContains(t, r.must("import", "https://example.com/group/team/src/main"), "1 created")
}

func TestARemoteThatGitKnowsIsImportedAndPulled(t *testing.T) {
	t.Parallel()
	r := hosted(installNewUser(t), "work:")
	// This stands in for ssh, and runs git's command in the folder that has the repositories.
	ssh := filepath.Join(r.home, "ssh")
	r.write(ssh, "#!/bin/sh\nfor last; do :; done\ncd "+filepath.Dir(r.dir)+" && exec /bin/sh -c \"$last\"\n")
	r.check(os.Chmod(ssh, 0o700))
	r.env = append(r.env, "GIT_SSH_COMMAND="+ssh)
	for address, recorded := range map[string]string{
		"git.example.com:kit": "git.example.com:kit", "box:../team/kit#main": "box:../team/kit",
		"box:kit": "box:kit/", "work:team/kit": r.url(),
	} {
		r.must("import", address, "--force")
		installSame(t, r.provenance("go", "provenance.source.url"), recorded)
		assertContains(t, r.must("pull"), "1 unchanged")
	}
	for _, path := range []string{"team/kit", "kit", "./box:kit", `C:\kit`, "c:/kit", "SKILL.md:3", "example.com/a/b"} {
		assertContains(t, r.exits(1, "import", path), "no such file")
	}
}
