package tests

import (
	"os"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestExportReplacesADifferingFolderOnlyByForceAndKeepsOtherFiles(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	assertContains(t, d.must("export", "."), "1 created")
	exported := d.files(d.project)
	assertContains(t, d.must("export", "."), "1 unchanged")

	d.write(d.at("kiln/notes.md"), "edited")
	d.write(d.at("kiln/mine.md"), "mine")
	assertContains(t, d.exits(1, "export", "."), "kept", "--force")
	installSame(t, d.read(d.at("kiln/notes.md")), "edited")

	assertContains(t, d.must("export", ".", "--force"), "mine.md is no part of the skill")
	exported["kiln/mine.md"] = "mine"
	installSame(t, d.files(d.project), exported)
	assertContains(t, d.exits(1, "export", ".", "nothing"), "nothing")
}

func TestExportLeavesAFileOrALinkThatHasASkillsName(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.write(d.at("file/kiln"), "mine")
	d.write(d.at("real/SKILL.md"), "mine")
	d.check(os.Symlink("real", d.at("kiln")))
	before := d.files(d.project)
	for _, dir := range []string{"file", "."} {
		assertContains(t, d.exits(1, "export", dir, "--force"), "not a folder")
	}
	installSame(t, d.files(d.project), before)
}

func TestExportHasTheCommonsSkillThatAPrivateOneHides(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.server.Create("kiln", "Mine.", "Private heat.", "layer", "PRIVATE")
	for _, args := range [][]string{{"export", "all"}, {"export", "one", "kiln"}} {
		d.must(args...)
		out := d.read(d.at(args[1] + "/kiln/SKILL.md"))
		assertContains(t, out, "Hot.")
		assertLacks(t, out, "Private")
	}
}

func TestWhateverTheAPIStoresIsExportedSoThatAnImportChangesNothing(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "odd", "Go.", ".env", "A=1", "sub/SKILL.md", "---\nname: sub\n---\nSub.",
		"node_modules/a/b.js", "", "x/.DS_Store", "")
	syncPublish(d.server.Caller, "full", strings.Repeat("a", skill.MaxDocumentBytes-len("full")-len("About: full #1")))
	d.must("export", "out")
	assertContains(t, d.must("import", "out"), "0 created, 0 updated, 3 unchanged, 0 refused")
}
