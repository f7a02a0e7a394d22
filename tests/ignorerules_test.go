package tests

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNothingIsReadFromACheckoutWhoseIgnoreRulesGitCannotGive(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil  func(r repository)
		remedy string
	}{
		"another owner": {
			func(r repository) { r.env = append(r.env, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1") },
			"git config --global --add safe.directory",
		},
		"no git": {
			func(r repository) { r.env = append(r.env, "PATH="+filepath.Dir(r.program)) },
			"install git",
		},
		"a damaged index": {
			func(r repository) { r.write(filepath.Join(r.dir, ".git", "index"), "damaged") },
			"mend that",
		},
		"rules that git will not open": {
			func(r repository) {
				r.check(os.Rename(filepath.Join(r.dir, ".gitignore"), filepath.Join(r.dir, "rules")))
				r.check(os.Symlink("rules", filepath.Join(r.dir, ".gitignore")))
			},
			".gitignore",
		},
		"a damaged checkout among the skill's files": {
			func(r repository) {
				r.write(filepath.Join(r.dir, "skills/db/scripts/tool/.git"), "gitdir: nowhere")
				r.write(filepath.Join(r.dir, "skills/db/scripts/tool/key"), "secret")
			},
			"mend that",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepository(installNewUser(t), "repository")
			r.skill("skills/db", "db", "Query.")
			r.write(filepath.Join(r.dir, ".gitignore"), "local.json\n")
			r.commit()
			r.write(filepath.Join(r.dir, "skills/db/local.json"), "secret")
			c.spoil(r)

			skills := filepath.Join(r.dir, "skills")
			for _, command := range []string{"import", "propose", "lint"} {
				assertContains(t, r.exits(1, command, skills), "git cannot say which files", c.remedy, "--keep-ignored")
			}
			r.exits(1, "get", "db")
			r.must("import", skills, "--keep-ignored")
			installSame(t, r.must("file", "db", "local.json"), "secret")
		})
	}
}
