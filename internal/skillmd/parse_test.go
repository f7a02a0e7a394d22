package skillmd

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const clean = "---\nname: tidy\ndescription: Tidy a café.\nuser_facing: true\n---\n\nStep one.\n\nStep two.\n"

func parse(t *testing.T, text string) *Document {
	t.Helper()
	d, err := Parse([]byte(text), "folder")
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	replace := func(old, with string) string { return strings.ReplaceAll(clean, old, with) }
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"CRLF": replace("\n", "\r\n"), "CR": replace("\n", "\r"), "blank lines first": "\n \n" + clean,
		"no final newline": strings.TrimSpace(clean), "blank lines last": clean + "\n\n",
		"spaces after fences":    replace("---", "--- "),
		"folded":                 replace("Tidy a café.", ">\n  Tidy a\n  café."),
		"wrapped":                replace("Tidy a café.", "Tidy a\n  café."),
		"wrapped without indent": replace("Tidy a café.", "Tidy a\ncafé."), "capitals": replace("name:", "Name:"),
		"hyphen": replace("user_facing", "User-Facing"), "camel case": replace("user_facing", "userFacing"),
		"yes": replace("true", "yes"), "on": replace("true", "On"), "one": replace("true", "1"),
		"quoted": replace("true", `"true"`),
		"null":   replace("user_facing", "slash:\nnot_for: ~\nuser_facing"), "no space": replace("name: ", "name:"),
		"under metadata": replace("user_facing: true", "metadata:\n  user_facing: 'true'"),
		"comment":        replace("tidy\n", "tidy # keep it short\n"),
		"indented":       "---\n  name: tidy\n  description: Tidy a café.\n  user_facing: true\n---\nStep one.\n\nStep two.\n",
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(parse(t, clean).Content, parse(t, text).Content); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLooseValuesAreReadAsMeantWithAWarning(t *testing.T) {
	for typed, want := range map[string]string{
		"Use when: a thing breaks":     "Use when: a thing breaks",
		"`tool` does it":               "`tool` does it",
		"Fixes bug #12 for good":       "Fixes bug #12 for good",
		"[beta] Does it":               "[beta] Does it",
		"[unclosed":                    "[unclosed",
		"[beta]":                       "[beta]",
		"*Bold* start":                 "*Bold* start",
		"!important thing":             "!important thing",
		"&more things":                 "&more things",
		"@team's helper":               "@team's helper",
		`"Quoted" and more`:            `"Quoted" and more`,
		`"Says "hi" twice"`:            `Says "hi" twice`,
		`'It's fine'`:                  "It's fine",
		`"Never closed`:                "Never closed",
		"Does it.\n  TRIGGER when: x":  "Does it. TRIGGER when: x",
		"Does it # a comment":          "Does it",
		"# Title":                      "First paragraph, wrapped.",
		strings.Repeat("long ", 300):   strings.TrimSpace(strings.Repeat("long ", 300)),
		`"Pill \ud83d\udc8a reminder"`: "Pill 💊 reminder",
	} {
		d := parse(t,
			"---\nname: x\ndescription: "+typed+
				"\nlicense: MIT\n---\n# Title\n\n![badge](b.svg)\n\nFirst paragraph,\nwrapped.\n")
		if d.Description != want || len(d.Warnings) != 1 || d.Frontmatter != `{"license":"MIT"}` {
			t.Errorf("%q gave %q, %s and %v", typed, d.Description, d.Frontmatter, d.Warnings)
		}
	}
}

func TestKeysFeedTheirFieldsAndTheRestIsKept(t *testing.T) {
	for header, want := range map[string]skill.Content{
		"argument-hint: [a] [b]":        {Frontmatter: `{"argument-hint":"[a] [b]"}`},
		"argument_hint: [file]":         {Frontmatter: `{"argument-hint":"[file]"}`},
		"Odd-Key: 1.10\nempty:":         {Frontmatter: `{"Odd-Key":1.10,"empty":null}`},
		"when-to-use: [a, b]":           {Frontmatter: `{"when_to_use":["a","b"]}`},
		"not_for:\n- a\n- b":            {NotFor: "a\nb"},
		"applies_to: spec":              {AppliesTo: []string{"spec"}},
		"a: &x [1]\nb: *x":              {Frontmatter: `{"a":[1],"b":[1]}`},
		"metadata:\n\tnote: a: b":       {Frontmatter: `{"metadata":{"note":"a: b"}}`},
		"user-invocable: yes":           {UserFacing: true, Frontmatter: `{"user-invocable":true}`},
		"user_only: true":               {UserOnly: true, UserFacing: true},
		"user_only: 1\nuser_facing: no": {UserOnly: true},
		"disable-model-invocation: true\nuser-invocable: false": {
			UserOnly: true, Frontmatter: `{"user-invocable":false}`,
		},
		"allowed-tools: Bash(git add:*) Read": {
			ToolWhitelist: []string{"Bash(git add:*)", "Read"}, Frontmatter: `{"allowed-tools":"Bash(git add:*) Read"}`,
		},
		"tool_whitelist: [a]\ntools: b, a\nmetadata:\n  tools: c d\nallowed_tools:\n  - e(x, y)": {
			ToolWhitelist: []string{"a", "b", "c", "d", "e(x, y)"},
			Frontmatter:   `{"allowed-tools":["e(x, y)"],"metadata":{"tools":"c d"},"tools":"b, a"}`,
		},
	} {
		want.Name, want.Description = "007", "d"
		if diff := cmp.Diff(want, parse(t, "---\nname: 007\ndescription: d\n"+header+"\n---").Content); diff != "" {
			t.Errorf("%s\n%s", header, diff)
		}
	}
}

func TestAMissingNameOrDescriptionIsFound(t *testing.T) {
	for text, want := range map[string][2]string{
		"# Title\n\n## About\nDoes a thing.\n":                       {"folder", "Does a thing."},
		"# T\n\n**Time:** 5 minutes\n**Output:** a file\n\nDoes it.": {"folder", "Does it."},
		"# T\n\n- **Name**: t\n- **Version**: 1\n\nDoes it.":         {"folder", "Does it."},
		"# T\n\n**Step 1: Assess**\n\nDoes it.":                      {"folder", "Does it."},
		"# T\n\n**Goal:** do it.\n\nLater.":                          {"folder", "**Goal:** do it."},
		"# Scoring\n\nOne account:\n```\nscore\n```\nThat's it.":     {"folder", "Scoring"},
		"# Only a title\n":       {"folder", "Only a title"},
		"---\nversion: 1\n---\n": {"folder", "folder"},
		"name: bare\ndescription: No fences.\n\n---\n# Title\n":     {"bare", "No fences."},
		"<skill><name>N</name><description>D</description></skill>": {"N", "D"},
	} {
		if d := parse(t, text); [2]string{d.Name, d.Description} != want || len(d.Warnings) == 0 {
			t.Errorf("%q gave %q, %q and %v", text, d.Name, d.Description, d.Warnings)
		}
	}
}

func TestWhatCannotBeReadIsRefusedWithLineAndCause(t *testing.T) {
	bomb := "---\na0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for text, want := range map[string]string{
		" \n":                                 "line 1: the file is empty",
		"../../other/SKILL.md":                "line 1: the file holds only the path",
		"a\nb\x00":                            "line 2: the file is not text",
		"---\nname: caf\xe9\n---\n":           "line 2: the file is not UTF-8",
		"\n---\nname: x\n":                    "line 2: the frontmatter that opens here is never closed",
		"---\njust words\n---\n":              "line 2: the frontmatter must be lines",
		"---\nname: a\nName: b\n---\n":        "line 3: Name is also given on line 2",
		"---\nname: a\nuser_only: maybe\n---": `line 3: user_only is "maybe"`,
		"---\nname: '!!!'\n---":               "needs at least one letter or digit",
		bomb + "---\n":                        "aliases expand too far",
		strings.Repeat("x", 1<<20+1):          "the limit is 1 MiB",
		strings.Repeat("x", 2<<20):            "larger than the limit of 1 MiB",
		"---\na: " + strings.Repeat("x", 64<<10) + "\n---": "larger than the limit of 64 KiB",
	} {
		if _, err := Parse([]byte(text), "folder"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", text, err, want)
		}
	}
}

