package skill

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// cited writes each reference's name, with ! after a required one and ? after a tentative one.
func cited(c Content) string {
	var all []string
	for _, r := range c.SkillReferences(nil) {
		all = append(all, r.Name+map[bool]string{true: "!"}[r.Required]+map[bool]string{true: "?"}[r.Tentative])
	}
	return strings.Join(all, " ")
}

func TestFrontmatterKeysReferToSkillsAndOftenToOtherThings(t *testing.T) {
	for frontmatter, want := range map[JSON]string{
		`{"requires":["pdf","team:deploy"]}`:                   "pdf! team:deploy!",
		`{"depends-on":"a-b, c"}`:                              "a-b! c!",
		`{"metadata":{"Depends_On":"[\"a\"]"}}`:                "a!",
		`{"related_skills":["Writing a Spec"]}`:                "Writing a Spec",
		`{"related-skills":["a"],"requires":["A","myself"]}`:   "a!",
		`{"dependencies":[{"name":"a"},{"skill":"b"}]}`:        "a! b!",
		`{"requires":{"bins":["jq"],"skills":["pdf"]}}`:        "pdf!",
		`{"dependencies":["python>=3.8","mido","some-skill"]}`: "python>=3.8!? mido!? some-skill!",
		`{"dependencies":"python3"}`:                           "python3!?",
		`{"requires":[true,3,null,"","++"]}`:                   "",
	} {
		if got := cited(Content{Name: "myself", Frontmatter: frontmatter}); got != want {
			t.Errorf("%s refers to %q, want %q", frontmatter, got, want)
		}
	}
}

func TestTextRefersToSkillsByPathByCollectionAndByQuotedName(t *testing.T) {
	for body, want := range map[string]string{
		"Read [it](../code-review/reviewer.md).":                  "code-review!",
		"See ../pdf/SKILL.md.":                                    "pdf!",
		"../../group/deep-one/SKILL.md#top":                       "deep-one!",
		"${CLAUDE_SKILL_DIR}/../helper/scripts/run.sh":            "helper!",
		"../lib/util.py and ../_shared/rules.md":                  "lib!? _shared!?",
		"```js\nimport x from '../widgets/button'\n```":           "widgets!?",
		"../../README.md, ../SKILL.md, ../../docs/a.md":           "",
		"the `.../connect/google` URL":                            "",
		"**Remember:** Skills are short.":                         "",
		"**REQUIRED SUB-SKILL:** `a`; `b` subskills; `c` reskill": "a? b?",
		"Use superpowers:brainstorming first.":                    "superpowers:brainstorming?",
		"`team:code-review`, `og:image`, the `a:b` tag":           "team:code-review?",
		"```\nclass=\"hover:bg-red\"\nUse a:b-c\n```":             "a:b-c?",
		"data:image/png, http://x, site:learn.example, 1:2":       "",
		"Use the `pdf` skill.":                                    "pdf?",
		"the **`a`**, “b” and 'c' skills":                         "a? b? c?",
		`Skill("deploy") and the skill named "Ship It"`:           "deploy? Ship It?",
		"**Related skills:** `a`, `b`":                            "a? b?",
		"Run `pdf` with skill, or a `skilled` hand.":              "",
		"the `pdf` skill, in ../pdf/SKILL.md":                     "pdf!",
	} {
		if got := cited(Content{Name: "myself", Body: body}); got != want {
			t.Errorf("%q refers to %q, want %q", body, got, want)
		}
	}
}

func TestOnlyWhatTheAuthorStatedIsDeclared(t *testing.T) {
	c := Content{
		Name: "myself", ToolWhitelist: []string{"Bash(ls)", "Bash(git:*)", "no name"}, AppliesTo: []string{"spec"},
		Frontmatter: `{"related_skills":["kin"]}`,
		Body:        "../pdf/SKILL.md, the `docx` skill, search_nodes\n<!-- rule: tidy -->",
	}
	var got []string
	for _, r := range c.Declared() {
		got = append(got, fmt.Sprint(r.Kind, " ", r.Name, " ", r.Required))
	}
	slices.Sort(got)
	if want := []string{
		"RULE tidy true", "SCHEMA spec true", "SKILL kin false", "SKILL pdf true", "TOOL Bash true",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestReferencesAreBounded(t *testing.T) {
	var body strings.Builder
	for i := range 3 * MaxReferences {
		fmt.Fprintf(&body, "../s%d/SKILL.md\n", i)
	}
	if got := len((&Content{Body: body.String()}).Declared()); got != MaxReferences {
		t.Errorf("got %d", got)
	}
}
