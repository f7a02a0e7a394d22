package tests

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A repository is a git checkout that a user works in.
type repository struct {
	*installUser
	dir string
}

// needGit puts git on the user's PATH.
func needGit(u *installUser) {
	git, err := exec.LookPath("git")
	if err != nil {
		u.Skip("this needs git")
	}
	u.env = append(u.env, "PATH="+filepath.Dir(u.program)+string(os.PathListSeparator)+filepath.Dir(git))
}

func newRepository(u *installUser, name string) repository {
	needGit(u)
	r := repository{u, filepath.Join(u.TempDir(), name)}
	u.check(os.MkdirAll(r.dir, 0o700))
	r.git("init", "--quiet", "--initial-branch=main")
	return r
}

func (r repository) git(args ...string) string {
	r.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	command.Dir, command.Env = r.dir, r.env
	out, err := command.CombinedOutput()
	if err != nil {
		r.Fatalf("git %q: %s", args, out)
	}
	return strings.TrimSpace(string(out))
}

func (r repository) url() string { return "file://" + r.dir }

func (r repository) skill(folder, name, body string) {
	r.write(filepath.Join(r.dir, folder, "SKILL.md"), "---\nname: "+name+"\ndescription: "+body+"\n---\n"+body+"\n")
}

func (r repository) commit() string {
	r.git("add", "--all")
	r.git("commit", "--quiet", "--allow-empty", "--message=Work")
	return r.git("rev-parse", "HEAD")
}

func (u *installUser) provenance(ref, field string) string {
	return rig.Reply{Body: u.must("get", ref, "--json")}.At(field)
}

func TestImportFromGitRecordsTheSourceAndPullFollowsIt(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	r := newRepository(u, "skills")
	r.skill("skills/deploy", "deploy", "Ship it.")
	r.skill("skills/audit", "audit", "Check it.")
	r.skill("drafts/idea", "idea", "Think.")
	first := r.commit()
	r.git("tag", "v1")
	u.must("collection", "create", "pay")
	assertContains(t, u.must("import", r.url()+"#main", "--path", "skills", "--collection", "pay"), "2 created")
	installSame(t, u.provenance("pay:deploy", "provenance.source"),
		`{"commit":"`+first+`","path":"skills/deploy","plugin":null,"ref":"main","url":"`+r.url()+`"}`)
	assertContains(t, u.must("get", "pay:deploy"), `source="`+r.url()+`" path="skills/deploy" commit="`+first)

	r.skill("skills/audit", "audit", "Check it twice.")
	second := r.commit()
	assertContains(t, u.must("pull", "pay"), "0 created, 1 updated, 1 unchanged")
	installSame(t,
		[]string{
			u.provenance("pay:deploy", "provenance.revision"), u.provenance("pay:audit", "provenance.source.commit"),
		}, []string{"1", second})
	for _, ref := range []string{"v1", first, first[:8]} {
		assertContains(t, u.must("import", r.url()+"#"+ref, "--collection", "pay", "--path", "skills", "--dry-run",
			"--force"), "1 updated")
	}
	r.git("remote", "add", "origin", r.url())
	assertContains(t, u.must("import", r.dir, "--path", "skills", "--collection", "pay"), "2 unchanged")
	installSame(t, u.provenance("pay:deploy", "provenance.source.ref"), "main")
	assertContains(t, u.must("import", r.url()+"#v1", "--path", "skills", "--collection", "pay", "--force"),
		"followed main, and will now follow v1")
	assertContains(t, u.exits(1, "import", r.url()+"#nothing"), "git could not fetch")
	assertContains(t, u.exits(1, "import", r.url(), "--collection", "pai"), `did you mean "pay"`)
}

