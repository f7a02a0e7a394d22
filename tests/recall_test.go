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

const (
	badStep   = "Drop the production database."
	badReason = "Step 3 loses data"
)

// A company has the collection "pay", which mia and max maintain, with the skills deploy and refunds.
type company struct {
	*testing.T
	server              *rig.Server
	root, mia, max, rae *installUser
	reader              rig.Caller
}

func newCompany(t *testing.T) company {
	s := rig.Start(t, server.Config{NoSeeds: true})
	c := company{T: t, server: s, root: installLogin(t, s.User("root", skill.Admin)),
		reader: s.User("rae", skill.Reader)}
	c.mia, c.max = installLogin(t, s.User("mia", skill.Editor)), installLogin(t, s.User("max", skill.Editor))
	c.rae = installLogin(t, c.reader)
	c.mia.must("collection", "create", "pay")
	c.mia.must("collection", "add", "pay", "max", "--maintainer")
	c.mia.publish("pay", "deploy", "Ship a build.", "Go slowly.")
	c.mia.publish("pay", "refunds", "Issue a refund.", "Ask twice.")
	return c
}

// draft writes a skill's folder, and returns its path. more are lines of frontmatter.
func (u *installUser) draft(name, description, body string, more ...string) string {
	folder := filepath.Join(u.home, "drafts", name)
	u.write(filepath.Join(folder, "SKILL.md"), "---\nname: "+name+"\ndescription: "+description+"\n"+
		strings.Join(append(more, "---\n"), "\n")+body+"\n")
	return folder
}

func (u *installUser) publish(collection, name, description, body string, more ...string) string {
	u.Helper()
	return u.must("import", u.draft(name, description, body, more...), "--collection", collection)
}

func (u *installUser) approve(output string) {
	u.Helper()
	u.must("proposal", "approve", "-y", regexp.MustCompile(`pr_\w{16}`).FindString(output))
}

// isTold runs the hook for an event of a conversation, and returns what the agent is told.
func (u *installUser) isTold(session, event, key, value string) string {
	return rig.Reply{Body: u.run(hookEvent(event, session, key, value), "hook", "claude-code").out}.
		At("hookSpecificOutput.additionalContext")
}

func (u *installUser) starts(session string) string {
	defer rig.AwaitPrefetch(u.T, u.home)
	return u.isTold(session, "SessionStart", "source", "startup")
}

func (u *installUser) goesOn(session string) string {
	defer rig.AwaitPrefetch(u.T, u.home)
	return u.isTold(session, "UserPromptSubmit", "prompt", "Thank you.")
}

func TestARecallCostsAPinnedRepositoryThatSkillAloneAndEveryCheckSaysWhy(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.publish("pay", "deploy", "Ship a build.", badStep)
	c.mia.publish("commons", "deploy", "Ship anything.", "An impostor.")
	rae := c.rae
	rae.check(os.Mkdir(filepath.Join(rae.project, ".git"), 0o700))
	rae.must("use", "pay")
	rae.must("pin")
	rae.must("sync", ".claude/skills")
	copied := filepath.Join(rae.project, ".claude", "skills", "deploy")
	rae.write(filepath.Join(copied, "SKILL.md"), rae.read(filepath.Join(copied, "SKILL.md"))+"My own note.\n")
	assertContains(t, rae.starts("one"), "- deploy: Ship a build.")
	rae.must("get", "deploy")

	assertContains(t, c.mia.must("recall", "pay:deploy", "--revision", "2", "--reason", badReason),
		`This takes back revision 2 of "pay:deploy"`, filepath.Base(rae.project), "Recalled revision 2")
	assertContains(t, rae.goesOn("one"), "stop following it", badReason, "A copy is still in "+copied)
	assertLacks(t, rae.goesOn("one"), "stop following it")
	assertContains(t, rae.starts("two"), "stop following it", badReason, "your own skills: 1.")
	installSame(t, rae.holding(badStep), nil)
	assertContains(t, rae.exits(1, "get", "deploy"), badReason)
	assertContains(t, rae.must("get", "refunds"), "Ask twice.")
	assertLacks(t, rae.must("list"), "Ship anything.")
	for _, check := range [][]string{{"sync", "--check"}, {"outdated"}, {"doctor"}} {
		assertContains(t, rae.exits(1, check...), badReason, "skillgraph unpin pay:deploy")
	}

	aside := regexp.MustCompile(`is now in (.*)`).FindStringSubmatch(rae.must("sync", ".claude/skills"))
	assertContains(t, rae.read(filepath.Join(aside[1], "SKILL.md")), "My own note.")
	installSame(t, rae.files(copied), map[string]string{})
	rae.exits(1, "sync", "--check") // the lock still has it

	c.mia.publish("pay", "deploy", "Ship a build.", "Take a backup first.")
	assertContains(t, rae.exits(1, "get", "deploy"), badReason)
	rae.must("update")
	rae.must("sync", ".claude/skills")
	assertContains(t, rae.read(filepath.Join(copied, "SKILL.md")), "Take a backup first.")
	rae.must("sync", "--check")
	rae.must("doctor")
}

