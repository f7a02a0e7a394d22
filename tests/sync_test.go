package tests

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// syncPublish imports a skill. Its files come as paths and texts in turn, and those that end in .sh are executable.
func syncPublish(c rig.Caller, name, body string, pathsAndTexts ...string) {
	c.T.Helper()
	files := []rig.Vars{}
	for pair := range slices.Chunk(pathsAndTexts, 2) {
		files = append(files, rig.Vars{
			"path": pair[0], "data": []byte(pair[1]), "executable": strings.HasSuffix(pair[0], ".sh"),
		})
	}
	reply := c.Must(`mutation($skill: ImportSkillInput!) { importSkills(skills: [$skill], force: true) { results { outcome message } } }`,
		rig.Vars{
			"skill": rig.Vars{"name": name, "description": "About: " + name + " #1", "body": body, "files": files},
		})
	if reply.At("data.importSkills.results.0.outcome") == "REFUSED" {
		c.T.Fatal(reply.Body)
	}
}

// A syncDesk mirrors a server into its user's project.
type syncDesk struct {
	*installUser
	server *rig.Server
}

func syncStart(t *testing.T) syncDesk {
	s := rig.Start(t, server.Config{NoSeeds: true})
	syncPublish(s.Caller, "kiln", "Hot.", "scripts/fire.sh", "echo one", "notes.md", "Notes.")
	return syncDesk{installLogin(t, s.Caller), s}
}

func (d syncDesk) at(path string) string { return filepath.Join(d.project, path) }

// visible lists the project's files, but for the lock and the records.
func (d syncDesk) visible() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.files(d.project))), func(path string) bool {
		return path == ".skillgraph-lock" || filepath.Base(path) == ".skillgraph-record.json"
	})
}

// mock answers as the server does, through edit, and returns its URL.
func (d syncDesk) mock(edit func(operation, answer string) string) string {
	var mu sync.Mutex
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		answer := d.server.Send(http.MethodPost, "/graphql", string(body)).Body
		_, _ = io.WriteString(w, edit(rig.Reply{Body: string(body)}.At("operationName"), answer))
	}))
	d.Cleanup(s.Close)
	return s.URL
}

func TestSyncWritesNativeFoldersInTheCLIForm(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	syncPublish(s.Caller, "Kiln Firing", "Call list_skills.\n\n<!-- rule: archiving -->\n", "scripts/fire.sh",
		"echo one")
	d := syncDesk{installLogin(t, s.Caller), s}
	assertContains(t, d.exits(1, "sync", ".", "kiln firing", "nothing"), "1 created", `no skill is named "nothing"`)
	installSame(t, d.visible(), []string{"kiln-firing/SKILL.md", "kiln-firing/scripts/fire.sh"})
	out := d.read(d.at("kiln-firing/SKILL.md"))
	assertContains(t, out, `name: "kiln-firing"`, `description: "About: Kiln Firing #1"`,
		"Run `skillgraph archive NAME`", "## Tool commands", "list_skills: `skillgraph list`")
	assertLacks(t, out, "<!-- rule")
	if info, err := os.Stat(d.at("kiln-firing/scripts/fire.sh")); err != nil || info.Mode()&0o100 == 0 {
		t.Error("the script cannot be run:", err)
	}
	assertContains(t, d.must("sync", ".", "--all"), "1 unchanged", "web-research")
}

func TestSyncFetchesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "wheel", "Spin.", "a.md", "A")
	d.must("sync", ".")
	asks := d.operations()
	pass := func() []string { return asks("sync", ".") }
	installSame(t, pass(), []string{"ListRecalls", "ListSkills"})

	syncPublish(d.server.Caller, "kiln", "Hot.", "scripts/fire.sh", "echo two", "notes.md", "Notes.")
	installSame(t, pass(), []string{"ListRecalls", "ListSkills", "GetSkill", "GetFiles"})
	installSame(t, d.read(d.at("kiln/scripts/fire.sh")), "echo two")

	d.check(os.Remove(d.at("wheel/a.md")))
	installSame(t, pass(), []string{"ListRecalls", "ListSkills", "GetSkill", "GetFiles"})
	installSame(t, d.read(d.at("wheel/a.md")), "A")
}

