package skillmd

import (
	"strings"
	"testing"
)

func TestFixturesArePassedOverUnlessTheirFolderIsNamed(t *testing.T) {
	layOut(t, map[string]string{
		"r/skills/real/SKILL.md": nameless, "r/skills/test/unit/SKILL.md": nameless, "r/testdata/SKILL.md": nameless,
		"r/tests/fixtures/skills/x/SKILL.md": nameless, "r/src/__fixtures__/y/SKILL.md": nameless,
		"r/pkg/testdata/z/SKILL.md": nameless, "r/e2e/notes.md": "x",
	})
	const advice = "; name this folder to import them"
	expect(t, "r", "r/pkg/testdata: skipped: these look like test fixtures: z"+advice,
		"r/src/__fixtures__: skipped: these look like test fixtures: y"+advice,
		"r/tests: skipped: these look like test fixtures: fixtures/skills/x"+advice, "real:", "unit:", "testdata:")
	for _, named := range []string{"r/tests", "r/tests/fixtures", "r/tests/fixtures/skills/x"} {
		expect(t, named, "x:")
	}
}

func TestALoneFileWithASkillsFrontmatterIsNamed(t *testing.T) {
	const flat = "---\nname: flat\ndescription: Flat.\n---\nBody"
	layOut(t, map[string]string{
		"r/vendor/deep/flat.md": flat, "r/agents/skills/flat.md": flat, "r/own/SKILL.md": nameless,
		"r/own/flat.md": flat, "r/kit/agents/team/flat.md": flat, "r/.claude/commands/flat.md": flat,
		"r/flat.agent.md": flat, "r/docs/page.md": "---\ntitle: A page\ndescription: Words.\n---\nBody",
		"r/team/helper.md": "---\nname: helper\ndescription: Helps.\ntools: Read\n---\nBody",
	})
	const message = ": skipped: it looks like a skill, but is not named SKILL.md; " +
		"name it on the command line to import it"
	expect(t, "r", "r/agents/skills/flat.md"+message, "r/vendor/deep/flat.md"+message, "own: flat.md")
}

const conflict = "<<<<<<< HEAD\nWait.\n||||||| base\nRest.\n=======\nGo.\n>>>>>>> topic\n"

func TestConflictMarkersRefuseASkillWhereverTheyAre(t *testing.T) {
	for name, c := range map[string]struct{ file, text, place string }{
		"the body":        {"a/SKILL.md", nameless + conflict, "a/SKILL.md:4"},
		"the frontmatter": {"a/SKILL.md", "---\n" + conflict + "---\n", "a/SKILL.md:2"},
		"after a fence":   {"a/SKILL.md", nameless + "```\nx\n```\n" + conflict, "a/SKILL.md:7"},
		"out of a fence":  {"a/SKILL.md", nameless + "```\n<<<<<<< a\n=======\n```\n>>>>>>> b\n", "a/SKILL.md:8"},
		"half resolved":   {"a/SKILL.md", nameless + "Go.\n>>>>>>> topic\n", "a/SKILL.md:5"},
		"longer markers":  {"a/x.md", "<<<<<<<<< a\n=========\n>>>>>>>>> b\n", "a/x.md:1"},
		"the examples":    {"a/skillgraph-examples.txt", "```\n" + conflict, "a/skillgraph-examples.txt:2"},
		"a script":        {"a/run.sh", strings.ReplaceAll(conflict, "\n", "\r\n"), "a/run.sh:1"},
		"a file outside":  {"shared/env.sh", conflict, "shared/env.sh:1"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"a/SKILL.md": nameless + "Read ../shared/env.sh first."}
			files[c.file] = c.text
			layOut(t, files)
			got := strings.Join(survey(t, "."), "\n")
			if want := "INVALID " + c.place + ": it has git's conflict markers"; !strings.HasPrefix(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestASkillMayShowConflictMarkers(t *testing.T) {
	for text, warnings := range map[string]int{
		"A conflict looks like this:\n````md\n```\n" + conflict + "````\n": 0,
		"A conflict looks like this:\n~~~\n" + conflict + "~~~\n":          0,
		"<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n":             0,
		"Title\n=======\n>>>>>>>>>>>> look\n    <<<<<<< HEAD\n":            0,
		"Run this:\n```sh\n" + conflict + "```\n":                          2,
	} {
		layOut(t, map[string]string{"a/SKILL.md": "---\nname: a\ndescription: d\n---\n" + text, "a/more.md": text})
		expect(t, "a", "a: more.md")
		tree, err := Open("a", Options{})
		check(t, err)
		if got := tree.Folders[0].Lint(); len(got) != warnings {
			t.Errorf("%q: got %v, want %d warnings", text, got, warnings)
		}
		check(t, tree.Close())
	}
}
