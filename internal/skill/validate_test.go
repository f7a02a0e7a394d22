package skill

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func codeOf(err error) Code {
	if err == nil {
		return ""
	}
	return AsError(err).Code
}

func TestPathsMustStayInsideTheSkillAndApartFromEachOther(t *testing.T) {
	for want, sets := range map[Code][]string{
		"": {"a.md|scripts/run.sh|scripts/lib/x.py", "参考/说明.md", ".gitignore|a b/..c", "examples/SKILL.md"},
		Invalid: {
			"", ".", "..", "../a", "a/../b", "/etc/a", "a//b", "a/", "./a", `a\b`, "C:a", "a\nb", "a\x00", "a\u202eb",
			"\xff",
			".. /a", "a.", ".git/config", "a/.GIT/hooks", strings.Repeat("a", 256),
			"skill.md", "SKILL.md/a", "a|a", "a|A", "a|a/b", "a/b|a", "Docs/a|docs/b", "café|cafe\u0301",
		},
		TooLarge: {strings.Repeat("a/", 256) + "a"},
	} {
		for _, set := range sets {
			b := Bundle{Content: Content{Name: "n", Description: "d"}}
			for path := range strings.SplitSeq(set, "|") {
				b.Attach(path, nil, false)
			}
			if err := b.Validate(); codeOf(err) != want {
				t.Errorf("%.40q gave %v, want %q", set, err, want)
			}
		}
	}
}

func TestContentIsRefusedWithItsCause(t *testing.T) {
	for cause, c := range map[string]struct {
		code Code
		edit func(*Content)
	}{
		"letter or digit":      {Invalid, func(c *Content) { c.Name = "???" }},
		"one line":             {Invalid, func(c *Content) { c.Name = "a\nb" }},
		"the slash":            {Invalid, func(c *Content) { c.Slash = "/" }},
		"description is empty": {Invalid, func(c *Content) { c.Description = "" }},
		"body is not text":     {Invalid, func(c *Content) { c.Body = "\x00" }},
		"tool or schema name":  {Invalid, func(c *Content) { c.AppliesTo = []string{"a\x1b"} }},
		"must be an object":    {Invalid, func(c *Content) { c.Frontmatter = "[1]" }},
		"200 characters":       {TooLarge, func(c *Content) { c.Name = strings.Repeat("n", MaxNameLength+1) }},
		"64 KiB":               {TooLarge, func(c *Content) { c.NotFor = strings.Repeat("n", MaxFrontmatterBytes) }},
		"1 MiB":                {TooLarge, func(c *Content) { c.Body = strings.Repeat("b", MaxDocumentBytes) }},
		"rule markers":         {TooLarge, func(c *Content) { c.Body = strings.Repeat(marker+"\n", MaxRuleMarkers+1) }},
		"limit is 512":         {TooLarge, func(c *Content) { c.Files = make([]File, MaxFiles+1) }},
		"16 MiB":               {TooLarge, func(c *Content) { c.Files = []File{{Path: "a", Size: MaxSkillBytes}} }},
	} {
		content := Content{Name: "n", Description: "d"}
		c.edit(&content)
		if err := content.Validate(); codeOf(err) != c.code || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s about %q", err, c.code, cause)
		}
	}
}

func TestDefinitionsAndTokensAreRefusedWithACode(t *testing.T) {
	now := time.Now()
	for want, values := range map[Code][]interface{ Validate() error }{
		"": {
			&Tool{Name: "mcp__a__b.c-d"}, &Rule{ID: "r", CLI: "x"}, &EntitySchema{Name: "s", Definition: "{}"},
			&Token{User: "zoë@example.com", Role: Reader},
		},
		Invalid: {
			&Tool{Name: "two words"}, &Tool{Name: "t", CLICommand: "a\nb"}, &Tool{Name: "t", ParameterSchema: "1"},
			&Rule{ID: "r", Agent: " "}, &EntitySchema{Name: "s"},
			&Token{Role: Reader}, &Token{User: "Skillgraph", Role: Reader}, &Token{User: "a", Role: "ROOT"},
			&Token{User: "a", Role: Reader, CreatedAt: now, ExpiresAt: &now},
		},
		TooLarge: {
			&Rule{ID: "r", CLI: strings.Repeat("x", MaxRuleBytes+1)},
			&Tool{Name: "t", Description: strings.Repeat("x", MaxDefinitionBytes+1)},
		},
	} {
		for _, value := range values {
			if err := value.Validate(); codeOf(err) != want {
				t.Errorf("%.80s gave %v, want %q", fmt.Sprint(value), err, want)
			}
		}
	}
}

func TestAForeignErrorsTextIsKeptFromTheCaller(t *testing.T) {
	if e := AsError(errors.New("pq: password")); e.Code != Internal || strings.Contains(e.Message, "pq") {
		t.Errorf("got %+v", e)
	}
}
