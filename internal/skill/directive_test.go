package skill

import (
	"cmp"
	"strings"
	"testing"
)

func TestArgumentsAreFilledAndSnippetsAndPricesAreNot(t *testing.T) {
	const input = `one "two words" C:\three`
	for _, c := range []struct {
		frontmatter JSON
		text, want  string
	}{
		{"", "Fix $ARGUMENTS.", "Fix " + input + "."},
		{"", "$ARGUMENTS[1], $ARGUMENTS[2], $ARGUMENTS[3]", `two words, C:\three, $ARGUMENTS[3]`},
		{"", "```sh\ngh view $ARGUMENTS[0] $1\n```", "```sh\ngh view one $1\n```"},
		{"", "Move $0 from `$1` to src/$2, not $3.", "Move one from `two words` to src/C:\\three, not $3."},
		{"", "Use $0 with awk -F, '{print $1}' and $1.", "Use one with awk -F, '{print $1}' and two words."},
		{"", "Use $0 with `awk '{print $1}'`.", "Use one with `awk '{print $1}'`."},
		{
			"", "$0 costs $1, or $1.50, $2/mo, $1 per run, $10, $1K.",
			"one costs $1, or $1.50, $2/mo, $1 per run, $10, $1K.",
		},
		{"", "$ARGUMENTS gets a $2 coupon and `$1`.", input + " gets a $2 coupon and `$1`."},
		{`{"argument-hint":"[a] [b]"}`, "To $1.", "To two words."},
		{`{"arguments":["issue","branch"]}`, "$issue on $branch, $other $issues", "one on two words, $other $issues"},
		{"", `\$ARGUMENTS and $ARGUMENTS_LIST`, "$ARGUMENTS and $ARGUMENTS_LIST"},
	} {
		if got := ArgumentsOf(c.frontmatter).Fill(c.text, input); got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
}

func TestALongInputIsNotRepeatedWithoutBound(t *testing.T) {
	text := strings.Repeat("$ARGUMENTS ", 1000)
	if got := (Arguments{}).Fill(text, strings.Repeat("x", 2000)); got != text {
		t.Errorf("it grew to %d bytes", len(got))
	}
}

func TestArgumentsLeaveAScriptItsOwnVariablesAndKeepApostrophes(t *testing.T) {
	a := Arguments{Declared: true, Names: []string{"issue", "branch"}}
	for text, want := range map[string]string{
		"Run `gh issue view $0`.":                            "Run `gh issue view it's`.",
		"Run `dirname $0`.":                                  "",
		"Then:\n\n    awk '{print $1}' f":                    "",
		"```\nfor branch in a b; do echo $branch; done\n```": "",
		"```\ngit switch $branch\n```":                       "```\ngit switch don't\n```",
		"It is $1-$2.":                                       "",
	} {
		if got := a.Fill(text, "it's don't x"); got != cmp.Or(want, text) {
			t.Errorf("%q became %q", text, got)
		}
	}
}
