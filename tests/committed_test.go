package tests

import (
	"os"
	"path/filepath"
	"testing"
)

const runScript = "#!/bin/sh\n# $Id$\necho hi\n"

// convertible commits a skill that has every kind of file which a checkout may write in another way.
func convertible(u *installUser, attributes string) repository {
	r := newRepository(u, "origin")
	r.skill("skills/go", "go", "Run run.sh, which reads ../shared/env.sh for settings.")
	r.skill("store/far", "far", "Reached by a link.")
	for name, text := range map[string]string{
		"skills/go/run.sh": runScript, "skills/go/notes.txt": "one\ntwo\n", "skills/go/run.bat": "one\r\ntwo\r\n",
		"skills/go/lib/a b.py": "a = 1\n", "skills/shared/env.sh": "A=1\n", "skills/shared/docs/use.md": "Use it.\n",
	} {
		r.write(filepath.Join(r.dir, name), text)
	}
	r.check(os.Chmod(filepath.Join(r.dir, "skills/go/run.sh"), 0o700))
	for name, target := range map[string]string{
		"skills/go/docs": "../shared/docs", "skills/go/again.sh": "run.sh", "skills/far": "../store/far",
	} {
		r.check(os.Symlink(target, filepath.Join(r.dir, name)))
	}
	r.commit()
	r.write(filepath.Join(r.dir, ".gitattributes"), attributes)
	r.git("add", ".gitattributes")
	r.git("commit", "--quiet", "--message=Attributes")
	return r
}

func (r repository) clone(options ...string) repository {
	c := repository{r.installUser, filepath.Join(r.TempDir(), "clone")}
	r.git(append(append([]string{"clone", "--quiet"}, options...), r.url(), c.dir)...)
	return c
}

func (u *installUser) isExecutable(skill, name string) bool {
	info, err := os.Stat(filepath.Join(u.folder(skill), name))
	u.check(err)
	return info.Mode()&0o100 != 0
}

func TestACommitGivesTheSameSkillsWhateverTheCheckoutsSettings(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		attributes string
		settings   []string
		after      func(c repository)
	}{
		"autocrlf":   {settings: []string{"core.autocrlf", "true"}},
		"core.eol":   {attributes: "*.sh text\n", settings: []string{"core.eol", "crlf"}},
		"attributes": {attributes: "*.sh eol=crlf ident\n*.txt working-tree-encoding=UTF-16\n"},
		"no links":   {settings: []string{"core.symlinks", "false"}},
		"no modes": {after: func(c repository) {
			c.git("config", "core.fileMode", "false")
			c.check(os.Chmod(filepath.Join(c.dir, "skills/go/run.sh"), 0o600))
			c.check(os.Chmod(filepath.Join(c.dir, "skills/go/notes.txt"), 0o700))
		}},
		"overlooked changes": {after: func(c repository) {
			c.git("update-index", "--assume-unchanged", "skills/go/run.sh", "skills/go/lib/a b.py")
			c.git("update-index", "--skip-worktree", "skills/go/SKILL.md")
			c.write(filepath.Join(c.dir, "skills/go/run.sh"), "my password")
			c.skill("skills/go", "go", "Mine.")
			c.check(os.RemoveAll(filepath.Join(c.dir, "skills/go/lib")))
			assertContains(c.T, c.must("import", c.dir, "--dry-run"),
				"overlook the changes to skills/go/SKILL.md, skills/go/run.sh")
		}},
		"a sparse checkout": {after: func(c repository) {
			c.git("sparse-checkout", "set", "--no-cone", "SKILL.md", "/skills/far")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := convertible(installNewUser(t), c.attributes)
			if c.settings != nil {
				r.git(append([]string{"config", "--global"}, c.settings...)...)
			}
			clone := r.clone()
			if c.after != nil {
				c.after(clone)
			}
			assertContains(t, r.must("import", clone.dir, "--path", "skills"), "2 created")
			installSame(t, r.provenance("go", "provenance.source.commit"), r.git("rev-parse", "HEAD"))
			files := r.files(r.folder("go"))
			delete(files, "SKILL.md")
			installSame(t, files, map[string]string{
				"run.sh": runScript, "again.sh": runScript, "notes.txt": "one\ntwo\n", "run.bat": "one\r\ntwo\r\n",
				"lib/a b.py": "a = 1\n", "docs/use.md": "Use it.\n",
			})
			installSame(t, r.read(filepath.Join(r.folder("go"), "../shared/env.sh")), "A=1\n")
			installSame(t, []bool{r.isExecutable("go", "run.sh"), r.isExecutable("go", "notes.txt")},
				[]bool{true, false})
			assertContains(t, r.must("import", r.url(), "--path", "skills"), "0 updated, 2 unchanged")
		})
	}
}