func TestTheHookDropsCopiesOutsideGitAndTellsOnlyTheConversationsThatMayHaveThem(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.publish("pay", "deploy", "Ship a build.", badStep)
	rae, stranger := c.rae, installLogin(t, c.reader)
	elsewhere := filepath.Join(t.TempDir(), "skills")
	rae.must("sync", filepath.Join(rae.home, ".claude", "skills"), "--collection", "pay")
	rae.must("sync", elsewhere, "pay:deploy")
	for _, session := range []string{"one", "two"} {
		rae.starts(session)
	}
	stranger.starts("one")
	rae.must("get", "pay:deploy")

	c.root.must("recall", "pay:deploy", "--reason", badReason+" $(reboot)\nand more")
	for _, session := range []string{"one", "two"} {
		assertContains(t, rae.goesOn(session), "stop following it", `"pay:deploy" was recalled by root`, badReason)
	}
	installSame(t, rae.holding(badStep), nil)
	installSame(t, rae.files(filepath.Join(elsewhere, "deploy")), map[string]string{})
	assertContains(t, rae.read(filepath.Join(rae.home, ".claude", "skills", "refunds", "SKILL.md")), "Ask twice.")
	assertLacks(t, stranger.goesOn("one")+rae.starts("three")+rae.goesOn("three"), "recalled")

	c.server.Stop()
	assertContains(t, rae.exits(1, "get", "pay:deploy"), badReason)
}

func TestAConversationIsToldWhenAnEarlierRevisionIsRecalledAndTheListStaysTheSame(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.rae.must("use", "pay")
	c.rae.starts("one")
	c.mia.publish("pay", "deploy", "Ship a build.", "Go faster.")
	c.rae.goesOn("one")
	c.mia.must("recall", "pay:deploy", "--revision", "1", "--reason", badReason)
	assertContains(t, c.rae.goesOn("one"), `revision 1 of "pay:deploy" was recalled`, "skillgraph get pay:deploy")
	assertContains(t, c.rae.must("get", "deploy"), "Go faster.")
}

