package search

import (
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

var (
	// hostTag opens an element that Claude Code, Codex, Gemini CLI or an editor puts in a prompt.
	// Other elements stay, since people paste markup and wrap their own requests in it.
	hostTag = lazy.Regexp(`^<((?:ide|system|local-command|command|bash|hook|teammate|subagent)[-_][\w-]+|` +
		`[\w-]+[-_](?:notification|reminder|hook|diagnostics)|(?:environment|session|additional)_context|` +
		`user_(?:instructions|shell_command|action|info)|INSTRUCTIONS|turn_aborted|environment_details|` +
		`attached_files)(?:\s[^<>]{0,500})?>`)
	// placeholder stands for something that the person attached or did.
	placeholder = lazy.Regexp(`^\[(?:Image|Pasted|Request interrupted|SYSTEM NOTIFICATION)[^\[\]\n]{0,200}\]`)
)

var (
	// A prompt that starts with one of hostOpenings is the host's from start to end.
	hostOpenings = []string{
		"This session is being continued from a previous conversation", "Stop hook feedback:", "[SYSTEM NOTIFICATION",
		"Another language model started to solve this problem", "# AGENTS.md instructions for ",
	}
	// hostLines start a line that follows a background task's report.
	hostLines = []string{"Full transcript available at:", "Read the output file to retrieve the result:"}
)

// WithoutHostText returns what a person wrote of a prompt.
// An agent's host adds reminders, reports of background tasks and the editor's state.
func WithoutHostText(prompt string) string {
	for _, opening := range hostOpenings {
		if strings.HasPrefix(strings.TrimSpace(prompt), opening) {
			return ""
		}
	}
	if strings.HasPrefix(strings.TrimSpace(prompt), "# Context from my IDE setup:") {
		_, prompt, _ = strings.Cut(prompt, "## My request for Codex:")
	}
	prompt, _, _ = strings.Cut(prompt, "--- Content from referenced files ---")
	const maxBrackets = 200 // each may cost a search to the end
	var own strings.Builder
	for range maxBrackets {
		at := strings.IndexAny(prompt, "<[")
		if at < 0 {
			break
		}
		size := hostTextAt(prompt[at:], at == 0 || prompt[at-1] == '\n')
		if size == 0 {
			at++
		}
		own.WriteString(prompt[:at])
		prompt = prompt[at+size:]
	}
	return own.String() + prompt
}

// hostTextAt returns the length of the host's text that a text starts with, or 0.
// An element that is never closed is the host's only if it starts a line: elsewhere a person is naming the tag.
func hostTextAt(text string, startsLine bool) int {
	const longestOpening = 600
	opening := text[:min(len(text), longestOpening)]
	if text[0] == '[' {
		return len(placeholder().FindString(opening))
	}
	tag := hostTag().FindStringSubmatch(opening)
	if tag == nil {
		return 0
	}
	_, after, closed := strings.Cut(text, "</"+tag[1]+">")
	if !closed && !startsLine {
		return 0
	}
	for _, line := range hostLines {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(after), line); ok {
			_, after, _ = strings.Cut(rest, "\n")
		}
	}
	return len(text) - len(after)
}
