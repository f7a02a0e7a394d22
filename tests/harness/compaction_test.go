//go:build harness

package harness

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// Without a terminal an agent takes one prompt, and a resumed one gets the list anyway.
// So these tests send the prompt that would follow to the hook themselves.

func (d *desk) firstMatch(pattern string) string {
	d.Helper()
	paths, _ := filepath.Glob(filepath.Join(d.home, pattern))
	if len(paths) == 0 {
		d.Fatalf("nothing matches %s", pattern)
	}
	return paths[0]
}

func TestGeminiGetsTheListAgainAfterItCompactedAndNotBefore(t *testing.T) {
	d := gemini.desk(t)
	d.createKiln("Hold at cone six.")
	d.run("", "skillgraph", "install", gemini.name)
	d.ask("Good morning. "+strings.Repeat("The kiln is warm. ", 3000), gemini.start)
	var chat struct{ SessionID string }
	d.check(json.NewDecoder(strings.NewReader(d.read(d.firstMatch(".gemini/tmp/*/chats/*.jsonl")))).Decode(&chat))
	next := asJSON(object{"hook_event_name": "BeforeAgent", "session_id": chat.SessionID, "prompt": "Hello."})
	if text := d.run(next, "skillgraph", "hook", gemini.name); text != "" {
		t.Errorf("without a compaction it is told: %s", text)
	}

	d.write(filepath.Join(d.project, ".gemini", "settings.json"), `{"model": {"compressionThreshold": 0.001}}`)
	d.ask("Thank you.", gemini.resume)
	d.wantIn(d.run(next, "skillgraph", "hook", gemini.name), kilnRow)
}

func TestCopilotGetsTheListAgainAfterItCompacted(t *testing.T) {
	d := copilot.desk(t)
	d.createKiln("Hold at cone six.")
	d.run("", "skillgraph", "install", copilot.name)
	d.ask("Good morning.", copilot.start)
	session := filepath.Base(filepath.Dir(d.firstMatch(".copilot/session-state/*/events.jsonl")))
	next := asJSON(object{"sessionId": session, "prompt": "Hello.", "transformedPrompt": "Hello."})
	if text := d.run(next, "skillgraph", "hook", copilot.name); text != "" {
		t.Errorf("without a compaction it is told: %s", text)
	}

	d.run("/compact", copilot.resume...)
	d.wantIn(d.run(next, "skillgraph", "hook", copilot.name), kilnRow)
}