func TestSyncLeavesAFolderWholeRatherThanLoseSomeonesWork(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ path, reason string }{
		"an edited file":            {"kiln/notes.md", "notes.md was edited here"},
		"a file that is now taken":  {"kiln/New.md", "New.md was added here"},
		"a folder in a file's way":  {"kiln/new.md/mine", "new.md/mine was added here"},
		"a folder that is not ours": {"kiln/.skillgraph-record.json", "not written by skillgraph sync"},
	} {
		t.Run(name, func(t *testing.T) {
			d := syncStart(t)
			d.must("sync", ".")
			d.write(d.at(c.path), "mine")
			before := d.files(d.project)
			syncPublish(d.server.Caller, "kiln", "Hotter.", "new.md", "New.")
			assertContains(t, d.must("sync", "."), "kept", c.reason)
			installSame(t, d.files(d.project), before)
		})
	}
}

func TestSyncCarriesAddedFilesThroughAnUpdateAndARemoval(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("sync", ".")
	d.write(d.at("kiln/scripts/mine.sh"), "mine")
	d.check(os.Symlink("nowhere", d.at("kiln/link")))
	d.check(os.MkdirAll(d.at("kiln/.git/refs"), 0o700))
	syncPublish(d.server.Caller, "kiln", "Hotter.", "new.md", "New.")
	assertContains(t, d.must("sync", "."), "1 updated")
	installSame(t, d.visible(), []string{"kiln/SKILL.md", "kiln/link", "kiln/new.md", "kiln/scripts/mine.sh"})
	_, err := os.Stat(d.at("kiln/.git/refs"))
	d.check(err)

	d.must("archive", "kiln")
	assertContains(t, d.must("sync", "."), "1 removed")
	installSame(t, d.files(d.at("kiln")), map[string]string{"link": "", "scripts/mine.sh": "mine"})
}

func TestSyncRemovesOnlyItsOwnUneditedFolders(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	for _, name := range []string{"edited", "moved"} {
		syncPublish(d.server.Caller, name, "Body.", "docs/a.md", "A")
	}
	d.must("sync", ".")
	d.write(d.at("edited/SKILL.md"), "mine")
	d.write(d.at("own/SKILL.md"), "mine")
	d.check(os.CopyFS(d.at("copy"), os.DirFS(d.at("kiln"))))
	d.check(os.Rename(d.at("moved/docs"), d.at("moved/mine")))
	d.check(os.Symlink("mine", d.at("moved/docs")))
	for _, name := range []string{"kiln", "edited", "moved"} {
		d.must("archive", name)
	}
	assertContains(t, d.must("sync", "."), "2 removed", "1 kept")
	installSame(t, d.visible(), []string{
		"copy/SKILL.md", "copy/notes.md", "copy/scripts/fire.sh", "edited/.skillgraph-former-record.json",
		"edited/SKILL.md", "edited/docs/a.md", "moved/docs",
		"moved/mine/a.md", "own/SKILL.md",
	})
	if _, err := os.Stat(d.at("kiln")); err == nil {
		t.Error("an empty folder stayed")
	}
}

