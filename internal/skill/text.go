package skill

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// A control sequence, or a string command (a window title, a link) up to its terminator.
var terminalEscape = lazy.Regexp(`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)`)

// IsHidden reports whether r can steer a terminal, reorder text or carry words
// that a person does not see. The joiners that Persian and emoji need are not hidden.
func IsHidden(r rune) bool {
	switch {
	case r == '\n' || r == '\t':
		return false
	case r >= 0x202a && r <= 0x202e, r >= 0x2066 && r <= 0x2069: // bidi overrides and isolates
		return true
	case r >= 0xe0000 && r <= 0xe007f: // tag characters
		return true
	}
	return unicode.IsControl(r)
}

// Visible drops terminal escapes and hidden characters from text.
func Visible(text string) string {
	if !strings.ContainsFunc(text, IsHidden) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if IsHidden(r) {
			return -1
		}
		return r
	}, terminalEscape().ReplaceAllString(text, ""))
}

// OneLine returns the visible part of text with each run of white space as one space.
func OneLine(text string) string {
	return strings.Join(strings.Fields(Visible(text)), " ")
}

// Shorten cuts text to at most limit characters, the last of them an ellipsis.
func Shorten(text string, limit int) string {
	count, cut := 0, 0
	for at := range text {
		count++
		if count == limit {
			cut = at
		} else if count > limit {
			return strings.TrimRightFunc(text[:cut], unicode.IsSpace) + "…"
		}
	}
	return text
}

// ListNames joins the first few names, and counts the rest of a total.
func ListNames(names []string, total int) string {
	const maxShown = 10
	shown := names[:min(maxShown, len(names))]
	text := OneLine(strings.Join(shown, ", "))
	if total > len(shown) {
		text += fmt.Sprintf(" and %d more", total-len(shown))
	}
	return text
}

// IsText reports whether both databases can store text: it is UTF-8 without NUL.
func IsText(text string) bool {
	return utf8.ValidString(text) && !strings.Contains(text, "\x00")
}

// Brief returns the start of a text as one line of at most limit characters.
// It reads little more of a long text than it returns.
func Brief(text string, limit int) string {
	return Shorten(OneLine(Shorten(text, 4*limit)), limit)
}

// Lines returns the lines that some texts have, trimmed.
func Lines(texts ...string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		lines[strings.TrimSpace(line)] = true
	}
	return lines
}

// SharedBytes measures the lines that two sets both have.
func SharedBytes(a, b map[string]bool) (shared int) {
	for line := range a {
		if b[line] {
			shared += len(line)
		}
	}
	return shared
}

// Likeness is the share of the longer of two texts that lies in lines which both have.
func Likeness(a, b map[string]bool) float64 {
	return float64(SharedBytes(a, b)) / float64(max(1, SharedBytes(a, a), SharedBytes(b, b)))
}
