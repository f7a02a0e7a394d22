package install

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillgraph/skillgraph/internal/client/harness"
)

// settingsText draws a settings file in any layout. Unless strict, it has comments too.
func settingsText(t *rapid.T, strict bool) string {
	gaps := []string{"", " ", "\n", "\n\t", "\r\n  "}
	if !strict {
		gaps = append(gaps, " // a, note\n", "/* a\n b */", " // note\r\n ")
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
		return brackets[:1] + text + gap() + brackets[1:]
	}
	groups := func() string {
		return container("[]", `{"hooks": [{"type": "command", "command": "other hook codex"}]}`,
			`{"matcher": "x", "hooks": []}`)
	}
	hooks := container("{}", `"SessionStart":`+groups(), `"Stop":`+groups(), `"UserPromptSubmit":`+groups())
	return gap() + container("{}", `"a": 1.0`, `"hooks":`+gap()+hooks, `"z": "\u00e9"`) + gap()
}

func TestRemovingTheHookGivesBackSettingsOfAnyLayout(t *testing.T) {
	codex, _ := harness.Named("codex")
	rapid.Check(t, func(t *rapid.T) {
		strict := rapid.Bool().Draw(t, "strict")
		original, s := settingsText(t, strict), settings{Harness: codex}
		lenient := *codex
		lenient.Dialect.TakesComments, s.Harness = true, &lenient
		installed, err := s.with([]byte(original), []string{"skillgraph", "hook", "codex"})
		if err != nil || strings.Count(string(installed), "skillgraph hook codex") != len(codex.Hooks) ||
			strict && !json.Valid(installed) {
			t.Fatalf("install gave %v:\n%s", err, installed)
		}
		if removed, err := s.with(installed, nil); err != nil || string(removed) != original {
			t.Fatalf("uninstall gave %v:\n%q\nwant:\n%q", err, removed, original)
		}
	})
}

func TestOnWindowsAPathThatNeedsQuotesIsWrittenForPowerShell(t *testing.T) {
	claudeCode, _ := harness.Named("claude-code")
	command := []string{"C:/Users/Ada O'Neil/$bin/skillgraph.exe", "hook", "claude-code"}
	posix, _ := settings{Harness: claudeCode}.with(nil, command)
	s := settings{Harness: claudeCode, windows: true}
	for _, before := range [][]byte{nil, posix} {
		file, err := s.with(before, command)
		var read struct {
			Hooks map[string][]struct {
				Hooks []struct{ Command, Shell string }
			}
		}
		if err != nil || json.Unmarshal(file, &read) != nil {
			t.Fatalf("got %v:\n%s", err, file)
		}
		handler := read.Hooks["SessionStart"][0].Hooks[0]
		if handler.Command != `& 'C:/Users/Ada O''Neil/$bin/skillgraph.exe' hook claude-code` ||
			handler.Shell != "powershell" {
			t.Errorf("got %+v", handler)
		}
		if back, _ := s.command(file); !slices.Equal(back, command) {
			t.Errorf("read back %q", back)
		}
	}
	if line := joinCommand([]string{"C:/bin/skillgraph.exe", "hook", "codex"},
		true); line != "C:/bin/skillgraph.exe hook codex" {
		t.Errorf("a plain path gave %s", line)
	}
}
