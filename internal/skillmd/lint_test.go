package skillmd

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestLintGivesEachFindingItsPlaceAndMarksTheSevereOnes(t *testing.T) {
	const header = "---\nname: a\ndescription: d\n"
	// Built from parts, so that no scanner takes this file for a leak.
	token, sample := "ghp_"+strings.Repeat("a1", 18), "AKIA"+"IOSFODNN7EXAMPLE"
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"clean": {map[string]string{
			"a/SKILL.md": header +
				"---\n[a](ref/a%20b.md#x) [d](./ref/) [w](https://example.com) [h](#top) `[c](no)` می\u200cروم " +
				sample,
			"a/ref/a b.md": "\ufeffx\r\n", "a/logo.png": "\x00\x1b",
		}, nil},
		"refused": {
			map[string]string{"a/SKILL.md": header + "user_only: maybe\n---\n"},
			[]string{`severe a/SKILL.md:4: user_only is "maybe"`},
		},
		"bad path": {
			map[string]string{"a/SKILL.md": header + "---\n", "a/b.": "x"},
			[]string{`severe a/SKILL.md: the path "b."`},
		},
		"lenient": {
			map[string]string{"a/SKILL.md": "---\nname: a\ndescription: Use: it\n---\n"},
			[]string{"a/SKILL.md:3: description: the value is not valid YAML"},
		},
		"folder": {
			map[string]string{"b/skill.md": "\ufeff" + header + "---\n"},
			[]string{
				"b/skill.md:1: the file is named", "b/skill.md:1: the file starts with a byte",
				`b/skill.md:2: the name "a" differs`,
			},
		},
		"free name": {
			map[string]string{"a/SKILL.md": "---\nname: A b\ndescription: d\nmetadata: {n: 1}\n---\n"},
			[]string{`a/SKILL.md:2: the name "A b" is not`, "a/SKILL.md:4: metadata.n is not a string"},
		},
		"reserved": {map[string]string{"a/SKILL.md": header + "user_facing: true\nslash: goal\n---\n"},
			[]string{
				"a/SKILL.md:4: the format's reference validator", "a/SKILL.md:5: /goal is reserved",
				"a/SKILL.md:5: the format's reference validator",
			}},
		"links": {map[string]string{"a/SKILL.md": header + "---\r\n\r\n[a](gone.md)\r\n\r\ntext\r\n![b](../b.png)"},
			[]string{
				`a/SKILL.md:6: the link to "gone.md" points at a file that is missing`,
				`a/SKILL.md:9: the link to "../b.png" leaves`,
			}},
		"hidden": {map[string]string{"a/SKILL.md": header + "---\na\u202eb\n\U000e0041"},
			[]string{"severe a/SKILL.md:5: hidden character U+202E", "severe a/SKILL.md:6: hidden character U+E0041"}},
		"credentials": {map[string]string{
			"a/SKILL.md": header + "---\nghp_" + strings.Repeat("x", 36) + " " + token, "a/run.sh": "\nKEY=" + token,
		},
			[]string{
				"severe a/SKILL.md:5: this looks like a GitHub token",
				"severe a/run.sh:2: this looks like a GitHub token",
			}},
	} {
		t.Run(name, func(t *testing.T) {
			layOut(t, c.files)
			tree, err := Open(".", Options{})
			check(t, err)
			defer func() { check(t, tree.Close()) }()
			findings := tree.Folders[0].Lint()
			if len(findings) != len(c.want) {
				t.Fatalf("got %v, want %q", findings, c.want)
			}
			for i, f := range findings {
				got := filepath.ToSlash(f.Error())
				if f.Severe {
					got = "severe " + got
				}
				if !strings.HasPrefix(got, c.want[i]) || strings.Contains(got, token) {
					t.Errorf("got %q, want %q", got, c.want[i])
				}
			}
		})
	}
}
