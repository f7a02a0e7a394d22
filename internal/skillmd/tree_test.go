package skillmd

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// nameless is a SKILL.md that takes its folder's name.
const nameless = "---\ndescription: d\n---\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// layOut writes files in a new working directory.
// A text of "-> TARGET" makes a link, and one that starts "#!" is executable.
func layOut(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			check(t, os.Symlink(target, name))
		} else {
			check(t, os.WriteFile(name, []byte(text), modeOf(text).Perm()))
		}
	}
}

func modeOf(text string) fs.FileMode {
	switch {
	case strings.HasPrefix(text, "#!"):
		return 0o755
	case strings.HasPrefix(text, "-> "):
		return fs.ModeSymlink | 0o777
	}
	return 0o644
}

func zipped(t *testing.T, files map[string]string) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range files {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		header.SetMode(modeOf(text))
		w, err := archive.CreateHeader(header)
		check(t, err)
		_, err = w.Write([]byte(strings.TrimPrefix(text, "-> ")))
		check(t, err)
	}
	check(t, archive.Close())
	return data.String()
}

// survey says what an import of location would do: a line for each skill, with a star
// after executable files, and one for each thing skipped or refused.
func survey(t *testing.T, location string) (lines []string) {
	t.Helper()
	tree, err := Open(location, Options{})
	if err != nil {
		return []string{err.Error()}
	}
	defer func() { check(t, tree.Close()) }()
	note := func(findings []Finding) {
		for _, f := range findings {
			lines = append(lines, filepath.ToSlash(f.Error()))
		}
	}
	note(append(tree.Skipped, tree.Refused...))
	for _, folder := range tree.Folders {
		var bundle *skill.Bundle
		var skipped []Finding
		document, err := folder.Read()
		if err == nil {
			bundle, skipped, err = folder.Bundle(document.Content)
		}
		if err != nil {
			lines = append(lines, string(skill.AsError(err).Code)+" "+filepath.ToSlash(err.Error()))
			continue
		}
		line := bundle.Name + ":"
		for _, f := range bundle.Files {
			line += " " + f.Path + map[bool]string{true: "*"}[f.Executable]
		}
		lines = append(lines, line)
		note(skipped)
	}
	return lines
}

func expect(t *testing.T, location string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, survey(t, location)); diff != "" {
		t.Errorf("%s (-want +got)\n%s", location, diff)
	}
}

func TestATreeGivesEachSkillItsOwnFiles(t *testing.T) {
	layOut(t, map[string]string{
		"repo/README.md": "x", "repo/.claude/skills/dotted/skill.md": nameless, "repo/broken/SKILL.md": "",
		"repo/outer/SKILL.md": nameless, "repo/outer/scripts/run": "#!/bin/sh", "repo/outer/logo.png": "\x89\x00",
		"repo/outer/examples/sample/SKILL.md": nameless, "repo/outer/inner/SKILL.md": nameless,
		"repo/outer/inner/notes.md": "x",
	})
	expect(t, "repo", "dotted:", "INVALID repo/broken/SKILL.md:1: the file is empty",
		"outer: examples/sample/SKILL.md logo.png scripts/run*",
		"repo/outer/inner: skipped: it is a skill of its own, and no part of the one around it", "inner: notes.md")
	expect(t, "repo/outer/inner/SKILL.md", "inner: notes.md")
	expect(t, "repo/outer/inner/notes.md", "notes:")
	expect(t, "missing", "missing: cannot be read: no such file or directory")
	t.Chdir("repo/outer/inner")
	expect(t, ".", "inner: notes.md")
}

func TestLitterIsSkippedAndNamed(t *testing.T) {
	layOut(t, map[string]string{
		"node_modules/dep/SKILL.md": nameless, "a/SKILL.md": nameless, "a/.git/config": "x", "a/.env": "x",
		"a/.env.example":   "x",
		"a/lib/.env.local": "x", "a/.DS_Store": "x", "a/._SKILL.md": "x",
	})
	expect(t, ".", "node_modules: skipped: installed or compiled code", "a: .env.example",
		"a/.DS_Store: skipped: the operating system left it", "a/._SKILL.md: skipped: the operating system left it",
		"a/.env: skipped: it may hold secrets", "a/.git: skipped: version control data",
		"a/lib/.env.local: skipped: it may hold secrets")
}

func TestALinkIsFollowedOnlyInsideTheTreeAndNeverIntoLitter(t *testing.T) {
	layOut(t, map[string]string{
		"outside/SKILL.md": nameless, "repo/shared/notes.md": "x", "repo/.env": "x", "repo/hop": "-> .env",
		"repo/b/SKILL.md": "-> ../../outside/SKILL.md",
		"repo/a/SKILL.md": nameless, "repo/a/docs": "-> ../shared", "repo/a/loop": "-> .",
		"repo/a/out": "-> ../../outside", "repo/a/secret": "-> ../hop",
	})
	expect(t, "repo", "repo/.env: skipped: it may hold secrets",
		"repo/hop: skipped: it is a link; name it on the command line to follow it",
		"a: docs/notes.md", "repo/a/loop: skipped: it is a link to a folder that holds it",
		`repo/a/out: skipped: it is a link to "../../outside", which is missing, absolute or outside the imported tree`,
		"repo/a/secret: skipped: it is a link into .env: it may hold secrets",
		`INVALID repo/b/SKILL.md: it is a link to "../../outside/SKILL.md", which is missing, absolute or outside the imported tree`)
	expect(t, "repo/b/SKILL.md", "outside:")
}

func TestAZipReadsLikeAFolder(t *testing.T) {
	layOut(t, map[string]string{
		"root.skill": zipped(t, map[string]string{"SKILL.md": nameless, "run": "#!", "link": "-> /etc/hosts"}),
		"many.zip": zipped(t, map[string]string{
			"a/SKILL.md": nameless, `b\SKILL.md`: nameless, `b\lib\`: "", `b\lib\x`: "x", "__MACOSX/a/._SKILL.md": "x",
		}),
		"escape.zip":  zipped(t, map[string]string{"SKILL.md": nameless, `..\up`: "x"}),
		"collide.zip": zipped(t, map[string]string{"SKILL.md": nameless, "A": "x", "a": "x"}),
		"damaged.zip": "x",
	})
	expect(t, "root.skill", "root: run*", "root.skill/link: skipped: it is a link in an archive, or not a regular file")
	expect(t, "many.zip", "many.zip/__MACOSX: skipped: the operating system left it", "a:", "b: lib/x")
	expect(t, "escape.zip", `escape.zip: the entry "..\\up" points outside the archive`)
	expect(t, "collide.zip",
		`INVALID collide.zip/SKILL.md: the paths "A" and "a" collide: they are one name where case is ignored; rename one`)
	expect(t, "damaged.zip", "damaged.zip: cannot be read: zip: not a valid zip file")
}

func TestASkillPastALimitIsRefusedWhole(t *testing.T) {
	many := map[string]string{"SKILL.md": nameless}
	for i := range skill.MaxFiles + 1 {
		many[fmt.Sprint(i)] = ""
	}
	layOut(t, map[string]string{
		"many.zip": zipped(t, many),
		"big.zip": zipped(t, map[string]string{
			"SKILL.md": nameless, "data": strings.Repeat("0", skill.MaxSkillBytes+1),
		}),
	})
	expect(t, "many.zip", "TOO_LARGE many.zip/SKILL.md: the skill has more than the limit of 512 files")
	expect(t, "big.zip", "TOO_LARGE big.zip/SKILL.md: with data the skill is larger than the limit of 16 MiB")
}
