package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// An occasion is something that happens in a conversation, whatever a harness calls it.
type occasion int

const (
	unknown occasion = iota
	started
	prompted
	// delegated is the start of a subagent.
	delegated
	usedTool
	// ranSkill is a person's command for one of the harness's own skills.
	ranSkill
	// configuring asks which skills the harness is to keep from its model.
	configuring
)

// A binding is the event that a harness has for an occasion, and for one of a tool, which tool.
type binding struct {
	occasion    occasion
	event, tool string
}

// An event is what a harness sends to the hook. Claude Code's fields come first, and the others' are read into them.
type event struct {
	occasion  occasion
	Name      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	// Source is why a conversation starts: "startup", "resume", "compact" or "clear".
	Source string `json:"source"`
	Prompt string `json:"prompt"`
	// Dir is the folder that the agent works in; empty for the hook's own.
	Dir       string          `json:"cwd"`
	AgentID   string          `json:"agent_id"`
	ToolInput json.RawMessage `json:"tool_input"`

	copilotFields
	cursorFields
}

type copilotFields struct {
	Session           string          `json:"sessionId"`
	TransformedPrompt *string         `json:"transformedPrompt"`
	AgentName         string          `json:"agentName"`
	ToolArgs          json.RawMessage `json:"toolArgs"`
	// Timestamp is in its events in Claude Code's format too.
	Timestamp any `json:"timestamp"`
}

type cursorFields struct {
	Conversation   string   `json:"conversation_id"`
	WorkspaceRoots []string `json:"workspace_roots"`
	CursorVersion  string   `json:"cursor_version"`
}

// hookContext is what Gemini CLI puts before a prompt for other hooks.
var hookContext = lazy.Regexp(`(?s)^<hook_context>.*?</hook_context>\s*`)

func (h *Harness) readEvent(input io.Reader) (*event, error) {
	var e event
	if err := json.NewDecoder(input).Decode(&e); err != nil {
		return nil, fmt.Errorf("standard input is not a hook event: %w", err)
	}
	for _, b := range h.hooks {
		if b.event == e.Name {
			e.occasion = b.occasion
		}
	}
	if e.Name == "" && e.Session != "" {
		e.occasion = e.copilotOccasion()
	}
	e.SessionID = cmp.Or(e.Conversation, e.SessionID, e.Session)
	e.Prompt = hookContext().ReplaceAllString(e.Prompt, "")
	e.AgentID = cmp.Or(e.AgentID, e.AgentName)
	if e.Dir == "" && len(e.WorkspaceRoots) > 0 {
		e.Dir = e.WorkspaceRoots[0]
	}
	if e.ToolArgs != nil {
		e.ToolInput = e.ToolArgs
	}
	return &e, nil
}

// copilotOccasion goes by the fields, since Copilot does not name the event.
func (e *event) copilotOccasion() occasion {
	switch {
	case e.TransformedPrompt != nil:
		return prompted
	case e.ToolArgs != nil:
		return usedTool
	case e.AgentName != "":
		return delegated
	case e.Source != "":
		return started
	}
	return unknown
}

// An answer puts text for the model, and a notice for the person, in the form that a harness takes.
type answer func(e *event, text, notice string) map[string]any

func claudeAnswer(e *event, text, notice string) map[string]any {
	fields := map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": e.Name, "additionalContext": text}}
	if notice != "" {
		fields["systemMessage"] = notice
	}
	return fields
}

func copilotAnswer(e *event, text, _ string) map[string]any {
	if e.TransformedPrompt != nil {
		return map[string]any{"modifiedTransformedPrompt": *e.TransformedPrompt + "\n\n" + text}
	}
	return map[string]any{"additionalContext": text}
}

func cursorAnswer(e *event, text, _ string) map[string]any {
	fields := map[string]any{"additional_context": text}
	if e.occasion == prompted {
		fields["continue"] = true
	}
	return fields
}
