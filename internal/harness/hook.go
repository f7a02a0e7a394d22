package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// The events of the hook format that Claude Code and Codex share. The plugins of the others use it too.
const (
	sessionStart = "SessionStart"
	promptSubmit = "UserPromptSubmit"
)

type hookEvent struct {
	Name      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	Prompt    string `json:"prompt"`
}

// Hook answers one event of a harness.
type Hook struct {
	Harness *Harness
	Client  *client.Client
	// StateDir is where it remembers what each conversation was told.
	StateDir string
}

// Run reads an event and returns the answer for the harness; nil when there is nothing to tell the agent.
func (h Hook) Run(ctx context.Context, input io.Reader) ([]byte, error) {
	var event hookEvent
	if err := json.NewDecoder(input).Decode(&event); err != nil {
		return nil, fmt.Errorf("standard input is not a hook event: %w", err)
	}
	m := memory{dir: h.StateDir, key: skill.HashOf(h.Client.URL(), h.Harness.Name, event.SessionID).String()}
	var text string
	var err error
	switch event.Name {
	case sessionStart:
		m.forget()
		text, err = h.open(ctx, &m, h.Harness.listBytes)
	case promptSubmit:
		m.recall()
		text, err = h.prompt(ctx, &m, event.Prompt)
	}
	if err == nil {
		m.save()
	}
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
	m.Digest = response.Skills.ContentDigest
	if !m.hasDigests(m.Digest) {
		h.digests(ctx, m, m.Digest)
	}
	return briefing(&response.Skills, room), nil
}

func (h Hook) prompt(ctx context.Context, m *memory, prompt string) (string, error) {
	slash := strings.HasPrefix(strings.TrimSpace(prompt), "/")
	response, err := client.CheckPrompt(ctx, h.Client, excerpt(prompt), slash)
	if err != nil {
		return "", err
	}
	var notes []string
	if fitting := m.newMatches(response.SkillMatch); fitting != "" {
		notes = append(notes, fitting)
	}
	news := ""
	switch digest := response.Skills.ContentDigest; m.Digest {
	case digest:
	case "":
		room := h.Harness.listBytes - len(strings.Join(notes, ""))
		if slash {
			room /= 2
		}
		news, _ = h.open(ctx, m, room) // tried again at the next prompt
	default:
		news, m.Digest = announcement(m.digests(m.Digest), h.digests(ctx, m, digest), response.Skills.Version), digest
	}
	if news != "" {
		notes = slices.Insert(notes, 0, news)
	}
	if response.Turn.Skill != nil {
		notes = append(notes, directive(&response.Turn, h.Harness.contextBytes-len(strings.Join(notes, "\n"))-1))
	}
	return strings.Join(notes, "\n"), nil
}

// excerpt keeps the start and the end of a long paste. The server would rank no more, and the upload has to be quick.
func excerpt(prompt string) string {
	const half = 16 << 10
	if len(prompt) <= 2*half {
		return prompt
	}
	return strings.ToValidUTF8(prompt[:half]+"\n…\n"+prompt[len(prompt)-half:], "")
}

// digests returns each listed skill's digest by its name, when the whole list has contentDigest.
// Conversations share them. They are nil if they could not be had, and a change is then announced without names.
func (h Hook) digests(ctx context.Context, m *memory, contentDigest string) map[string]string {
	if known := m.digests(contentDigest); known != nil {
		return known
	}
	digests := map[string]string{}
	for page := (client.PageInfo{HasNextPage: true}); page.HasNextPage; {
		response, err := client.ListDigests(ctx, h.Client, client.MaxPage, page.EndCursor)
		if err != nil || response.Skills.ContentDigest != contentDigest {
			return nil
		}
		for _, s := range response.Skills.Nodes {
			digests[s.Name] = s.Provenance.Digest
		}
		page = response.Skills.PageInfo
	}
	m.saveDigests(contentDigest, digests)
	return digests
}