func TestPruneArchivesWhatLeftThatSourceAndNothingElse(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	r, other := newRepository(d.installUser, "a"), newRepository(d.installUser, "b")
	for _, name := range []string{"stays", "goes", "breaks", "named", "moved"} {
		r.skill(name, name, "All about what "+name+" does.")
	}
	other.skill("theirs", "theirs", "Theirs.")
	r.commit()
	other.commit()
	d.must("import", r.url(), other.url())
	ids := []string{d.provenance("named", "id"), d.provenance("moved", "id")}

	r.git("rm", "-r", "--quiet", "goes", "moved")
	r.skill("named", "renamed", "Quite new words.")
	r.skill("deep/elsewhere", "elsewhere", "All about what moved does.")
	r.skill("fresh", "fresh", "Fresh.")
	r.write(filepath.Join(r.dir, "breaks/SKILL.md"), "---\nname: breaks\n")
	r.commit()
	out := d.exits(1, "import", r.url())
	assertContains(t, out, "left      goes", "--prune archives it", `it was named "moved"`)
	assertLacks(t, out, "left      breaks")
	installSame(t, []string{d.provenance("renamed", "id"), d.provenance("elsewhere", "id")}, ids)
	assertContains(t, d.exits(1, "import", r.url(), "--prune"), "archived  goes", "1 archived")
	out = d.must("list")
	assertContains(t, out, "kiln", "theirs", "breaks")
	assertLacks(t, out, "goes")

	r.skill("goes", "goes", "All about what goes does.")
	r.git("rm", "-r", "--quiet", "breaks")
	r.commit()
	assertContains(t, d.must("import", r.url()), "updated   goes")
	other.git("rm", "-r", "--quiet", "theirs")
	other.commit()
	assertContains(t, d.exits(1, "import", other.url(), "--prune"), "nothing was pruned")
	d.must("get", "theirs")
}

func TestASkillFromAnotherSourceIsAConflictAndOneWithoutIsAdopted(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	a, b := newRepository(u, "a"), newRepository(u, "b")
	a.skill("one/deploy", "deploy", "Ship the ledger.")
	b.skill("deploy", "deploy", "Ship the app.")
	a.commit()
	b.commit()
	u.must("import", a.dir) // it has no remote yet
	assertContains(t, u.exits(1, "import", b.dir), "came from local:", "--collection")

	a.git("remote", "add", "origin", "https://ann:s3cret@git.example.com/pay/skills.git")
	assertContains(t, u.must("import", a.dir), "1 unchanged")
	out := u.must("get", "deploy")
	assertContains(t, out, `source="https://git.example.com/pay/skills.git" path="one/deploy" commit=`, "revision=1")
	assertLacks(t, out, "s3cret")
	assertContains(t, u.exits(1, "import", b.url()), "git.example.com/pay/skills.git", b.url(), "--collection")

	a.git("remote", "set-url", "origin", "git@git.example.com:pay/skills")
	a.skill("one/deploy", "deploy", "Not committed.")
	u.must("import", filepath.Join(a.dir, "one"))
	out = u.must("get", "deploy")
	assertContains(t, out, "Not committed.")
	assertLacks(t, out, "commit=")
	a.skill("two/deploy", "deploy", "Another team's.")
	a.commit()
	assertContains(t, u.exits(1, "import", filepath.Join(a.dir, "two")), "came from one/deploy", "two/deploy")
}

func TestAMovedSkillFollowsItsSourceAndIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	r := newRepository(u, "a")
	r.skill("deploy", "deploy", "Ship.")
	r.skill("audit", "audit", "Check.")
	r.commit()
	u.must("import", r.url())
	u.must("collection", "create", "pay", "--members-only")
	u.must("move", "deploy", "pay")
	for i, command := range [][]string{{"import", r.url(), "--prune"}, {"pull", "pay"}, {"pull"}, {"import", r.url()}} {
		r.skill("deploy", "deploy", fmt.Sprint("Ship ", i))
		r.commit()
		u.must(command...)
		assertContains(t, u.must("list", "--all-collections"), fmt.Sprint("pay:deploy  Ship ", i), "2 skills")
	}
}

