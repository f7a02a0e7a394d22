package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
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
	Client  *client.Client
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
	switch event.Name {
	case sessionStart:
		m.restart(event.Source)
		text, err = h.open(ctx, &m, h.Harness.listBytes)
		m.Start = start{Ended: time.Now(), Took: time.Since(began)}
	case promptSubmit:
		m.Start = start{}
		text, err = h.prompt(ctx, &m, event.Prompt)
	default:
		return nil, nil
	}
	m.save()
	if text == "" {
		return nil, err
	}
	return json.Marshal(map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": event.Name, "additionalContext": text}})
}

// open returns the skill list, for a conversation that has not had it.
func (h Hook) open(ctx context.Context, m *memory, room int) (string, error) {
	const shortestName = 12 // with its comma; the list never shows more skills than the budget has room to name
	response, err := client.OpenConversation(ctx, h.Client, min(client.MaxPage, h.Harness.listBytes/shortestName))
	if err != nil {
		return "", err
	}
	// A resumed conversation holds skills as they were, so its next prompt announces what changed meanwhile.
	if m.Listed = true; m.Digest == "" {
		m.Digest, m.Mark = response.Skills.ContentDigest, response.Skills.Mark
	}
	return briefing(&response.Skills, room), nil
}

func (h Hook) prompt(ctx context.Context, m *memory, prompt string) (string, error) {
	response, err := client.CheckPrompt(ctx, h.Client, excerpt(prompt), slashToken.MatchString(prompt))
	if err != nil {
		return "", err
	}
	text := ""
	if list := response.Skills; m.Digest != "" {
		if m.Digest != list.ContentDigest {
			text = announcement(h.changesSince(ctx, m.Mark), list.Version)
		}
		m.Digest, m.Mark = list.ContentDigest, list.Mark
	}
	text = join(text, m.newMatches(response.SkillMatch))
	if !m.Listed {
		room := h.Harness.listBytes - len(text)
		if response.Turn.Skill != nil {
			room /= 2
		}
		list, _ := h.open(ctx, m, room) // tried again at the next prompt
		text = join(list, text)
	}
	if response.Turn.Skill != nil {
		text = join(text, directive(&response.Turn, h.Harness.contextBytes-len(text)-1))
	}
	return text, nil
}

// slashToken finds a leading /token, which a path is not.
var slashToken = regexp.MustCompile(`^\s*/[^\s/\\]+(\s|$)`)

func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}

// excerpt keeps the start and the end of a long paste. The server would rank no more, and the upload has to be quick.
func excerpt(prompt string) string {
	const half = 16 << 10
	if len(prompt) <= 2*half {
		return prompt
	}
	return strings.ToValidUTF8(prompt[:half]+"\n…\n"+prompt[len(prompt)-half:], "")
}

// changesSince is nil if the server cannot say, and the change is then announced without names.
func (h Hook) changesSince(ctx context.Context, mark string) *client.NamedChanges {
	response, err := client.ChangesSince(ctx, h.Client, mark)
	if err != nil {
		return nil
	}
	return response.SkillsChangedSince
}
