package tests

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// folder returns where a skill is cached.
func (u *installUser) folder(args ...string) string {
	u.Helper()
	r := u.run("", append([]string{"path"}, args...)...)
	if r.code != 0 {
		u.Fatalf("path %q: %s", args, r.err)
	}
	return strings.TrimSuffix(r.out, "\n")
}

func (u *installUser) cacheRoot() string {
	return filepath.Join(u.home, ".cache", "skillgraph", "skills")
}

// operations returns a function that runs a command, and names what it asked for.
func (d syncDesk) operations() func(args ...string) []string {
	asked := make(chan string, 100)
	url := d.mock(func(operation, answer string) string { asked <- operation; return answer })
	return func(args ...string) (operations []string) {
		d.must(append(args, "--url", url)...)
		for len(asked) > 0 {
			if operation := <-asked; operation != "RecordUse" {
				operations = append(operations, operation)
			}
		}
		return operations
	}
}

func TestGetPutsTheFolderOnDiskInOneRequestAndThenDownloadsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	folder := d.folder("kiln")
	assertContains(t, d.must("get", "kiln"), "relative paths start in its folder: "+folder+"\n")
	installSame(t, rig.Reply{Body: d.must("get", "kiln", "--json")}.At("folder"), folder)
	installSame(t, d.files(folder)["scripts/fire.sh"], "echo one")

	asks := d.operations()
	installSame(t, asks("get", "kiln"), []string{"GetSkill", "GetFiles"})
	installSame(t, asks("get", "kiln"), []string{"GetSkill"})
	syncPublish(d.server.Caller, "kiln", "Hotter.", "scripts/fire.sh", "echo one", "notes.md", "Notes.")
	installSame(t, asks("get", "kiln"), []string{"GetSkill"})
	assertContains(t, d.read(filepath.Join(d.folder("kiln"), "SKILL.md")), "Hotter.")
	assertContains(t, d.read(filepath.Join(folder, "SKILL.md")), "Hot.") // an agent may still be at work there
}

func TestTheCacheIsPrivateAndLogoutClearsIt(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("get", "kiln")
	d.check(filepath.WalkDir(d.cacheRoot(), func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		return err
	}))
	d.must("logout")
	installSame(t, d.files(d.cacheRoot()), map[string]string{})
}

func TestADamagedCopyIsMended(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	folder := d.folder("kiln")
	whole, script := d.files(folder), filepath.Join(folder, "scripts", "fire.sh")
	d.write(d.at("elsewhere/fire.sh"), "mine")
	for name, damage := range map[string]func(){
		"an edit":             func() { d.write(script, "echo two") },
		"a lost file":         func() { d.check(os.Remove(script)) },
		"a lost run bit":      func() { d.check(os.Chmod(script, 0o600)) },
		"a folder for a file": func() { d.check(os.Remove(script)); d.write(script+"/x", "") },
		"a link for a folder": func() {
			d.check(os.RemoveAll(filepath.Dir(script)))
			d.check(os.Symlink(d.at("elsewhere"), filepath.Dir(script)))
		},
		"a torn manifest": func() { d.write(filepath.Join(folder, "../../.skillgraph-tree.json"), "{") },
		"a lost folder":   func() { d.check(os.RemoveAll(folder)) },
	} {
		damage()
		installSame(t, d.files(d.folder("kiln")), whole)
		if info, err := os.Stat(script); err != nil || info.Mode()&0o100 == 0 {
			t.Errorf("after %s the script cannot be run: %v", name, err)
		}
	}
	installSame(t, d.read(d.at("elsewhere/fire.sh")), "mine")
}

func TestRacingGetsAllSeeAWholeFolder(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	var files []string
	for i := range 40 {
		files = append(files, fmt.Sprintf("d%d/f%d", i%5, i), strings.Repeat(fmt.Sprint(i), 5000))
	}
	syncPublish(d.server.Caller, "many", "Go.", files...)
	var gets sync.WaitGroup
	for range 8 {
		gets.Go(func() {
			r := d.run("", "path", "many")
			have := d.files(strings.TrimSpace(r.out))
			for pair := range slices.Chunk(files, 2) {
				if have[pair[0]] != pair[1] {
					t.Errorf("%s is wrong: %s", pair[0], r.err)
				}
			}
		})
	}
	gets.Wait()
}

func TestTheCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.env = append(d.env, "SKILLGRAPH_CACHE_SIZE=250kB")
	for _, name := range []string{"a", "b", "c"} {
		syncPublish(d.server.Caller, name, "Go.", "data", strings.Repeat(name, 100_000))
	}
	syncPublish(d.server.Caller, "huge", "Go.", "data", strings.Repeat("x", 300_000))
	a, b := d.folder("a"), d.folder("b")
	d.folder("a")
	c := d.folder("c")
	installSame(t, []int{len(d.files(a)), len(d.files(b)), len(d.files(c))}, []int{2, 0, 2})
	assertContains(t, d.must("get", "huge"), "more than the cache's limit", "skillgraph file huge PATH")
	assertContains(t, d.exits(1, "path", "huge"), "SKILLGRAPH_CACHE_SIZE")
}

func TestWhereHomeCannotBeWrittenTheTemporaryFolderServes(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.write(filepath.Join(d.home, ".cache"), "a file")
	folder := d.folder("kiln")
	installSame(t, d.files(folder)["notes.md"], "Notes.")
	d.check(os.Remove(filepath.Join(d.home, ".cache")))
	d.must("logout")
	installSame(t, d.files(folder), map[string]string{})
}

func TestInAnOutageGetServesTheCachedCopyAndSaysHowOldItIs(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "gone", "Bye.")
	folder := d.folder("kiln")
	d.must("get", "gone")
	d.must("archive", "gone")
	d.exits(1, "get", "gone")
	names, _ := filepath.Glob(filepath.Join(d.cacheRoot(), "*", "names", "cli", "kiln"))
	d.check(os.Chtimes(names[0], time.Time{}, time.Now().Add(-3*time.Hour)))
	d.server.Stop()

	assertContains(t, d.must("get", "Kiln"), "Hot.", folder, "cached copy, last checked 3 hours ago")
	installSame(t, d.folder("kiln"), folder)
	installSame(t, d.folder("commons:kiln"), folder)
	assertContains(t, d.must("get", "kiln", "--revision", "1"), "Hot.")
	assertContains(t, d.exits(1, "get", "kiln", "--revision", "2"), "not in the local cache")
	installSame(t, d.run("", "file", "kiln", "notes.md").out, "Notes.")
	assertContains(t, d.exits(1, "get", "gone"), "no server answers", `"gone" is not in the local cache`)
	d.write(filepath.Join(folder, "notes.md"), "Wrong.")
	output := d.must("get", "kiln")
	assertContains(t, output, "the cached notes.md is damaged")
	assertLacks(t, output, folder)

	for variable, name := range map[string]string{
		"CODEX_SANDBOX_NETWORK_DISABLED=1": "Codex's sandbox", "SANDBOX_RUNTIME=1": "Claude Code's sandbox",
	} {
		inside := *d.installUser
		inside.env = append(slices.Clone(d.env), variable)
		output := inside.exits(1, "get", "gone")
		assertContains(t, output, name)
		assertLacks(t, output, "skillgraph serve")
	}
}

func TestARefusedTokenNeverFallsBackAndAnotherUserHasTheirOwnCache(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	admin, ada, bob := s.User("root", skill.Admin), s.User("ada", skill.Reader), s.User("bob", skill.Reader)
	ada.Create("diary", "Mine.", "Secret.", "layer", "PRIVATE")
	bob.Create("notes", "His.", "Secret.", "layer", "PRIVATE")
	u := installLogin(t, ada)
	u.must("get", "diary")
	u.must("get", "notes", "--token", bob.Token)
	admin.Must(`mutation($id: ID!) { revokeToken(id: $id) { id } }`, rig.Vars{"id": bob.TokenID})
	out := u.exits(1, "get", "notes", "--token", bob.Token)
	assertContains(t, out, "revoked")
	assertLacks(t, out, "Secret.")
	s.Stop()
	u.exits(1, "get", "notes", "--token", bob.Token)
	u.exits(1, "get", "diary", "--token", admin.Token)
	assertContains(t, u.must("get", "diary"), "Secret.")
}

