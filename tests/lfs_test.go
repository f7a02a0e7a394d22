package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const lfsAttributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n"

func pointerTo(content string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid %s\nsize %d\n",
		skill.Digest([]byte(content)), len(content))
}

func TestASkillsLFSFilesArriveWhole(t *testing.T) {
	t.Parallel()
	program, err := exec.LookPath("git-lfs")
	storetest.Require(t, err == nil, "git-lfs")
	r := newRepository(installNewUser(t), "media")
	r.env = append(r.env, r.env[len(r.env)-1]+string(os.PathListSeparator)+filepath.Dir(program))
	r.git("lfs", "install", "--skip-repo")
	r.skill("deck", "deck", "Use ../shared/font.bin too.")
	r.skill("lost", "lost", "Its file was never pushed.")
	for name, text := range map[string]string{
		".gitattributes": lfsAttributes, "deck/logo, [big].bin": "logo", "shared/font.bin": "font",
		"demo.bin": pointerTo("never pushed"), "lost/gone.bin": pointerTo("never pushed"),
	} {
		r.write(filepath.Join(r.dir, name), text)
	}
	r.commit()
	r.git("config", "--global", "lfs.fetchexclude", "*")
	r.env = append(r.env, "GIT_LFS_SKIP_SMUDGE=1")

	out := r.exits(1, "import", r.url())
	assertContains(t, out, "created   deck", "lost/gone.bin: it is kept in Git LFS, and git-lfs could not download it")
	assertLacks(t, out, "skillgraph-import-")
	installSame(t, r.must("file", "deck", "logo, [big].bin"), "logo")
	installSame(t, r.read(filepath.Join(r.folder("deck"), "../shared/font.bin")), "font")
	assertContains(t, r.exits(1, "import", r.dir), "0 updated, 1 unchanged, 1 refused")
	assertContains(t, r.exits(1, "import", r.clone().dir), "0 unchanged, 2 refused", "git lfs pull")
}

func TestWithoutGitLFSOnlyTheSkillsThatNeedItAreRefused(t *testing.T) {
	t.Parallel()
	r := newRepository(installNewUser(t), "media")
	r.skill("plain", "plain", "A pointer looks like pointer.md here.")
	r.skill("deck", "deck", "Has a logo.")
	r.skill("needy", "needy", "Use ../demo.bin too.")
	for name, text := range map[string]string{
		".gitattributes": lfsAttributes, "deck/logo.bin": pointerTo("logo"), "demo.bin": pointerTo("demo"),
		"plain/pointer.md": pointerTo("sample") + "That is all.\n",
	} {
		r.write(filepath.Join(r.dir, name), text)
	}
	r.commit()
	r.git("config", "--global", "filter.lfs.process", "git-lfs filter-process")
	r.git("config", "--global", "filter.lfs.required", "true")
	onlyGit := t.TempDir()
	program, _ := exec.LookPath("git")
	r.check(os.Symlink(program, filepath.Join(onlyGit, "git")))
	r.env = append(r.env, "PATH="+onlyGit)

	assertContains(t, r.exits(1, "import", r.url()), "created   plain", "2 refused",
		"deck/logo.bin: it is kept in Git LFS, and git-lfs is not installed", "media/demo.bin: it is kept")
	r.write(filepath.Join(r.dir, "demo.bin"), pointerTo("demo")) // so that git looks at it again
	assertContains(t, r.exits(1, "import", r.dir), "1 unchanged, 2 refused", "deck/logo.bin: it is a Git LFS pointer")
}

func TestAPointerInAZipNeverReplacesTheRealFile(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	const document = "---\nname: deck\ndescription: Decks.\n---\nMake one."
	u.write(filepath.Join(u.project, "real.zip"), zipOf(t, "deck/SKILL.md", document, "deck/logo.bin", "logo"))
	u.must("import", "real.zip")
	u.write(filepath.Join(u.project, "download.zip"), zipOf(t, "deck/SKILL.md", document,
		"deck/logo.bin", strings.ReplaceAll(pointerTo("logo"), "\n", "\r\n")))
	u.write(filepath.Join(u.project, "deck.skill"), pointerTo("a zip"))
	for _, name := range []string{"download.zip", "deck.skill"} {
		assertContains(t, u.exits(1, "import", name, "--force"), "it is a Git LFS pointer", "git lfs pull")
		assertContains(t, u.exits(1, "lint", name), "it is a Git LFS pointer")
	}
	installSame(t, u.must("file", "deck", "logo.bin"), "logo")
}
