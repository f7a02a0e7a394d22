package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tailscale/hujson"

	"github.com/skillgraph/skillgraph/internal/skillmd"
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
		if words, _ := shellquote.Split(text.String()); len(words) >= 3 && words[1] == "hook" && words[2] == string(s) {
			return words
		}
	}
	return nil
}

func (s settings) with(file []byte, command []string) ([]byte, error) {
	root, err := parseSettings(file)
	if err != nil {
		return nil, err
	}
	e := editor{settings: s, newline: "\n", indent: "  "}
	if top, _ := root.Value.(*hujson.Object); len(top.Members) > 0 {
		if space := top.Members[0].Name.BeforeExtra; bytes.Contains(space, []byte("\n")) {
			e.indent = string(space[bytes.LastIndexByte(space, '\n')+1:])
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
	case strings.Join(strings.Fields(after), "") == "{}":
		return nil, nil
	}
	return root.Pack(), nil
}

func parseSettings(file []byte) (*hujson.Value, error) {
	text, err := skillmd.Decode(file)
	if err != nil {
		return nil, err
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
	groups, ok := value.Value.(*hujson.Array)
	if !ok {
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
	group.BeforeExtra = e.margin(3)
	groups.Elements = append(groups.Elements, group)
	return err
}

// member returns the value under a name in an object, adding empty there if it has none.
func (e editor) member(parent *hujson.Value, name string, depth int, empty hujson.ValueTrimmed) *hujson.Value {
	if parent.Find("/"+name) == nil {
		object, _ := parent.Value.(*hujson.Object)
		object.Members = append(object.Members, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: e.margin(depth), Value: hujson.String(name)},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: empty},
		})
	}
	return parent.Find("/" + name)
}

// remove takes out the event's Skillgraph handlers, and each container that this leaves empty.
func (e editor) remove(root *hujson.Value, event string) {
	groups := "/hooks/" + event
	for g := length(root.Find(groups)) - 1; g >= 0; g-- {
		group := fmt.Sprintf("%s/%d", groups, g)
		for h := length(root.Find(group+"/hooks")) - 1; h >= 0; h-- {
			handler := fmt.Sprintf("%s/hooks/%d", group, h)
			if found := root.Find(handler); found == nil || e.commandOf(found) == nil {
				continue
			}
			doomed := handler
			for _, level := range [][2]string{{group + "/hooks", group}, {groups, groups}, {"/hooks", "/hooks"}} {
				if length(root.Find(level[0])) > 1 {
					break
				}
				doomed = level[1]
			}
			_ = root.Patch(fmt.Appendf(nil, `[{"op": "remove", "path": %q}]`, doomed)) // it was just found
		}
	}
}

func length(v *hujson.Value) int {
	if v == nil {
		return 0
	}
	switch container := v.Value.(type) {
	case *hujson.Array:
		return len(container.Elements)
	case *hujson.Object:
		return len(container.Members)
	}
	return 0
}
