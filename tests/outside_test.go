package tests

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"golang.org/x/text/encoding/unicode"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// outsidePlugin writes a plugin whose skills reach outside their folders in each way, and imports it.
func outsidePlugin(t *testing.T) syncDesk {
	d := syncStart(t)
	for path, text := range map[string]string{
		".claude-plugin/plugin.json": `{"name": "acme"}`,
		"scripts/scan.sh":            `. "$(dirname "$0")/common.sh"; echo "scan $WORD"`,
		"scripts/common.sh":          "WORD=clean",
		"scripts/unrelated.sh":       "echo no",
		"skills/_shared/rules.md":    "Rules.",
		"skills/lib/SKILL.md":        "---\nname: acme-lib\ndescription: Helpers.\nrequires: [base]\n---\nHelp.",
		"skills/lib/util.sh":         "echo util",
		"skills/base/SKILL.md":       "---\nname: base\ndescription: The base.\n---\nRun {baseDir}/base.sh",
		"skills/base/base.sh":        "echo base",
		"skills/audit/run.sh":        `cd "$(dirname "$0")"; sh ../lib/util.sh; cat ../_shared/rules.md`,
		"skills/audit/SKILL.md": "---\nname: audit\ndescription: Audit.\n---\n" +
			"Run sh ${CLAUDE_PLUGIN_ROOT}/scripts/scan.sh\nRun cat ../_shared/rules.md\nRun sh ../lib/util.sh\nRun sh run.sh\nSee ../../../secret.md\n",
	} {
		d.write(d.at("acme/"+path), text)
	}
	d.write(d.at("secret.md"), "Secret.")
	out := d.must("import", "acme")
	assertContains(t, out, "outside what was imported", "../../../secret.md")
	assertLacks(t, out, "unrelated")
	d.check(os.RemoveAll(d.at("acme")))
	return d
}

// follow runs each "Run" line of a folder's SKILL.md there, and returns what they print.
func follow(t *testing.T, folder string) string {
	t.Helper()
	text, _ := os.ReadFile(filepath.Join(folder, "SKILL.md"))
	script := "set -e\n"
	for _, step := range regexp.MustCompile(`(?m)^Run (.*)`).FindAllStringSubmatch(string(text), -1) {
		script += step[1] + "\n"
	}
	shell := exec.Command("sh", "-c", script)
	shell.Dir = folder
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Errorf("%v in:\n%s", err, script)
	}
	return string(out)
}

const auditOutput = "scan clean\nRules.util\nutil\nRules."

func TestPathsOutOfASkillsFolderWorkAfterGet(t *testing.T) {
	t.Parallel()
	d := outsidePlugin(t)
	folder := d.folder("audit")
	installSame(t, follow(t, folder), auditOutput)
	assertContains(t, d.read(filepath.Join(folder, "../base/SKILL.md")),
		"Run "+filepath.Join(folder, "../base/base.sh"))

	syncPublish(d.server.Caller, "acme-lib", "Help.", "util.sh", "echo newer")
	assertContains(t, follow(t, d.folder("audit")), "newer")
}

func TestPathsOutOfASkillsFolderWorkAfterSyncUntilItLeaves(t *testing.T) {
	t.Parallel()
	d := outsidePlugin(t)
	d.must("sync", "out", "audit")
	installSame(t, follow(t, d.at("out/audit")), auditOutput)
	installSame(t,
		slices.DeleteFunc(d.visible(), func(path string) bool { return !strings.HasSuffix(path, "SKILL.md") }),
		[]string{"out/acme-lib/SKILL.md", "out/audit/SKILL.md", "out/base/SKILL.md"})
	assertContains(t, d.must("sync", "out"), "3 folders, 3 unchanged")

	d.must("sync", "out", "--only", "kiln")
	installSame(t, d.visible(), []string{
		"out/.skillgraph-lock", "out/kiln/SKILL.md", "out/kiln/notes.md", "out/kiln/scripts/fire.sh", "secret.md",
	})
}

func TestWhatASkillKeepsFromOutsideSurvivesAnExportAndAnEdit(t *testing.T) {
	t.Parallel()
	d := outsidePlugin(t)
	d.must("export", "out")
	assertContains(t, d.must("import", "out"), "0 created, 0 updated, 4 unchanged")
	d.write(d.at("new.md"),
		"---\nname: audit\ndescription: Audit more.\n---\nRun sh ${CLAUDE_PLUGIN_ROOT}/scripts/scan.sh\n")
	d.must("edit", "audit", "--file", "new.md")
	installSame(t, follow(t, d.folder("audit")), "scan clean\n")
}