func TestAnExportIsStandardAndKeepsTheOriginals(t *testing.T) {
	c := parse(t,
		"---\nname: Writing a Spec\ndescription: 'A: b'\nuser_only: yes\nslash: spec\ntool_whitelist: [a, b]\nversion: 1.0\nmetadata: {n: [1]}\n---\nBody").Content
	want := `---
name: "writing-a-spec"
description: "A: b"
disable-model-invocation: true
version: 1.0
metadata:
  "n": "[1]"
  skillgraph_json: "n"
  skillgraph_name: "Writing a Spec"
  slash: "spec"
  tool_whitelist: "a, b"
---

Body
`
	if diff := cmp.Diff(want, string(Export(&c))); diff != "" {
		t.Error(diff)
	}
}

func TestAnEditToAnExportWinsOverTheOriginalBesideIt(t *testing.T) {
	exported := string(Export(&skill.Content{Name: "Old Name", Description: strings.Repeat("x", 2000)}))
	d := parse(t,
		strings.NewReplacer(`"old-name"`, "new-name", `  skillgraph_description: "x`, `  skillgraph_description: "x`,
			`description: "x`, `description: "y`).Replace(exported))
	if d.Name != "new-name" || d.Description[0] != 'y' {
		t.Errorf("got %q and %.10q", d.Name, d.Description)
	}
}

