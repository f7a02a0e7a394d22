package harness

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// settingsText draws a settings file in any layout. Unless strict, it has comments and trailing commas too.
func settingsText(t *rapid.T, strict bool) string {
	gaps := []string{"", " ", "\n", "\n\t", "\r\n  "}
	if !strict {
		gaps = append(gaps, " // note\n", "/* a\n b */", " // note\r\n ")
	}
	gap := func() string { return rapid.SampledFrom(gaps).Draw(t, "gap") }
	container := func(brackets string, entries ...string) string {
		var kept []string
		for _, entry := range entries {
			if rapid.Bool().Draw(t, "keep") {
				kept = append(kept, gap()+entry)
			}
		}
		if len(kept) == 0 {
			return brackets
		}
		text := strings.Join(kept, gap()+",")
		if !strict && rapid.Bool().Draw(t, "comma") {
			text += ","
		}
		return brackets[:1] + text + gap() + brackets[1:]
	}
	groups := func() string {
		return container("[]", `{"hooks": [{"type": "command", "command": "other hook codex"}]}`, `{"matcher": "x", "hooks": []}`)
	}
	hooks := container("{}", `"SessionStart":`+groups(), `"Stop":`+groups(), `"UserPromptSubmit":`+groups())
	return gap() + container("{}", `"a": 1.0`, `"hooks":`+gap()+hooks, `"z": "\u00e9"`) + gap()
}

func TestRemovingTheHookGivesBackSettingsOfAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		strict := rapid.Bool().Draw(t, "strict")
		original, s := settingsText(t, strict), settings("codex")
		installed, err := s.with([]byte(original), []string{"skillgraph", "hook", "codex"})
		if err != nil || strings.Count(string(installed), "skillgraph hook codex") != 2 || strict && !json.Valid(installed) {
			t.Fatalf("install gave %v:\n%s", err, installed)
		}
		if removed, err := s.with(installed, nil); err != nil || string(removed) != original {
			t.Fatalf("uninstall gave %v:\n%q\nwant:\n%q", err, removed, original)
		}
	})
}
