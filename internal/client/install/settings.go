package install

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillgraph/skillgraph/internal/client/harness"
)

// settings is the hook file of a harness. It is the user's:
// it is edited as a syntax tree, so that everything else stays byte for byte.
type settings struct {
	*harness.Harness
	windows bool
}

func (s settings) command(file []byte) ([]string, error) {
	root, err := parseSettings(file)
	if err != nil {
		return nil, err
	}
	for v := range root.All() {
		if command := s.commandOf(v); command != nil {
			return command, nil
		}
	}
	return nil, nil
}

// commandOf returns the command of a handler that runs Skillgraph's hook; nil for any other value.
func (s settings) commandOf(handler *hujson.Value) []string {
	if found := handler.Find("/command"); found != nil {
		if words := splitCommand(textOf(found)); len(words) >= 3 && isSkillgraph(words[0]) && words[1] == "hook" &&
			words[2] == s.Name {
			return words
		}
	}
	return nil
}

// isSkillgraph tells this program from others that have a hook command too.
func isSkillgraph(program string) bool {
	self, _ := os.Executable()
	name := filepath.Base(program)
	return strings.Contains(strings.ToLower(name), "skillgraph") || name == filepath.Base(self)
}

func (s settings) with(file []byte, command []string) ([]byte, error) {
	return s.edit(file, command != nil, func(e editor) error {
		for _, b := range s.Hooks {
			if command == nil {
				s.remove(e, b.Event)
			} else if err := s.add(e, b, command); err != nil {
				return err
			}
		}
		return nil
	})
}

// edit changes the file. It adds only to one that the harness will read.
func (s settings) edit(file []byte, adding bool, change func(editor) error) ([]byte, error) {
	e, err := newEditor(file)
	if err == nil && adding {
		err = s.checkSyntax(file)
	}
	if err == nil {
		err = change(e)
	}
	if err != nil {
		return nil, err
	}
	return e.result(), nil
}

// checkSyntax refuses what the editor takes and the harness does not.
func (s settings) checkSyntax(file []byte) error {
	text, hasBOM := bytes.CutPrefix(file, byteOrderMark)
	if hasBOM && !s.Dialect.TakesBOM {
		return fmt.Errorf(
			"it starts with a byte order mark, for which %s ignores the whole file; save it as UTF-8 without one",
			s.Name,
		)
	}
	plain, err := hujson.Standardize(bytes.Clone(text)) // which blanks comments and trailing commas
	if err != nil {
		return nil //nolint:nilerr // it is empty, since the editor took it
	}
	for i := range text {
		what := "a comment"
		if isTrailingComma(text, plain, i) {
			what = "a trailing comma"
		} else if text[i] == plain[i] || s.Dialect.TakesComments {
			continue
		}
		return fmt.Errorf("line %d has %s, for which %s ignores the whole file; remove it",
			1+bytes.Count(text[:i], []byte("\n")), what, s.Name)
	}
	return nil
}

// isTrailingComma reports whether the byte at i is a comma that was blanked, and lies in no comment.
func isTrailingComma(text, plain []byte, i int) bool {
	if text[i] != ',' || plain[i] == ',' {
		return false
	}
	_, err := hujson.Parse(slices.Concat(text[:i], []byte(","), text[i:])) // a comment takes a second one
	return err != nil
}

// switchedOff names the setting that keeps every hook from running; empty if there is none.
func (s settings) switchedOff(file []byte) string {
	root, err := parseSettings(file)
	if err != nil || s.Dialect.OffSwitch == "" {
		return ""
	}
	if value := root.Find(s.Dialect.OffSwitch); value != nil &&
		value.Value.Kind() == hujson.Bool(s.Dialect.Off).Kind() {
		return strings.ReplaceAll(s.Dialect.OffSwitch[1:], "/", ".")
	}
	return ""
}

func (s settings) add(e editor, b harness.Binding, command []string) error {
	if s.Dialect.Flat {
		e.member(e.root, "version", 1, hujson.Int(1))
	}
	list, err := e.list("hooks", b.Event)
	if err != nil {
		return err
	}
	line := joinCommand(command, s.windows)
	handler := s.handlerIn(list)
	if handler == nil {
		if err := e.append(list, s.entry(b, line)); err != nil {
			return err
		}
		handler = s.handlerIn(list)
	}
	// The user's own quoting stays, unless PowerShell has to read it.
	if current := handler.Find("/command"); !slices.Equal(s.commandOf(handler), command) ||
		s.windows && textOf(current) != line {
		current.Value = hujson.String(line)
	}
	if s.Dialect.NamesShell && strings.HasPrefix(line, callOperator) {
		const depth = 6
		e.member(handler, "shell", depth, hujson.String("powershell"))
	}
	return nil
}

func (s settings) handlerIn(list *hujson.Value) *hujson.Value {
	for v := range list.All() {
		if s.commandOf(v) != nil {
			return v
		}
	}
	return nil
}

// entry is what an event's list gets.
func (s settings) entry(b harness.Binding, line string) map[string]any {
	entry := map[string]any{"type": "command", "command": line, "timeout": s.Dialect.Timeout}
	if !s.Dialect.Flat {
		entry = map[string]any{"hooks": []any{entry}}
	}
	if b.Tool != "" {
		entry["matcher"] = b.Tool
	}
	return entry
}

// remove takes out the event's Skillgraph handlers, and each container that was there only for them.
func (s settings) remove(e editor, event string) {
	isOurs := func(handler *hujson.Value) bool { return s.commandOf(handler) != nil }
	changed := false
	e.removeFromList("hooks", event, func(entry *hujson.Value) bool {
		handlers := entry.Find("/hooks")
		emptied := removeFrom(handlers, isOurs) && len(entriesOf(handlers)) == 0
		changed = changed || isOurs(entry)
		return emptied || isOurs(entry)
	})
	if changed && len(entriesOf(e.root)) == 1 && e.root.Find("/version") != nil {
		removeAt(e.root, 0)
	}
}
