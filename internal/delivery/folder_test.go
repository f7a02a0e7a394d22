package delivery

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

func (d *Delivery) laidOut(home string, skills map[string]string) *Delivery {
	d.SetLayout(skill.Layout{Home: home, PluginRoot: skill.UsualPluginRoot, Skills: skills})
	return d
}

func assertPaths(t *testing.T, files []File, want ...string) {
	t.Helper()
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	if diff := cmp.Diff(want, paths); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestADocumentHasItsPathsForWhereItLies(t *testing.T) {
	t.Parallel()
	const body = "Run {baseDir}/go.sh and ../shared/lib.sh"
	usual := plain("a", body)
	recorded := plain("a", body).withFiles("_outside/skills/shared/lib.sh").laidOut("skills/a", nil)
	for _, c := range []struct {
		d         *Delivery
		dir, want string
	}{
		{usual, Anywhere, body},
		{usual, "/home/a", "Run /home/a/go.sh and ../shared/lib.sh"},
		{recorded, Anywhere, "Run ${CLAUDE_SKILL_DIR}/go.sh and _outside/skills/shared/lib.sh"},
		{recorded, "/home/a", "Run /home/a/go.sh and _outside/skills/shared/lib.sh"},
	} {
		if document, _ := c.d.Document(c.dir); !strings.Contains(string(document), c.want+"\n") {
			t.Errorf("in %q, no %q in\n%s", c.dir, c.want, document)
		}
	}
}

func TestAFolderLacksFilesThatCannotBeWrittenOrWouldPassForARecord(t *testing.T) {
	t.Parallel()
	d := plain("a", "Go.").withFiles("notes.md", "aux", skillmd.RecordName, "sub/.Skillgraph-lock")
	d.Unwritable, d.Examples = []string{"aux"}, []string{"a task"}
	files, err := d.FolderFiles(Anywhere, nil)
	if err != nil {
		t.Fatal(err)
	}
	assertPaths(t, files, "SKILL.md", "notes.md")
	want := []string{"SKILL.md", "notes.md", skill.ExamplesName}
	slices.Sort(want)
	assertPaths(t, d.SourceFiles(), want...)
}

func TestAUserOnlyFolderTellsCodexSoAndKeepsItsOtherSettings(t *testing.T) {
	t.Parallel()
	load := func(files []File) error {
		files[0].Data = []byte("icon: star\n")
		return nil
	}
	for want, d := range map[string]*Delivery{
		"policy:":    plain("a", "Go."),
		"icon: star": plain("a", "Go.").withFiles(skillmd.CodexSettings),
	} {
		d.UserOnly = true
		files, err := d.FolderFiles(Anywhere, load)
		if err != nil {
			t.Fatal(err)
		}
		assertPaths(t, files, "SKILL.md", skillmd.CodexSettings)
		settings := string(files[1].Data)
		if !strings.HasPrefix(settings, want) || !strings.Contains(settings, "allow_implicit_invocation: false") {
			t.Errorf("got %q", settings)
		}
	}
}

func TestAPluginHasWhatScriptsLookForBesideTheirSkills(t *testing.T) {
	t.Parallel()
	const lib = "_outside/skills/shared/lib.sh"
	plugin, err := NewPlugin(PluginSource{Collection: "team"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range []*Delivery{
		plain("a", "Go.").withFiles(lib).laidOut("skills/a", map[string]string{"../old-name": "b"}),
		plain("b", "Go.").withFiles(lib).laidOut("skills/b", nil),
		plain("B", "It comes too late for the folder.").withFiles("late.md"),
	} {
		if err := plugin.Add(d); err != nil {
			t.Fatal(err)
		}
	}
	files, clashes := plugin.Files()
	assertPaths(t, files, skill.PluginManifest,
		"skills/a/SKILL.md", "skills/a/"+lib, "skills/b/SKILL.md", "skills/b/"+lib,
		"skills/old-name/"+lib, "skills/shared/lib.sh")
	if len(clashes) != 1 || !strings.HasPrefix(clashes[0], "shared: the skills bring different copies of lib.sh") {
		t.Errorf("got %q", clashes)
	}
}

func TestATreePutsEverythingWhereItsPathsLead(t *testing.T) {
	t.Parallel()
	d := plain("a", "Run {baseDir}/go.sh, then see ../../other/b/SKILL.md").
		withFiles("go.sh", "_outside/lib/x.sh").laidOut("skills/a", nil)
	files, folder := Tree(d, []*Delivery{plain("b", "Go."), plain("c", "Go.").withFiles("c.md")}, "/top")
	assertPaths(t, files,
		"lib/x.sh", "other/b/SKILL.md", "skills/a/SKILL.md", "skills/a/go.sh", "skills/c/SKILL.md", "skills/c/c.md")
	if want := (skill.Folder{Dir: "skills/a", PluginRoot: ".", HasOutside: true}); folder != want {
		t.Errorf("the folder is %+v", folder)
	}
	if !strings.Contains(string(files[0].Data), "Run /top/skills/a/go.sh") {
		t.Errorf("got %s", files[0].Data)
	}
}
