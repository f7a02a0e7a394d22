package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// An Occasion is something that happens in a conversation, whatever a harness calls it.
type Occasion int

// The occasions.
const (
	Unknown Occasion = iota
	Started
	Prompted
	// Delegated is the start of a subagent.
	Delegated
	UsedTool
	// RanSkill is a person's command for one of the harness's own skills.
	RanSkill
	// Configuring asks which skills the harness is to keep from its model.
	Configuring
	// Compacting comes before the conversation is summarized, in a harness that sends no new start after that.
	Compacting
)

// A Binding is the event that a harness has for an occasion, and for one of a tool, which tool.
type Binding struct {
	Occasion    Occasion
	Event, Tool string
}

// An Event is what a harness sends to the hook. Claude Code's fields come first, and the others' are read into them.
type Event struct {
	Occasion  Occasion
	Name      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	// Source is why a conversation starts: "startup", "resume", "compact" or "clear".
	Source string `json:"source"`
	Prompt string `json:"prompt"`
	// Dir is the folder that the agent works in; empty for the hook's own.
	Dir       string          `json:"cwd"`
	AgentID   string          `json:"agent_id"`
	AgentType string          `json:"agent_type"`
	ToolInput json.RawMessage `json:"tool_input"`
	// Trigger is why a conversation is compacted: "manual" or "auto".
	Trigger    string `json:"trigger"`
	Transcript string `json:"transcript_path"`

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

// ReadEvent reads what the harness sends to the hook.
func (h *Harness) ReadEvent(input io.Reader) (*Event, error) {
	var e Event
	text := transform.NewReader(input, unicode.BOMOverride(transform.Nop)) // Cursor sends such a mark on Windows
	if err := json.NewDecoder(text).Decode(&e); err != nil {
		return nil, fmt.Errorf("standard input is not a hook event: %w", err)
	}
	for _, b := range h.Hooks {
		if b.Event == e.Name {
			e.Occasion = b.Occasion
		}
	}
	if e.Name == "" && e.Session != "" {
		e.Occasion = e.copilotOccasion()
	}
	e.SessionID = cmp.Or(e.Conversation, e.SessionID, e.Session)
	e.Prompt = hookContext().ReplaceAllString(e.Prompt, "")
	e.AgentID = cmp.Or(e.AgentID, e.AgentName)
	if e.Dir == "" && len(e.WorkspaceRoots) > 0 {
		e.Dir = e.WorkspaceRoots[0]
	}
	e.Dir = localPath(e.Dir)
	if e.ToolArgs != nil {
		e.ToolInput = e.ToolArgs
	}
	return &e, nil
}

// urlDrive finds a Windows drive as the path of a URL has it.
var urlDrive = lazy.Regexp(`^/([A-Za-z])(?::|%3[Aa])([/\\]|$)`)

// localPath turns /c:/x, as Cursor gives a folder on Windows, into c:/x.
func localPath(dir string) string {
	if !strings.ContainsAny(dir, ":%") || !urlDrive().MatchString(dir) {
		return dir
	}
	if _, err := os.Stat(dir); err == nil { // elsewhere a folder may have such a name
		return dir
	}
	if unescaped, err := url.PathUnescape(dir); err == nil && dir[2] == '%' {
		dir = unescaped
	}
	return urlDrive().ReplaceAllString(dir, "$1:/")
}

// copilotOccasion goes by the fields, since Copilot does not name the event.
func (e *Event) copilotOccasion() Occasion {
	switch {
	case e.TransformedPrompt != nil:
		return Prompted
	case e.ToolArgs != nil:
		return UsedTool
	case e.Trigger != "":
		return Compacting
	case e.AgentName != "":
		return Delegated
	case e.Source != "":
		return Started
	}
	return Unknown
}

// Borrower returns Copilot or Cursor if it sent the event to this harness's hook,
// since both read Claude Code's settings too. Otherwise it is nil.
func (h *Harness) Borrower(e *Event) *Harness {
	switch {
	case h != claudeCode:
		return nil
	case e.CursorVersion != "":
		return cursor
	case e.Timestamp != nil && os.Getenv(copilot.marker) != "":
		return copilot
	}
	return nil
}

// An Answer puts text for the model, and a notice for the person, in the form that a harness takes.
type Answer func(e *Event, text, notice string) map[string]any

func claudeAnswer(e *Event, text, notice string) map[string]any {
	fields := map[string]any{
		"hookSpecificOutput": map[string]string{"hookEventName": e.Name, "additionalContext": text},
	}
	if notice != "" {
		fields["systemMessage"] = notice
	}
	return fields
}

func copilotAnswer(e *Event, text, _ string) map[string]any {
	if e.TransformedPrompt != nil {
		return map[string]any{"modifiedTransformedPrompt": *e.TransformedPrompt + "\n\n" + text}
	}
	return map[string]any{"additionalContext": text}
}

func cursorAnswer(e *Event, text, _ string) map[string]any {
	fields := map[string]any{"additional_context": text}
	if e.Occasion == Prompted {
		fields["continue"] = true
	}
	return fields
}