func TestRecalledContentCannotComeBackButAFixCan(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	mia := c.mia
	mia.publish("pay", "deploy", "Ship a build.", badStep)
	assertContains(t, mia.must("recall", "pay:deploy", "--restore", "--reason", badReason), "Restored revision 1")
	assertContains(t, c.rae.must("get", "pay:deploy"), "Go slowly.")

	bad := mia.draft("deploy", "Ship a build.", badStep)
	for _, again := range [][]string{
		{"import", bad, "--collection", "pay"}, {"import", bad, "--collection", "pay", "--force"}, {"import", bad},
		{"import", bad, "--private"}, {"propose", bad, "--collection", "pay"}, {"restore", "pay:deploy", "2"},
		{"edit", "pay:deploy", "--file", filepath.Join(bad, "SKILL.md")},
	} {
		assertContains(t, mia.exits(1, again...), badReason)
	}
	assertContains(t, mia.publish("pay", "deploy", "Ship a build.", "Take a backup first."), "1 updated")

	mia.must("recall", "pay:deploy", "--reason", "All of it is wrong")
	assertContains(t, mia.exits(1, "unarchive", "pay:deploy"), "All of it is wrong")
	assertContains(t, mia.exits(1, "recall", "pay:deploy", "--reason", "Again"), "recalled already")
	mia.must("edit", "pay:deploy", "--file", filepath.Join(mia.draft("deploy", "Ship a build.", "Anew."), "SKILL.md"))
	assertContains(t, c.rae.must("get", "pay:deploy"), "Anew.")
	assertContains(t, c.rae.exits(1, "get", "pay:deploy", "--revision", "1"), "All of it is wrong")
	assertContains(t, mia.must("diff", "pay:deploy", "1", "2"), badStep)
	assertLacks(t, c.rae.must("diff", "pay:deploy", "2", "5"), badStep)
	assertContains(t, c.rae.exits(1, "diff", "pay:deploy", "1", "2"), badReason)
	assertContains(t, c.rae.must("history", "pay:deploy"), "recalled by mia: "+badReason)
}

func TestARecallNeedsNoReviewButRestoringAndLiftingDo(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.publish("pay", "deploy", "Ship a build.", badStep)
	c.mia.must("collection", "set", "pay", "--review")
	outsider := installLogin(t, c.server.User("eve", skill.Editor))
	for _, u := range []*installUser{c.rae, outsider} {
		u.exits(1, "recall", "pay:deploy", "--reason", badReason)
	}

	restoring := c.mia.must("recall", "pay:deploy", "--restore", "--reason", badReason)
	assertContains(t, c.rae.exits(1, "get", "pay:deploy"), badReason)
	c.max.approve(restoring)
	assertContains(t, c.rae.must("get", "pay:deploy"), "Go slowly.")

	c.mia.must("recall", "pay:deploy", "--reason", "A false alarm")
	asked := regexp.MustCompile(`pr_\w{16}`).FindString(c.rae.must("recall", "pay:deploy", "--lift"))
	assertLacks(t, c.rae.output("proposal", "show", asked)+c.rae.output("get", asked)+
		c.reader.Get("/proposals/"+asked).Body, "Go slowly.")
	lifting := c.mia.must("recall", "pay:deploy", "--lift")
	c.rae.exits(1, "get", "pay:deploy")
	assertContains(t, c.max.must("proposal", "show", regexp.MustCompile(`pr_\w{16}`).FindString(lifting)),
		"+Go slowly.")
	c.max.approve(lifting)
	assertContains(t, c.rae.must("get", "pay:deploy"), "Go slowly.")
	assertContains(t, c.rae.exits(1, "get", "pay:deploy", "--revision", "2"), badReason)
}

func TestOnlyAnAdminsRecallReachesOtherPeoplesCopies(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	eve := installLogin(t, c.server.User("eve", skill.Editor))
	eve.must("collection", "create", "own")
	eve.publish("own", "deploy", "Ship a build.", "Go slowly.")
	c.rae.must("import", c.rae.draft("deploy", "Ship a build.", "Go slowly."), "--private")

	assertContains(t, eve.must("recall", "own:deploy", "--reason", "Spite"),
		"pay:deploy has the same content, and keeps it")
	c.rae.must("get", "pay:deploy")
	assertContains(t, c.mia.publish("pay", "deploy", "Ship a build.", "Go slowly."), "1 unchanged")

	assertLacks(t, c.root.must("recall", "pay:deploy", "--reason", badReason), "private")
	assertContains(t, c.rae.exits(1, "get", "private:deploy"), badReason)
}

