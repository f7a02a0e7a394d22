package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheListComesAgainAfterACompaction(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	for agent, events := range map[string][2]string{
		"gemini": {
			`{"session_id": "a", "hook_event_name": "BeforeAgent", "prompt": "hello"}`,
			`{"session_id": "a", "hook_event_name": "PreCompress", "trigger": "manual"}`,
		},
		"copilot": {
			`{"sessionId": "a", "prompt": "hello", "transformedPrompt": "hello"}`,
			`{"sessionId": "a", "trigger": "auto", "transcriptPath": "", "customInstructions": ""}`,
		},
		"cursor": {
			`{"conversation_id": "a", "hook_event_name": "beforeSubmitPrompt", "prompt": "hello"}`,
			`{"conversation_id": "a", "hook_event_name": "preCompact", "trigger": "auto"}`,
		},
	} {
		prompt, compaction := events[0], events[1]
		for range 2 {
			assertContains(t, d.hears(agent, prompt).Body, "- kiln: ")
			installSame(t, d.hears(agent, prompt).Body, "")
			installSame(t, d.hears(agent, compaction).Body, "")
		}
	}
}

func TestGeminiGetsTheListAgainOnlyIfItReallyCompacted(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	transcript := d.at("chat.jsonl")
	prompt := hookEvent("BeforeAgent", "a", "prompt", "hello")
	turn := func(record string) string {
		const event = `{"session_id": "a", "hook_event_name": "PreCompress", "trigger": "auto", "transcript_path": %q}`
		d.hears("gemini", fmt.Sprintf(event, transcript))
		if record != "" {
			d.write(transcript, d.read(transcript)+record+"\n")
		}
		return d.hears("gemini", prompt).Body
	}
	d.write(transcript, "{}\n")
	d.hears("gemini", prompt)
	installSame(t, turn(`{"content": "Hello."}`), "")
	assertContains(t, turn(`{"content": "<state_snapshot>A greeting.</state_snapshot>"}`), "- kiln: ")
	installSame(t, turn(`{"content": "Hello."}`), "")

	d.check(os.Remove(transcript))
	assertContains(t, turn(""), "- kiln: ")
	installSame(t, turn(""), "")
}

func TestDoctorReportsAnInstallWithoutTheCompactionHook(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	for agent, file := range map[string]string{
		"gemini": ".gemini/settings.json", "copilot": ".copilot/hooks/skillgraph.json", "cursor": ".cursor/hooks.json",
	} {
		path := filepath.Join(u.home, file)
		u.must("install", agent)
		u.write(path, strings.NewReplacer("PreCompress", "Other", "preCompact", "other").Replace(u.read(path)))
		assertContains(t, u.exits(1, "doctor"), "out of date; run `skillgraph install "+agent)
		u.must("install", agent)
		u.must("doctor")
	}
}

func TestCursorsEventsAreReadAsItSendsThemOnWindows(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.server.Create("wheel", "Throw bowls.", "Spin.")
	d.write(d.at("c:/my work/skillgraph.yaml"), "exclude: [wheel]\n") // here a path with a drive is a relative one
	for i, root := range []string{"/c:/my work", "/c%3A/my%20work"} {
		const form = `{"conversation_id": "%d", "hook_event_name": "sessionStart", "workspace_roots": [%q]}`
		event := fmt.Sprintf(form, i, root)
		list := d.hears("cursor", "\ufeff"+event+"\r\n").Body
		assertContains(t, list, "- kiln: ")
		assertLacks(t, list, "wheel")
	}
}