func TestAnEditedSkillIsPublishedAsItWouldBeCommitted(t *testing.T) {
	t.Parallel()
	r := convertible(installNewUser(t), "*.sh ident\n")
	c := r.clone("-c", "core.autocrlf=true", "-c", "core.symlinks=false", "-c", "core.safecrlf=true")
	c.git("config", "core.fileMode", "false")
	at := func(name string) string { return filepath.Join(c.dir, "skills/go", name) }
	c.write(at("run.sh"), c.read(at("run.sh"))+"echo more\r\n")
	c.check(os.Chmod(at("run.sh"), 0o600))
	c.write(at("run.bat"), "three\r\n")
	c.write(at(`new "one".py`), "b = 2\r\n")
	before := c.files(filepath.Join(c.dir, ".git"))

	c.must("import", c.dir)
	installSame(t, c.files(filepath.Join(c.dir, ".git")), before)
	assertLacks(t, c.must("get", "go"), "commit=")
	installSame(t, c.must("file", "go", "again.sh"), runScript+"echo more\n")
	installSame(t, c.isExecutable("go", "run.sh"), true)
	c.git("config", "core.safecrlf", "false")
	c.commit()
	assertContains(t, c.must("import", c.dir), "0 updated, 2 unchanged")
}

func TestALinkThatIsTextCanBeNamed(t *testing.T) {
	t.Parallel()
	r := convertible(installNewUser(t), "")
	r.check(os.Symlink("store", filepath.Join(r.dir, "all")))
	r.commit()
	c := r.clone("-c", "core.symlinks=false")
	for _, name := range []string{"skills/far", "all", "all/far"} {
		assertContains(t, c.must("import", filepath.Join(c.dir, name), "--dry-run"), "created   far")
	}
}

func TestASkillHasNoCommitIfAFileThatItTakesFromOutsideIsEdited(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"env.sh", "docs/use.md"} {
		r := convertible(installNewUser(t), "")
		r.write(filepath.Join(r.dir, "skills/shared", name), "Edited.\n")
		r.must("import", r.dir)
		assertLacks(t, r.must("get", "go"), "commit=")
		assertContains(t, r.must("get", "far"), "commit=")
	}
}

func TestARepositoryWithSHA256IsImportedAndPulled(t *testing.T) {
	t.Parallel()
	r := newRepository(installNewUser(t), "long")
	r.check(os.RemoveAll(filepath.Join(r.dir, ".git")))
	r.git("init", "--quiet", "--object-format=sha256")
	r.skill("go", "go", "Go.")
	r.write(filepath.Join(r.dir, "go/run.sh"), runScript)
	first := r.commit()
	r.must("import", r.url())
	installSame(t, r.provenance("go", "provenance.source.commit"), first)
	assertContains(t, r.must("import", r.clone("-c", "core.autocrlf=true").dir), "1 unchanged")
	r.skill("go", "go", "Go on.")
	r.commit()
	assertContains(t, r.must("pull"), "1 updated")
}
