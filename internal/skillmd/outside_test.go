package skillmd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// bundled returns the skill in one folder of a tree.
func bundled(t *testing.T, location, dir string) *skill.Bundle {
	t.Helper()
	tree, err := Open(location, Options{})
	check(t, err)
	defer tree.Close()
	d, err := tree.folderAt(dir).Read()
	check(t, err)
	b, _, err := tree.folderAt(dir).Bundle(d.Content)
	check(t, err)
	return b
}

const keptNote = ": these files from outside its folder are kept with it, so all who can read the skill can read them: "

func TestAPluginsScriptComesWithWhatItImports(t *testing.T) {
	layOut(t, map[string]string{
		"p/.claude-plugin/plugin.json": "{}",
		"p/skills/a/SKILL.md":          nameless + "Run ${CLAUDE_PLUGIN_ROOT}/scripts/scan.sh.",
		"p/scripts/scan.sh":            "#!/bin/sh\n. \"$DIR/common.sh\"\npython report.py # not unused",
		"p/scripts/common.sh":          "cat ../data/rules.txt", "p/data/rules.txt": "x", "p/data/other.txt": "x",
		"p/scripts/report.py": "import json, helper\nfrom lib.cwe import x", "p/scripts/helper.py": "",
		"p/scripts/unused.py":  "",
		"p/scripts/lib/cwe.py": "", "p/scripts/lib/__pycache__/cwe.pyc": "",
	})
	var paths []string
	b := bundled(t, "p", "skills/a")
	for _, f := range b.Files {
		paths = append(paths, strings.TrimPrefix(f.Path, "_outside/"))
	}
	want := ".claude-plugin/plugin.json data/rules.txt scripts/common.sh scripts/helper.py scripts/lib/cwe.py scripts/report.py scripts/scan.sh"
	if layout, _ := b.Layout(); strings.Join(paths, " ") != want || layout.Home != "skills/a" ||
		layout.PluginRoot != "../.." {
		t.Errorf("got %v and %+v", paths, layout)
	}
}

func TestWhatCannotBeKeptIsNamed(t *testing.T) {
	layOut(t, map[string]string{
		"secret.txt": "x", "r/.env": "x", "r/out.md": "-> ../secret.txt", "r/_shared/rules.md": "See [more](more.md).",
		"r/_shared/more.md": "x",
		"r/big/data":        strings.Repeat("x", skill.MaxSkillBytes),
		"r/a/SKILL.md": nameless +
			"../_shared/rules.md ../.env ../out.md ../../secret.txt ../gone.md ../big/ ${CLAUDE_PLUGIN_ROOT}/x.sh import '../b.js'",
	})
	const note = "r/a/SKILL.md: not kept, because "
	expect(t, "r", "r/.env: skipped: it may hold secrets",
		"r/out.md: skipped: it is a link; name it on the command line to follow it",
		"a: _outside/_shared/more.md _outside/_shared/rules.md", "r/a/SKILL.md"+keptNote+
			"../_shared/more.md, ../_shared/rules.md",
		note+`it is a link to "../secret.txt", which is missing, absolute or outside the imported tree: ../out.md`,
		note+leavesTree+": ../../secret.txt, ${CLAUDE_PLUGIN_ROOT}/x.sh", note+"it may hold secrets: ../.env",
		note+"the skill would pass its limit of 512 files or 16 MiB: ../big/", note+"there is no such file: ../gone.md")
}

func TestOtherSkillsAreReferredToAndNotCopied(t *testing.T) {
	layOut(t, map[string]string{
		"peer/SKILL.md": nameless, "peer/a.md": "x", "lib/SKILL.md": "---\nname: acme-lib\ndescription: d\n---\n",
		"lib/util.py":    "",
		"plain/SKILL.md": nameless + "../peer/a.md", "aliased/SKILL.md": nameless + "../lib/util.py",
		"deep/SKILL.md": nameless, "deep/docs/a.md": "../../peer/a.md",
		"python/SKILL.md": nameless, "python/run.py": "sys.path.insert(0, Path(__file__).parent.parent / 'lib')",
	})
	for dir, want := range map[string]map[string]string{
		"plain": nil, "aliased": {"../lib": "acme-lib"}, "deep": {"../peer": "peer"}, "python": {"../lib": "acme-lib"},
	} {
		b := bundled(t, ".", dir)
		layout, recorded := b.Layout()
		if diff := cmp.Diff(want, layout.Skills); diff != "" || recorded != (want != nil) || len(b.Files) > 1 {
			t.Errorf("%s has %v and %s", dir, b.Files, diff)
		}
	}
}

func TestANestedSkillThatIsLinkedToIsBundledToo(t *testing.T) {
	layOut(t, map[string]string{
		"a/SKILL.md": nameless + "[m](parts/mem/SKILL.md)", "a/parts/mem/SKILL.md": nameless, "a/parts/mem/x": "",
	})
	expect(t, "a", "a: parts/mem/SKILL.md parts/mem/x", "mem: x")
}

func TestNamesThatSomeSystemsCannotHoldAreWarnedOf(t *testing.T) {
	layOut(t, map[string]string{"a/SKILL.md": nameless, "a/aux.md": "", "a/c#.md": ""})
	expect(t, "a", "a: aux.md c#.md", "a/aux.md: "+nameProblem("what?.md"), "a/c#.md: "+nameProblem("50%.md"))
}

func TestWhateverCanBeStoredIsExportedAndReadBackTheSame(t *testing.T) {
	want := &skill.Bundle{Content: skill.Content{Name: "a", Description: "d"}}
	for _, name := range []string{
		".env", "sub/SKILL.md", "sub/deeper/skill.md", "node_modules/x/.DS_Store", "_outside/_shared/SKILL.md",
		"a, b/.env",
	} {
		want.Attach(name, []byte(nameless), false)
	}
	want.SetLayout(skill.Layout{Home: "a", PluginRoot: skill.UsualPluginRoot})
	want.Body = "../_shared/SKILL.md\n" + strings.Repeat("x", skill.MaxDocumentBytes-want.TextBytes()-21) + "\n"
	want.Normalize()
	check(t, want.Validate())
	layOut(t, map[string]string{"out/a/SKILL.md": string(Export(&want.Content)), "out/a/.env.local": "mine"})
	for _, f := range want.Files {
		check(t, os.MkdirAll(filepath.Dir("out/a/"+f.Path), 0o755))
		check(t, os.WriteFile("out/a/"+f.Path, want.Blobs[f.Digest], 0o644))
	}
	if got := bundled(t, "out", "a"); got.Identify() != want.Identify() || len(survey(t, "out")) != 2 {
		t.Errorf("got %v", survey(t, "out"))
	}
}

func TestANativeCopyKeepsMetadataTypesAndSaysIfItWasRendered(t *testing.T) {
	c := skill.Content{
		Name: "a", Description: "d", Body: "Text.\n", Frontmatter: `{"metadata":{"internal":true,"nested":{"a":[1]}}}`,
	}
	for instructions, rendered := range map[string]bool{"Text.": false, "Other text.": true} {
		text, _ := Native(c, instructions)
		d, err := Parse(text, "")
		check(t, err)
		if d.Rendered != rendered || d.Frontmatter != c.Frontmatter ||
			!strings.Contains(string(text), "internal: true") {
			t.Errorf("got %s", text)
		}
	}
}