func TestSkillsThatRequireEachOtherLieSideBySideUnderTheNamesThatTheirPathsUse(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "ping", "Run cat ../Pong_Back/pong.md\nRun cat ../../other/skills/kiln/SKILL.md\n",
		"ping.md", "ping")
	syncPublish(d.server.Caller, "pong-back", "Run cat ../ping/ping.md\n", "pong.md", "pong")
	folder := d.folder("ping")
	assertContains(t, follow(t, folder), "pong", "Hot.")
	installSame(t, follow(t, filepath.Join(folder, "../Pong_Back")), "ping")
}

func TestAServerCannotMakeGetWriteOutsideTheCache(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	up := strings.Repeat("../", 40)
	for _, layout := range []rig.Vars{
		{"home": up + "x", "pluginRoot": "."}, {"home": "a", "pluginRoot": up},
		{"home": "a", "pluginRoot": ".", "skills": rig.Vars{up + "x": "kiln"}},
		{"home": "a", "pluginRoot": ".", "skills": rig.Vars{up[:24] + "x": "kiln"}},
	} {
		text, _ := json.Marshal(layout) // of plain values
		d.server.Must(`mutation($skill: ImportSkillInput!) { importSkills(skills: [$skill]) { version } }`,
			rig.Vars{"skill": rig.Vars{
				"name": "odd", "description": "Odd.", "body": up + "kiln/SKILL.md",
				"frontmatter": rig.Vars{"metadata": rig.Vars{"skillgraph_layout": string(text)}},
				"files":       []rig.Vars{{"path": "_outside/.skillgraph-tree.json", "data": []byte("{}")}},
			}})
		d.folder("odd")
	}
	inTree := regexp.MustCompile(`^\.config/|^\.local/state/skillgraph/registry-\w+$|^\.cache/skillgraph/skills/(\.skillgraph-lock$|\w{12}/(names|\w{16})/)`)
	for path := range d.files(d.home) {
		if !inTree.MatchString(path) {
			t.Errorf("%s was written", path)
		}
	}
}

func TestImportKeepsWhatAScriptReachesInAnyUsualWay(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	needed := []string{
		"shlib/n.sh", "scripts/data/t.json", "jslib/k.js", "package.json", "scripts/dyn.py", "tools/run.py", "sh3/c.sh",
		"docs/other guide.md", "docs/a(1).md",
	}
	for _, path := range needed {
		d.write(d.at("p/"+path), "")
	}
	d.write(d.at("p/scripts/a.sh"), `ROOT="$(cd "$(dirname "$0")/.." && pwd)"; . "$ROOT/shlib/n.sh"`)
	d.write(d.at("p/scripts/b.py"), "os.path.join(here, \"data\", \"t.json\")\nimportlib.import_module('dyn')")
	d.write(d.at("p/scripts/c.js"), `require(path.join(__dirname, "..", "jslib", "k"))`)
	d.write(d.at("p/skills/s/SKILL.md"),
		"---\nname: s\ndescription: S.\n---\n../../scripts/a.sh ../../scripts/b.py ../../scripts/c.js\n"+
			"cd ${CLAUDE_PLUGIN_ROOT} && python3 -m tools.run\n${CLAUDE_PLUGIN_ROOT:-.}/sh3/c.sh\n\"../../docs/other guide.md\" [p](../../docs/a(1).md)\n")
	d.must("import", "p")
	kept := d.files(filepath.Join(d.folder("s"), "../.."))
	for _, path := range needed {
		if _, ok := kept[path]; !ok {
			t.Errorf("%s was not kept", path)
		}
	}
	d.must("sync", "out", "s")
	assertContains(t, d.read(d.at("out/s/SKILL.md")), `"_outside/docs/other guide.md" [p](_outside/docs/a(1).md)`,
		"/out/s/_outside/sh3/c.sh")
}

func TestASkillsOwnFolderNamedOutsideStaysWhereItIs(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "own", "Run cat _outside/mine.md", "_outside/mine.md", "mine")
	installSame(t, follow(t, d.folder("own")), "mine")
	assertContains(t, d.exits(1, "file", "own", "../kiln/notes.md"), `the file "notes.md" of the skill "kiln"`)
}