func checkRoundTrip(t rapid.TB, c skill.Content) {
	for _, write := range []func(*skill.Content) []byte{Format, Export} {
		file := write(&c)
		d, err := Parse(file, "folder")
		if skill.Is(err, skill.TooLarge) && len(file) > skill.MaxFrontmatterBytes {
			continue // quoting took it past the limit
		}
		if err != nil {
			t.Fatalf("%v in\n%s", err, file)
		}
		if diff := cmp.Diff(c, d.Content); diff != "" {
			t.Fatalf("%s in\n%s", diff, file)
		}
		if err := yaml.Unmarshal([]byte(strings.SplitN(string(file), "\n---\n", 2)[0]),
			new(map[string]any)); err != nil {
			t.Fatalf("not strict YAML: %v in\n%s", err, file)
		}
	}
}

func TestWritingThenReadingAnySkillGivesItBack(t *testing.T) {
	awkward := rapid.SampledFrom([]string{
		"---", "\n", "\r\n", ": ", " #1", `"`, "'", "[a]", "yes", "null", "1.0", "技能", "💡", "\u2028", "\ufeff", " ",
		",", "(", "a", "<<",
	})
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(awkward, rapid.StringN(0, 400, -1)), 0, 5),
		func(parts []string) string {
			return strings.ReplaceAll(strings.Join(parts, ""), "\x00", "")
		})
	line := rapid.Map(text, func(s string) string { return skill.Shorten(skill.OneLine(s), 100) })
	value := rapid.OneOf(text.AsAny(), rapid.Bool().AsAny(), rapid.Int().AsAny(), rapid.SliceOfN(line, 0, 3).AsAny(),
		rapid.MapOfN(line, text, 1, 3).AsAny())
	key := rapid.OneOf(
		rapid.SampledFrom([]string{"metadata", "tools", "allowed-tools", "argument-hint", "when_to_use"}), line,
	)
	rapid.Check(t, func(t *rapid.T) {
		c := skill.Content{
			Name: "n" + line.Draw(t, "name"), Description: "d" + text.Draw(t, "description"),
			NotFor: text.Draw(t, "notFor"), Body: text.Draw(t, "body"),
			ToolWhitelist: rapid.SliceOfN(line, 0, 3).Draw(t, "tools"),
			AppliesTo:     rapid.SliceOfN(line, 0, 2).Draw(t, "schemas"),
			UserFacing:    rapid.Bool().Draw(t, "userFacing"), UserOnly: rapid.Bool().Draw(t, "userOnly"),
			Slash: rapid.SampledFrom([]string{"", "/Go now", "1"}).Draw(t, "slash"),
		}
		c.Frontmatter, _ = skill.NewJSON(rapid.MapOfN(key, value, 0, 3).Draw(t, "frontmatter"))
		c.Normalize()
		if err := c.Validate(); err != nil {
			t.Fatal(err)
		}
		if CheckFrontmatter(c.Frontmatter) != nil { // the registry refuses it too
			c.Frontmatter = ""
		}
		checkRoundTrip(t, c)
	})
}

func TestFrontmatterThatWouldShadowAFieldIsRefused(t *testing.T) {
	for frontmatter, ok := range map[skill.JSON]bool{
		`{"name":"y"}`: false, `{"metadata":{"slash":"y"}}`: false, `{"metadata":{"a":{"b":1}},"v":1}`: true,
	} {
		if err := CheckFrontmatter(frontmatter); (err == nil) != ok {
			t.Errorf("%s gave %v", frontmatter, err)
		}
	}
}

// Whatever the bytes, Parse refuses them with a line, or returns a skill that the registry accepts and an export keeps.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		clean, "# Title\n\nText [link](a.md)", "\xff\xfe-\x00-\x00-\x00\n\x00", "name: a\ndescription: b\n",
		"---\nname: a: b\ndescription: x #1\nargument-hint: [a] [b]\ntools: {a: true}\nmetadata:\n  k: &a [1, {b: c}]\n  l: *a\n---\r\nbody",
		string(Export(&skill.Content{
			Name: "A b", Description: "d", Body: "x", UserOnly: true, Frontmatter: `{"metadata":{"a":1},"tools":"t"}`,
		})),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := Parse(data, "folder")
		if err != nil {
			if finding, ok := errors.AsType[Finding](err); !ok || finding.Line < 1 || finding.Code == "" {
				t.Fatalf("refused without line and cause: %#v", err)
			}
			return
		}
		d.Lint(nil)
		if err := CheckFrontmatter(d.Frontmatter); err == nil {
			checkRoundTrip(t, d.Content)
		} else if !skill.Is(err, skill.TooLarge) {
			t.Fatalf("%s was read, and an import would refuse it: %v", d.Frontmatter, err)
		}
	})
}