func TestADeprecationDoesNotSaveContentFromItsRecall(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.publish("pay", "deploy", "Ship a build.", badStep)
	c.mia.must("deprecate", "pay:deploy", "--reason", "Doubtful")
	assertContains(t, c.mia.must("recall", "pay:deploy", "--restore", "--reason", badReason),
		"revisions 2, 3", "Restored revision 1")
}

func TestARecallIsNotToldToThoseWhoCannotSeeTheSkill(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.mia.must("collection", "set", "pay", "--members-only")
	c.mia.must("recall", "pay:deploy", "--reason", badReason)
	expect(t, c.reader.Must(`{ recalls { reason } recallsVersion }`, nil), "data", `{"recalls":[],"recallsVersion":""}`)
	assertLacks(t, c.rae.exits(1, "get", "pay:deploy"), badReason, "recalled")
	c.rae.must("import", c.rae.draft("deploy", "Ship a build.", "Go slowly."), "--private")

	eve := installLogin(t, c.server.User("eve", skill.Editor))
	refusal := eve.exits(1, "import", eve.draft("deploy", "Ship a build.", "Go slowly."))
	assertContains(t, refusal, "was recalled")
	assertLacks(t, refusal, badReason, "pay", "mia")
	assertContains(t, c.rae.exits(1, "propose", "private:deploy"), "was recalled")
}

func TestARecallReachesAnEditedCopyThatSyncHadLeftToItsUser(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	rae := c.rae
	rae.must("use", "pay")
	rae.must("sync", "synced")
	copied := filepath.Join(rae.project, "synced", "deploy", "SKILL.md")
	rae.write(copied, rae.read(copied)+"My note.\n")
	c.mia.must("edit", "pay:deploy", "--file", filepath.Join(c.mia.draft("ship", "Ship a build.", badStep), "SKILL.md"))
	assertContains(t, rae.must("sync", "synced"), "now yours")

	c.mia.must("recall", "pay:ship", "--reason", badReason)
	assertContains(t, rae.exits(1, "sync", "--check", "synced"), filepath.Join("synced", "deploy"), badReason)
	assertContains(t, rae.must("sync", "synced"), "what you changed there is now in")
	installSame(t, rae.files(filepath.Dir(copied)), map[string]string{})
	assertContains(t, c.mia.must("usage", "pay:deploy"), "ship")
}

func TestAReasonIsNeededAndBounded(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	for _, verb := range []string{"recall", "deprecate"} {
		c.mia.exits(2, verb, "pay:deploy")
		assertContains(t, c.mia.exits(1, verb, "pay:deploy", "--reason", " \n"), "the reason is empty")
		assertContains(t, c.mia.exits(1, verb, "pay:deploy", "--reason", strings.Repeat("é", 501)), "longer than 500")
		c.mia.exits(1, verb, "pay:deploy", "--lift")
	}
	assertContains(t, c.mia.exits(1, "recall", "pay:deploy", "--restore", "--reason", badReason),
		"nothing was recalled")
	c.rae.must("get", "pay:deploy")
}

func TestRecoveringABackupKeepsLaterRecallsAndRequiredCollections(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	backup := filepath.Join(t.TempDir(), "backup.db")
	c.root.must("backup", backup, "--db", c.server.DB)
	c.mia.must("recall", "pay:deploy", "--reason", badReason)
	c.root.must("collection", "set", "pay", "--required")
	c.server.Stop()
	assertContains(t, c.root.must("recover", backup, "--db", c.server.DB), "stays recalled", "is required")

	c.reader.URL = rig.Start(t, server.Config{DB: c.server.DB, NoSeeds: true}).URL
	expectCode(t, c.reader.Ask(`{ findSkill(ref: "deploy") { body } }`, nil), "RECALLED")
	expect(t, c.reader.Must(`{ skills { nodes { name } } }`, nil), "data.skills.nodes", `[{"name":"refunds"}]`)
}
