package tests

import (
	"archive/zip"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// zipOf packs files. Those whose names end in .sh have the run bit.
func zipOf(t *testing.T, namesAndTexts ...string) string {
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for pair := range slices.Chunk(namesAndTexts, 2) {
		header := &zip.FileHeader{Name: pair[0], Method: zip.Deflate}
		if strings.HasSuffix(pair[0], ".sh") {
			header.SetMode(0o755)
		}
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = io.WriteString(entry, pair[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	_ = archive.Close()
	return data.String()
}

func TestImportNamesTheCauseOfEachOddFile(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	document := func(name string) string { return "---\nname: " + name + "\ndescription: About it.\n---\nText." }
	for path, text := range map[string]string{
		"dot.zip":         zipOf(t, "./", "", "./SKILL.md", document("dot"), "./a/b.md", "B"),
		"cp.zip":          zipOf(t, "SKILL.md", document("cp"), "r\x82sum\x82.md", ""),
		"lang/a/SKILL.md": document("C++"), "lang/b/SKILL.md": document("C#"), "mix/ok/SKILL.md": document("ok"),
		"mix/x.skill": zipOf(t, "x/SKILL.md", document("x")), "mix/y.zip": zipOf(t, "SKILL.md", document("y")),
		"mix/data.zip":       zipOf(t, "a", ""),
		"mix/z/SKILL.md.txt": document("z"), "mix/loose.md": document("loose"), "mix/README.md": "# Skills",
	} {
		u.write(filepath.Join(u.project, path), text)
	}
	assertContains(t, u.must("import", "dot.zip"), "created   dot")
	assertContains(t, u.must("file", "dot", "a/b.md"), "B")
	assertContains(t, u.exits(1, "import", "cp.zip"), "Windows code page")
	assertContains(t, u.exits(1, "import", "lang"), `"C++" has the slug "c", and so does "C#"`)
	out := u.must("import", "mix")
	assertContains(t, out, "x.skill: skipped", "y.zip: skipped", "SKILL.md.txt: skipped", "loose.md: skipped")
	assertLacks(t, out, "data.zip", "README")
	assertContains(t, u.exits(1, "import", "mix", "--prune"), "--source NAME")
	u.must("import", "mix", "dot.zip", "--source", "shared-drive")
	assertContains(t, u.must("import", "mix", "--source", "shared-drive", "--prune"), "archived  dot")
}

func TestToolYAMLAsPeoplePasteItIsReadOrItsFaultNamed(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	path := filepath.Join(u.project, "tools.yaml")
	for _, text := range []string{
		"```yaml\ntools:\n  - name: a\n    cli_command: b c\n```\n",
		"tools:\n\u00a0\u00a0-\u00a0name:\u00a0a\n\u00a0\u00a0\u00a0\u00a0cli_command: b c\n",
	} {
		u.write(path, text)
		u.must("tool", "import", path)
		assertContains(t, u.must("tool", "list"), "b c")
	}
	for text, want := range map[string]string{
		"tools:\n\t- name: a\n":            "line 2: the line is indented with a tab",
		"Here:\n```yaml\ntools: []\n```\n": "line 2: it has a Markdown fence",
	} {
		u.write(path, text)
		assertContains(t, u.exits(1, "tool", "import", path), want)
	}
}

func TestStrictLintNotesKeysOutsideTheFormatAndStillPasses(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	u.write(filepath.Join(u.project, "a/SKILL.md"), "---\nname: a\ndescription: About it.\nversion: one\n---\nText.")
	assertContains(t, u.must("lint", "a", "--strict"),
		`SKILL.md:4: note: the format's reference validator rejects the top-level key "version"`, "0 warnings")
	assertLacks(t, u.must("lint", "a"), "version")
}

func TestEveryCommandThatSavesTextWarnsOfACredential(t *testing.T) {
	t.Parallel()
	d, token := syncStart(t), "ghp_"+strings.Repeat("aB3", 12)
	d.write(d.at("kiln.md"), "---\nname: kiln\ndescription: Fire.\n---\nUse "+token)
	out := d.must("edit", "kiln", "--file", "kiln.md")
	assertContains(t, out, "SKILL.md:5: this looks like")
	assertLacks(t, out, token)
	out = d.must("rule", "put", "login", "--agent", "Log in.", "--cli", "Use "+token)
	assertContains(t, out, "--cli:1: this looks like")
	assertLacks(t, out, token)
	d.write(d.at("tools.yaml"), "- name: fire\n  description: Use "+token)
	d.write(d.at("pot.json"), `{"type": "object", "description": "`+token+`"}`)
	for _, args := range [][]string{
		{"tool", "put", "login", "--description", token}, {"tool", "import", "tools.yaml"},
		{"schema", "put", "pot", "pot.json"}, {"teach", "kiln", "fire with " + token},
	} {
		assertContains(t, d.must(args...), "this looks like")
	}
}