func TestSyncRecoversFromASwapThatWasCutShortAtAnyStep(t *testing.T) {
	t.Parallel()
	const draft, old = ".skillgraph-new-kiln", ".skillgraph-old-kiln"
	for name, cut := range map[string]func(d syncDesk){
		"while drafting": func(d syncDesk) { d.write(d.at(draft+"/half"), "") },
		"between the renames": func(d syncDesk) {
			d.write(d.at(draft+"/SKILL.md"), "")
			d.check(os.Rename(d.at("kiln"), d.at(old)))
		},
		"while clearing up": func(d syncDesk) { d.write(d.at(old+"/SKILL.md"), "") },
	} {
		t.Run(name, func(t *testing.T) {
			d := syncStart(t)
			d.must("sync", ".")
			d.write(d.at("kiln/mine.md"), "mine")
			cut(d)
			syncPublish(d.server.Caller, "kiln", "Hotter.")
			d.must("sync", ".")
			installSame(t, d.visible(), []string{"kiln/SKILL.md", "kiln/mine.md"})
			assertContains(t, d.read(d.at("kiln/SKILL.md")), "Hotter.")
		})
	}
}

func TestAFileThatArrivesWrongLeavesTheOldFolderWhole(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("sync", ".")
	before := d.files(d.project)
	syncPublish(d.server.Caller, "kiln", "Hotter.", "new.md", "one")
	url := d.mock(func(_, answer string) string { return strings.ReplaceAll(answer, `"data":"b25l"`, `"data":"dHdv"`) })
	assertContains(t, d.exits(1, "sync", ".", "--url", url), "new.md changed in the registry")
	installSame(t, d.files(d.project), before)
}

func TestAServerCannotMakeSyncOrExportWriteOutsideASkillsFolder(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	swap := func(from, to string) string {
		quoted, _ := json.Marshal(to) // a string
		return d.mock(func(_, answer string) string { return strings.ReplaceAll(answer, `"`+from+`"`, string(quoted)) })
	}
	for _, path := range []string{
		"../../escaped", d.at("escaped"), `..\escaped`, "a/../../escaped", ".git/config", "skill.md", "scripts",
	} {
		for _, verb := range []string{"sync", "export"} {
			assertContains(t, d.exits(1, verb, "out", "--url", swap("notes.md", path)), "path")
		}
	}
	installSame(t, d.visible(), []string{"out/.skillgraph-lock"})

	d.must("sync", "out", "--url", swap("kiln", "../../escaped"))
	installSame(t, d.visible(), []string{
		"out/.skillgraph-lock", "out/escaped/SKILL.md", "out/escaped/notes.md", "out/escaped/scripts/fire.sh",
	})
}

func TestABundledFileCannotPassForTheRecord(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "kiln", "Hot.", ".skillgraph-record.json/x", "x")
	syncPublish(d.server.Caller, "wheel", "Spin.", ".skillgraph-record.json", `{"by": "sync", "name": "wheel"}`)
	assertContains(t, d.must("sync", "."), "2 created")
	d.must("export", "out")
	installSame(t, slices.Sorted(maps.Keys(d.files(d.at("out")))), []string{"kiln/SKILL.md", "wheel/SKILL.md"})
}

func TestSyncWatchFollowsEditsToolCommandsRemovalsAndARestart(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	var output bytes.Buffer
	watch := d.command("sync", ".", "--watch")
	watch.Stdout, watch.Stderr = &output, &output
	d.check(watch.Start())
	defer func() { _ = watch.Process.Kill() }()
	holds := func(text string) {
		t.Helper()
		rig.Eventually(t, text, func() bool { return strings.Contains(d.read(d.at("kiln/SKILL.md")), text) })
	}
	holds("Hot.")
	syncPublish(d.server.Caller, "kiln", "Call fire_kiln.")
	holds("fire_kiln")
	d.server.Must(`mutation { putToolNative(input: {name: "fire_kiln", cliCommand: "studio fire"}) { id } }`, nil)
	holds("`studio fire`")

	d.server.Stop()
	rig.Start(t, server.Config{NoSeeds: true, DB: d.server.DB, Addr: strings.TrimPrefix(d.server.URL, "http://")})
	d.must("archive", "kiln")
	rig.Eventually(t, "the folder to go", func() bool { return len(d.visible()) == 0 })
	d.check(watch.Process.Signal(os.Interrupt))
	if err := watch.Wait(); err != nil {
		t.Errorf("%v: %s", err, &output)
	}
}