func TestSavingOverTheBridgePutsPlaceholdersBackAndRefusesTheEnvelope(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "kiln", "Run ${CLAUDE_SKILL_DIR}/a.sh", "a.sh", "")
	s := mcpConnect(t, &mcp.CommandTransport{Command: d.command("mcp")})
	delivered := s.call("get_skill", rig.Vars{"name": "kiln"})
	assertContains(t, s.call("save_skill", rig.Vars{"name": "kiln", "expected_revision": 2, "markdown": delivered}),
		"failed: INVALID", "banner")
	step := regexp.MustCompile(`Run /.*`).FindString(delivered)
	s.call("save_skill", rig.Vars{"name": "kiln", "expected_revision": 2, "markdown": step + " twice"})
	expect(t, d.server.Must(`{ skill(name: "kiln") { body } }`, nil), "data.skill.body",
		"Run ${CLAUDE_SKILL_DIR}/a.sh twice\n")
}

func TestSyncCheckCoversTheFoldersThatScriptsRunFromAndTheirRunBits(t *testing.T) {
	t.Parallel()
	d := outsidePlugin(t)
	d.must("sync", "out")
	d.must("sync", "out", "--check")
	d.write(d.at("out/lib/util.sh"), "echo tampered")
	d.check(os.RemoveAll(d.at("out/_shared")))
	d.check(os.Chmod(d.at("out/kiln/scripts/fire.sh"), 0o600))
	assertContains(t, d.exits(1, "sync", "out", "--check"), "util.sh differs", "_shared", "1 missing",
		"fire.sh has lost its run bit")
}

func TestASyncedCopyIsNeverSavedOverItsSource(t *testing.T) {
	t.Parallel()
	d := outsidePlugin(t)
	d.must("sync", "out")
	assertContains(t, d.exits(1, "edit", "base", "--file", "out/base/SKILL.md"), "not the skill's source")
	saving := rig.Vars{"name": "base", "expected_revision": 1, "markdown": d.read(d.at("out/base/SKILL.md"))}
	assertContains(t, mcpOverHTTP(t, d.server.Caller).call("save_skill", saving), "not the skill's source")
}

func TestAScriptInAnotherEncodingIsReadForPathsAndCredentials(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	const key = "AKIAQWERTYUIOPASDFGH"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(". ../_shared/env.ps1 # " + key)
	for path, text := range map[string]string{
		"go/SKILL.md": "---\nname: go\ndescription: Go.\n---\nGo.", "_shared/env.sh": "A=1", "_shared/env.ps1": "$A=1",
		"go/go.sh": "# caf\xe9 " + key + "\n. ../_shared/env.sh", "go/go.ps1": wide,
	} {
		d.write(d.at("from/"+path), text)
	}
	assertContains(t, d.must("import", "from"), "go.sh:1: this looks like an AWS", "go.ps1:1: this looks like an AWS")
	installSame(t,
		d.read(filepath.Join(d.folder("go"), "../_shared/env.sh"))+
			d.read(filepath.Join(d.folder("go"), "../_shared/env.ps1")), "A=1$A=1")
}

func TestAPluginsArchiveHasWhatItsScriptsLookForBesideThem(t *testing.T) {
	t.Parallel()
	data := outsidePlugin(t).server.Get("/collections/commons/plugin.zip").Body
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	rules, _ := fs.ReadFile(archive, "skills/_shared/rules.md")
	installSame(t, string(rules), "Rules.")
}

func TestAFetchSaysWhenARequiredSkillIsGone(t *testing.T) {
	t.Parallel()
	d := outsidePlugin(t)
	assertLacks(t, d.must("get", "audit"), "does not have")
	d.must("archive", "acme-lib")
	assertContains(t, d.must("get", "audit"), "does not have for you: acme-lib")
	assertContains(t, mcpOverHTTP(t, d.server.Caller).call("get_skill", rig.Vars{"name": "audit"}),
		"does not have for you: acme-lib")
}

func TestSkillsThatWantDifferentSharedFilesAreWarnedOfEachTime(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	for _, team := range []string{"one", "two"} {
		d.write(d.at(team+"/"+team+"/SKILL.md"), "---\nname: "+team+"\ndescription: Runs.\n---\nRun ../_shared/lib.sh")
		d.write(d.at(team+"/_shared/lib.sh"), "echo "+team)
		d.must("import", team)
	}
	for _, command := range []string{"sync out", "sync out", "sync out --check"} {
		assertContains(t, d.must(strings.Fields(command)...), "different copies of lib.sh")
	}
	assertContains(t, d.exits(1, "doctor"), "different copies of lib.sh")
}

func TestAPluginBringsWhatItsSkillsRequireOfOtherCollections(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("collection", "create", "pay")
	d.server.Create("ledger", "Books.", "Run ../kiln/scripts/fire.sh", "collection", "pay")
	assertContains(t,
		d.read(filepath.Join(strings.TrimSpace(d.run("", "plugin", "pay").out), "skills/kiln/scripts/fire.sh")), "echo")
}
