package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/skillgraph/skillgraph/internal/mirror"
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
}

// Hook answers one event of a harness.
type Hook struct {
	Harness *Harness
	// Cache has the client. The hook runs outside an agent's sandbox, so it fills the cache for the commands inside.
	mirror.Cache
	// Background starts a prefetch that outlives the hook; nil to prefetch nothing.
	Background func(mirror.Prefetch) error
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
	var text string
	var err error
	r := reply{Hook: h, memory: &m}
	switch event.Name {
	case sessionStart:
		m.restart(event.Source)
		text, err = r.open(ctx, h.Harness.listBytes)
		m.Start = start{Ended: time.Now(), Took: time.Since(began)}
	case promptSubmit:
		m.Start = start{}
		text, err = r.prompt(ctx, event.Prompt)
	default:
		return nil, nil
	}
	m.save()
	h.HeedRefusal(err)
	h.startPrefetch(r.prefetch)
	if text == "" {
		return nil, err
	}
	return json.Marshal(map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": event.Name, "additionalContext": text}})
}

func (h Hook) startPrefetch(p mirror.Prefetch) {
	if h.Background != nil && !p.Empty() && h.Announce(p) && h.Background(p) != nil {
		h.Withdraw(p)
	}
}
