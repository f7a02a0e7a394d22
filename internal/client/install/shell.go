package install

import (
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// callOperator makes PowerShell run a quoted path, which it would otherwise take for a string.
const callOperator = "& "

var (
	plainWord      = lazy.Regexp(`^[\w./:=-]+$`)
	powerShellWord = lazy.Regexp(`'(?:[^']|'')*'|\S+`)
)

// joinCommand writes a command for a POSIX shell, or on Windows for PowerShell.
// One that needs no quotes suits every shell.
func joinCommand(words []string, windows bool) string {
	if !windows {
		return shellquote.Join(words...)
	}
	prefix := ""
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord().MatchString(word) {
			prefix = callOperator
			quoted[i] = "'" + strings.ReplaceAll(word, "'", "''") + "'"
		}
	}
	return prefix + strings.Join(quoted, " ")
}

// splitCommand reads either form.
func splitCommand(line string) []string {
	rest, powerShell := strings.CutPrefix(line, callOperator)
	if !powerShell {
		words, _ := shellquote.Split(line) // a line that it cannot read is not Skillgraph's
		return words
	}
	words := powerShellWord().FindAllString(rest, -1)
	for i, word := range words {
		if len(word) >= 2 && word[0] == '\'' {
			words[i] = strings.ReplaceAll(word[1:len(word)-1], "''", "'")
		}
	}
	return words
}