func TestByPluginMakesACollectionOfEach(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	r := newRepository(u, "market")
	r.write(filepath.Join(r.dir, ".claude-plugin/marketplace.json"), `{"plugins": [
		{"name": "Chat", "source": "./plugins/chat"}, {"name": "docs", "source": "./", "skills": ["./skills/pdf"]},
		{"name": "lost", "source": "./lost"}, {"name": "far", "source": {"source": "github"}}]}`)
	r.write(filepath.Join(r.dir, "extra/mail/.claude-plugin/plugin.json"), `{"name": "mail"}`)
	for folder, name := range map[string]string{
		"plugins/chat/skills/access": "access", "extra/mail/skills/access": "access", "skills/pdf": "pdf",
		"skills/stray": "stray",
	} {
		r.skill(folder, name, "In "+folder)
	}
	r.write(filepath.Join(r.dir, "skills/pdf/send.sh"), "cat ../../plugins/chat/skills/access/SKILL.md")
	r.commit()
	assertContains(t, u.must("import", r.url(), "--by-plugin", "--dry-run"), "3 created", "the collection mail",
		"is a skill of another plugin")
	assertLacks(t, u.must("collection", "list"), "mail")
	assertContains(t, u.must("import", r.url(), "--by-plugin"), "chat:access", "mail:access", "docs:pdf",
		"stray/SKILL.md: skipped: it is in no plugin", "other repositories: far", "are missing: lost")
	assertContains(t, u.must("pull", "docs"), "0 created, 0 updated, 1 unchanged")
	r.git("rm", "-r", "--quiet", "extra")
	r.commit()
	assertContains(t, u.must("import", r.url(), "--by-plugin", "--prune"), "archived  mail:access", "2 unchanged")
}

func TestImportObeysGitsIgnoreRulesAndNamesWhatTheyLeaveOut(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	r := newRepository(u, "a")
	r.skill("mail", "mail", "Send.")
	r.skill("local/draft", "draft", "Mine.")
	for path, text := range map[string]string{
		".gitignore": "local/\n*.log\n", "mail/.gitignore": "token.json\nvenv/\n", "mail/token.json": "secret",
		"mail/kept.log": "", "mail/run.py": "",
	} {
		r.write(filepath.Join(r.dir, path), text)
	}
	for i := range skill.MaxFiles {
		r.write(filepath.Join(r.dir, fmt.Sprint("mail/venv/", i)), "")
	}
	u.check(os.Symlink("token.json", filepath.Join(r.dir, "mail/link")))
	r.git("add", "--force", "mail/kept.log")
	assertContains(t, u.must("import", r.dir), "token.json: skipped: git ignores it; --keep-ignored", "venv: skipped",
		"local: skipped", "link: skipped", "1 created")
	installSame(t, slices.Sorted(maps.Keys(u.files(u.folder("mail")))), []string{
		".gitignore", "SKILL.md", "kept.log", "run.py",
	})
	assertContains(t, u.must("import", filepath.Join(r.dir, "local")), "created   draft")

	u.check(errors.Join(os.RemoveAll(filepath.Join(r.dir, ".git")), os.RemoveAll(filepath.Join(r.dir, "mail/venv"))))
	assertContains(t, u.must("import", filepath.Join(r.dir, "mail")), "token.json: skipped", "1 unchanged")
	assertContains(t, u.must("import", filepath.Join(r.dir, "mail"), "--keep-ignored"), "1 updated")
	u.must("export", "out")
	assertContains(t, u.must("import", "out"), "2 unchanged")
}

func TestImportFollowsALinkThatIsASkillsFolderButNotInAFetchedRepository(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	r := newRepository(u, "a")
	target := filepath.Join(u.home, ".agents/skills/pdf")
	u.write(target+"/SKILL.md", "---\nname: pdf\ndescription: PDFs.\n---\nkey AKIA"+strings.Repeat("Q7", 8))
	u.write(filepath.Join(u.home, ".agents/skills/secret"), "secret")
	u.check(errors.Join(os.Symlink("../secret", target+"/leak"), os.Symlink(target, filepath.Join(r.dir, "pdf")),
		os.MkdirAll(u.home+"/.claude/skills", 0o700)))
	u.check(os.Symlink("../../.agents/skills/pdf", u.home+"/.claude/skills/pdf"))
	r.commit()
	assertContains(t, u.exits(1, "import", r.url()), "leaves what was fetched")
	assertContains(t, u.must("import", u.home+"/.claude/skills"), "created   pdf", "leak: skipped",
		"SKILL.md:5: this looks like an AWS access key")
	assertContains(t, u.must("import", u.home+"/.claude/skills", u.home+"/.agents/skills"), "0 updated, 1 unchanged")
}

