package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/skillgraph/skillgraph/internal/mirror"
	"github.com/skillgraph/skillgraph/internal/project"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// The events of the hook format that Claude Code and Codex share. The plugins of the others use it too.
const (
	sessionStart = "SessionStart"
	promptSubmit = "UserPromptSubmit"
)

// The hook never delays a turn by a second: its requests end at HookPatience, and its process, whatever it is doing, at HookLimit.
const (
	HookPatience = 700 * time.Millisecond
	HookLimit    = 800 * time.Millisecond
)

// A start is how long the start of a conversation took.
type start struct {
	Ended time.Time     `json:"ended"`
	Took  time.Duration `json:"took"`
}

// patienceAfter is how long the next event may wait. One that follows at once is part of the same turn, so the two share a limit.
func (s start) patienceAfter(patience time.Duration, now time.Time) time.Duration {
	const atOnce = 2 * time.Second
	if now.Sub(s.Ended) > atOnce {
		return patience
	}
	return min(patience, patience/4+max(0, patience-s.Took))
}

type hookEvent struct {
	Name      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	// Source is why a conversation starts: "startup", "resume", "compact" or "clear".
	Source string `json:"source"`
	Prompt string `json:"prompt"`
	// Dir is the folder that the agent works in; empty for the hook's own.
	Dir string `json:"cwd"`
}

// Hook answers one event of a harness.
type Hook struct {
	Harness *Harness
	// Cache has the client. The hook runs outside an agent's sandbox, so it fills the cache for the commands inside.
	mirror.Cache
	// Background starts the prefetch in a file, and outlives the hook; nil to prefetch nothing.
	Background func(file string) error
	// Project finds the project of a folder; nil to use none.
	Project func(dir string) (*project.Project, error)
	// StateDir is where it remembers what each conversation was told.
	StateDir string
	// Patience is how long one event may wait for the server.
	Patience time.Duration
}

// Run reads an event and returns the answer for the harness; nil when there is nothing to tell the agent.
func (h Hook) Run(ctx context.Context, input io.Reader) ([]byte, error) {
	var event hookEvent
	if err := json.NewDecoder(input).Decode(&event); err != nil {
		return nil, fmt.Errorf("standard input is not a hook event: %w", err)
	}
	m := memory{dir: h.StateDir, key: skill.HashOf(h.Client.URL(), h.Harness.Name, event.SessionID).String()}
	m.recall()
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, m.Start.patienceAfter(h.Patience, began))
	defer cancel()
	if event.Name != sessionStart && event.Name != promptSubmit {
		return nil, nil
	}
	r := reply{Hook: h, memory: &m}
	text, err := r.answer(ctx, event)
	if m.Start = (start{}); event.Name == sessionStart {
		m.Start = start{Ended: time.Now(), Took: time.Since(began)}
	}
	m.save()
	r.HeedRefusal(err)
	r.startPrefetch()
	if text == "" {
		return nil, err
	}
	answer := map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": event.Name, "additionalContext": text}}
	if r.notice != "" {
		answer["systemMessage"] = r.notice
	}
	return json.Marshal(answer)
}