// hookSays returns what the real hook tells a new conversation.
func (u *installUser) hookSays(event, key, value string) string {
	u.Helper()
	return u.hears("codex", hookEvent(event, rand.Text(), key, value)).At("hookSpecificOutput.additionalContext")
}

func TestTheHookCachesASmallLibraryWholeAndOfALargeOneWhatItSuggests(t *testing.T) {
	t.Parallel()
	for others, wheelCode := range map[int]int{0: 0, 250: 1} {
		d := syncStart(t)
		syncPublish(d.server.Caller, "porcelain-firing", "Go.", "run.sh", "echo")
		hookFill(d.server.Caller, 0, others, "Mix.")
		assertContains(t, d.hookSays("UserPromptSubmit", "prompt", "about the porcelain firing"),
			"- porcelain-firing: ")
		rig.AwaitPrefetch(t, d.home)
		d.server.Stop()
		installSame(t, d.files(d.folder("porcelain-firing"))["run.sh"], "echo")
		d.exits(wheelCode, "get", "kiln")
	}
}

func TestTheHookDropsFromTheCacheWhatLeftTheLibrary(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("get", "kiln")
	d.must("archive", "kiln")
	d.hookSays("SessionStart", "source", "startup")
	rig.AwaitPrefetch(t, d.home)
	d.server.Stop()
	d.exits(1, "get", "kiln")
}

func TestASlashCommandArrivesWithItsFolderAndArguments(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.write(d.at("ship/SKILL.md"),
		"---\nname: ship\ndescription: Ship.\n---\nRun ${CLAUDE_SKILL_DIR}/go.sh on $ARGUMENTS[1], of $ARGUMENTS. It costs $5.\n")
	d.write(d.at("ship/go.sh"), "echo")
	assertContains(t, d.must("import", "ship"), "takes arguments but is no slash command", "--slash-commands")
	d.must("import", "ship", "--slash-commands")
	assertContains(t, rig.Reply{Body: d.must("get", "ship", "--json")}.At("body"),
		"${CLAUDE_SKILL_DIR}/go.sh on $ARGUMENTS[1]")

	want := []string{
		"Run " + d.folder("ship") + `/go.sh on the cups, of to "the cups". It costs $5.`, `Input: to "the cups"`,
	}
	assertContains(t, d.must("turn", `/ship to "the cups"`), want...)
	assertContains(t, d.hookSays("UserPromptSubmit", "prompt", `/ship to "the cups"`), want...)

	prompt, err := mcpConnect(t, &mcp.CommandTransport{Command: d.command("mcp")}).GetPrompt(t.Context(),
		&mcp.GetPromptParams{
			Name: "ship", Arguments: map[string]string{"input": "a b"},
		})
	d.check(err)
	assertContains(t, mcpJSON(prompt), "Run "+d.folder("ship", "--audience", "agent")+"/go.sh on b, of a b.")
}

func TestAMatchPutsOnlyTheBestOnDiskAndStaysWithinWhatAnAgentShows(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "stoneware-glaze", strings.Repeat("Dip the stoneware in glaze. ", 2000), "a.md", "A")
	syncPublish(d.server.Caller, "glaze", "Dip it.", "b.md", "B")
	installSame(t, d.operations()("match", "stoneware glaze", "--min-confidence", "0"),
		[]string{"MatchSkills", "GetFiles"})

	folder := d.folder("stoneware-glaze")
	out := d.must("match", "stoneware glaze", "--min-confidence", "0")
	assertContains(t, out, "read all of "+folder+"/SKILL.md", "Dip it.", "first run: skillgraph get glaze")
	assertLacks(t, out, "Dip the stoneware")
	assertContains(t, d.must("get", "stoneware-glaze")[:1000], "may be cut: first read all of "+folder+"/SKILL.md")
	output := mcpOverHTTP(t, d.server.Caller).call("search_skills", rig.Vars{"task": "stoneware glaze"})
	assertContains(t, output, "call get_skill with the name stoneware-glaze")
	assertLacks(t, output, "Dip the stoneware")
}