func TestNamesThatDifferOnlyInTheirSignsDoNotReplaceEachOther(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	for folder, name := range map[string]string{"a": "C++", "b": `"C#"`, "c": "c++"} {
		u.write(filepath.Join(u.project, folder, "SKILL.md"), "---\nname: "+name+"\ndescription: Code.\n---\nWrite it.")
	}
	u.must("import", "a")
	assertContains(t, u.exits(1, "import", "b"), `"C#" and "C++" have the same slug, "c"`)
	assertContains(t, u.must("import", "c"), "1 updated")
}

func TestASparseCheckoutPrunesNothingThatItLeavesOut(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	r := newRepository(u, "mono")
	for _, name := range []string{"here", "there", "gone"} {
		r.skill("skills/"+name, name, "All about "+name+".")
	}
	r.commit()
	u.must("import", r.dir)
	r.git("rm", "-r", "--quiet", "skills/gone")
	r.commit()
	r.git("sparse-checkout", "set", "skills/here")
	assertContains(t, u.must("import", r.dir, "--prune"), "sparse checkout leaves out skills/there", "archived  gone",
		"1 archived")
}

func TestARenameOrAPruneThroughGitSaysWhatStillUsesTheSkill(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	r := newRepository(u, "a")
	r.skill("top", "top", "Read ../base/SKILL.md and ../old/SKILL.md")
	r.skill("base", "base", "The base.")
	r.skill("old", "old", "Of no more use.")
	r.commit()
	u.must("collection", "create", "team")
	u.must("import", r.url(), "--collection", "team")
	r.git("mv", "base", "ground")
	r.skill("ground", "ground", "The base.")
	r.git("rm", "-r", "--quiet", "old")
	r.commit()
	assertContains(t, u.must("pull", "team", "--prune"), "its old name is still used by team:top",
		"team:old is still used by 1 skill: team:top")
	out := u.must("graph", "--broken")
	assertContains(t, out, "Other collections: team")
	assertLacks(t, out, "team:top")
	assertContains(t, u.must("graph", "--broken", "--all-collections"), "team:top")
}

func TestAZipIsImportedUnderItsIgnoreRulesAsItsFolderWouldBe(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	needGit(u)
	u.write(filepath.Join(u.project, "mail.zip"), zipOf(t,
		".gitignore", "venv/\r\n", "mail/.gitignore", "*.json\n!kept.json\n", "mail/SKILL.md",
		"---\nname: mail\ndescription: Send.\n---\nText.",
		"mail/token.json", "secret", "mail/kept.json", "{}", "mail/venv/lib/a.py", "",
	))
	out := u.must("import", "mail.zip")
	assertContains(t, out, "token.json: skipped: git ignores it", "venv: skipped", "1 created")
	assertLacks(t, out, "kept.json")
	u.exits(1, "file", "mail", "token.json")
	u.must("import", "mail.zip", "--keep-ignored")
	assertContains(t, u.must("file", "mail", "token.json"), "secret")
}

func TestPullNeverUndoesAChangeOfRefOrASlashCommand(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	r := newRepository(u, "skills")
	r.skill("fix", "fix", "Fix $ARGUMENTS once.")
	r.commit()
	r.git("tag", "v1")
	r.skill("fix", "fix", "Fix $ARGUMENTS twice.")
	r.skill("audit", "audit", "Check it.")
	r.commit()
	u.must("import", r.url()+"#main", "--slash-commands")
	u.must("import", r.url()+"#v1", "--slash-commands", "--force")
	assertContains(t, u.exits(1, "pull"), "came from another ref", "--prune")
	assertContains(t, u.must("get", "fix"), "once")
	u.must("import", r.url()+"#v1", "--slash-commands", "--prune")
	out := u.must("pull")
	assertContains(t, out, "1 unchanged")
	assertLacks(t, out, "no slash command")
	assertContains(t, u.must("turn", "/fix it"), "Fix it once.")
}
