package skill

import (
	"slices"
	"strings"
	"testing"
)

const marker = "<!-- rule: save -->"

var rules = []Rule{{ID: "save", Agent: "Call it.\n", CLI: "Run it.\nCheck it.\n"}, {ID: "loop", CLI: marker}}

func TestAMarkerLineBecomesTheAudiencesText(t *testing.T) {
	if got := Render("a\n"+marker+"\nb", rules, Agent); got != "a\nCall it.\nb" {
		t.Errorf("an agent gets %q", got)
	}
	for body, want := range map[string]string{
		marker:                           "Run it.\nCheck it.",
		"<!--rule:save-->  \r\nb":        "Run it.\nCheck it.  \r\nb",
		"1. Save.\n   " + marker + "\n":  "1. Save.\n   Run it.\n   Check it.\n",
		"<!-- rule: loop -->":            marker,
		"```\ncode\n```\n" + marker:      "```\ncode\n```\nRun it.\nCheck it.",
		"- ```\n  a\n  ````\n" + marker:  "- ```\n  a\n  ````\nRun it.\nCheck it.",
		"```inline``` code\n" + marker:   "```inline``` code\nRun it.\nCheck it.",
		"<!-- rule: gone -->\n" + marker: "<!-- rule: gone -->\nRun it.\nCheck it.",
	} {
		if got := Render(body, rules, CLI); got != want {
			t.Errorf("%q gave %q, want %q", body, got, want)
		}
	}
}

func TestAMarkerInCodeOrInsideALineIsLeftAlone(t *testing.T) {
	for _, body := range []string{
		"Write M to use it.", "`M`", "> M", "```md\nM\n```", "~~~\nM\n~~~", "```\nnever closed\nM",
		"1. ```\n   M\n   ```",
		"````\n```\nM\n```\n````", "```\n~~~\nM\n```", "```\n```go\nM\n```", "```\n- ```\nM\n```",
		"```md\n1. Step\n    ```sh\n    ls\n    ```\nM\n```",
	} {
		body = strings.ReplaceAll(body, "M", marker)
		if got := Render(body, rules, CLI); got != body || RuleIDs(body) != nil {
			t.Errorf("%q gave %q", body, got)
		}
	}
}

func TestRuleIDsNamesEachRuleOnce(t *testing.T) {
	if got := RuleIDs(marker + "\n<!-- rule: other -->\n" + marker); !slices.Equal(got, []string{"save", "other"}) {
		t.Errorf("got %q", got)
	}
}
