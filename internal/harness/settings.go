package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tailscale/hujson"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// settings is the hook file of the harness with this name. It is the user's:
// it is edited as a syntax tree, so that everything else stays byte for byte.
type settings string

var hookEvents = []string{sessionStart, promptSubmit}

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
		text, _ := found.Value.(hujson.Literal)
		if words, _ := shellquote.Split(text.String()); len(words) >= 3 && isSkillgraph(words[0]) && words[1] == "hook" && words[2] == string(s) {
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
	root, err := parseSettings(file)
	if err != nil {
		return nil, err
	}
	e := editor{settings: s, newline: "\n", indent: "  "}
	if top, _ := root.Value.(*hujson.Object); len(top.Members) > 0 {
		if found := lastIndent.FindSubmatch(top.Members[0].Name.BeforeExtra); found != nil {
			e.indent = string(found[1])
		}
	}
	if bytes.Contains(file, []byte("\r\n")) {
		e.newline = "\r\n"
	}
	before := root.String()
	for _, event := range hookEvents {
		if command == nil {
			e.remove(root, event)
		} else if err := e.add(root, event, command); err != nil {
			return nil, err
		}
	}
	switch after := root.String(); {
	case after == before:
		return file, nil
	case isVacated(root) && strings.Join(strings.Fields(after), "") == "{}":
		return nil, nil
	case bytes.HasPrefix(file, byteOrderMark):
		return slices.Concat(byteOrderMark, root.Pack()), nil
	}
	return root.Pack(), nil
}

var (
	byteOrderMark = []byte("\ufeff")
	lastIndent    = regexp.MustCompile(`\n([ \t]*)$`)
)

func parseSettings(file []byte) (*hujson.Value, error) {
	text := string(bytes.TrimPrefix(file, byteOrderMark))
	if !skill.IsText(text) {
		return nil, errors.New("it is not UTF-8 text")
	}
	if strings.TrimSpace(text) == "" {
		text = "{\n}\n"
	}
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return &root, nil
}

// An editor adds to settings in the file's own layout.
type editor struct {
	settings
	newline, indent string
}

func (e editor) margin(depth int) hujson.Extra {
	return hujson.Extra(e.newline + strings.Repeat(e.indent, depth))
}

func (e editor) add(root *hujson.Value, event string, command []string) error {
	hooks := e.member(root, "hooks", 1, &hujson.Object{AfterExtra: e.margin(1)})
	if hooks.Value.Kind() != '{' {
		return errors.New(`its "hooks" is not an object`)
	}
	value := e.member(hooks, event, 2, &hujson.Array{AfterExtra: e.margin(2)})
	if value.Value.Kind() != '[' {
		return fmt.Errorf(`its "hooks.%s" is not a list`, event)
	}
	line := shellquote.Join(command...)
	for handler := range value.All() {
		if current := e.commandOf(handler); current != nil {
			if !slices.Equal(current, command) {
				handler.Find("/command").Value = hujson.String(line)
			}
			return nil
		}
	}
	const timeoutSeconds = 5 // a backstop: the hook gives up by itself within one
	text, _ := json.MarshalIndent(map[string]any{"hooks": []any{map[string]any{"type": "command", "command": line, "timeout": timeoutSeconds}}}, "", e.indent)
	group, err := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), e.margin(3)))
	appendTo(value, e.margin(3), "", group.Value)
	return err
}

// member returns the value under a name in an object, adding empty there if it has none.
func (e editor) member(parent *hujson.Value, name string, depth int, empty hujson.ValueTrimmed) *hujson.Value {
	if parent.Find("/"+name) == nil {
		appendTo(parent, e.margin(depth), name, empty)
	}
	return parent.Find("/" + name)
}

// remove takes out the event's Skillgraph handlers, and each container that was there only for them.
func (e editor) remove(root *hujson.Value, event string) {
	hooks := root.Find("/hooks")
	if hooks == nil {
		return
	}
	groups, found := hooks.Find("/"+event), false
	removeFrom(groups, func(group *hujson.Value) bool {
		handlers := group.Find("/hooks")
		had := removeFrom(handlers, func(handler *hujson.Value) bool { return e.commandOf(handler) != nil })
		found = found || had
		return had && len(entriesOf(handlers)) == 0
	})
	if found && isVacated(groups) {
		removeValue(hooks, groups.Value)
		if isVacated(hooks) {
			removeValue(root, hooks.Value)
		}
	}
}
