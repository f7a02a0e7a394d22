package skillmd

import (
	"bytes"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

var (
	// conflictEdge is the line that opens or closes a conflict. Git always gives it a label.
	conflictEdge = lazy.Regexp(`^(<{7,}|>{7,}) +([^\s<>].*)`)
	codeFence    = lazy.Regexp("^[ \t]*(?:(?:[-*+]|\\d+[.)]) +)?(`{3,}|~{3,})([^`]*)$")
	// editLabel belongs to a format for edits that borrows git's markers.
	editLabel      = lazy.Regexp(`^(?:SEARCH|REPLACE|ORIGINAL|UPDATED)\b`)
	aboutConflicts = lazy.Regexp(`(?i)[ck]onfli[ckt]|marker|冲突|衝突|競合|コンフリクト|충돌|конфликт`)
)

const (
	// usualMarker is the length of git's markers, unless an attribute makes them longer.
	usualMarker = 7

	unfinishedMerge = "it has git's conflict markers; finish the merge, " +
		"or indent them or put them in a code fence if they are an example"
	markedByGit = "it has conflict markers, and git has not been told that the conflict is resolved; " +
		"finish the merge, and run `git add` on the file"
)

// conflictLines returns the line of the first conflict marker outside any code fence, and of the first inside one.
// Each is 0 if there is none.
func conflictLines(data []byte) (bare, fenced int) {
	if !bytes.Contains(data, []byte("<<<<<<< ")) && !bytes.Contains(data, []byte(">>>>>>> ")) {
		return 0, 0
	}
	text, isText := scannable(data)
	if !isText {
		return 0, 0
	}
	number, fence := 0, ""
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line, " \t\r\n")
		switch {
		case !isConflictEdge(line, text):
			fence = fenceAfter(line, fence)
		case fence == "":
			return number, fenced
		case fenced == 0:
			fenced = number
		}
	}
	return 0, fenced
}

// isConflictEdge takes a marker of the usual length even alone, as a conflict that was half resolved leaves it.
// A longer one may be an ornament, so the text must have the other markers too.
func isConflictEdge(line, text string) bool {
	m := conflictEdge().FindStringSubmatch(line)
	if m == nil || editLabel().MatchString(m[2]) {
		return false
	}
	has := func(sign, after string) bool {
		return strings.Contains(text, strings.Repeat(sign, len(m[1]))+after)
	}
	return len(m[1]) == usualMarker || has("<", " ") && has(">", " ") && (has("=", "\n") || has("=", "\r\n"))
}

// fenceAfter returns the code fence that is open after a line, given the one that was open before it.
func fenceAfter(line, open string) string {
	switch m := codeFence().FindStringSubmatch(line); {
	case m == nil:
		return open
	case open == "":
		return m[1]
	case strings.HasPrefix(m[1], open) && m[2] == "":
		return ""
	}
	return open
}

// doubtfulConflict warns of conflict markers in a code fence, unless the text says that it is about conflicts.
func doubtfulConflict(data []byte) []Finding {
	if _, fenced := conflictLines(data); fenced > 0 && !aboutConflicts().Match(data) {
		const message = "this code block has git's conflict markers; finish the merge, " +
			"or say in the text that it shows a conflict"
		return []Finding{{Line: fenced, Message: message}}
	}
	return nil
}
