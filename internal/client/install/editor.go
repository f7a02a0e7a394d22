package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// An editor changes a settings file in the file's own layout.
type editor struct {
	file            []byte
	root            *hujson.Value
	before          string
	newline, indent string
}

var (
	byteOrderMark = []byte("\ufeff")
	lastIndent    = lazy.Regexp(`\n([ \t]*)$`)
)

func newEditor(file []byte) (editor, error) {
	root, err := parseSettings(file)
	if err != nil {
		return editor{}, err
	}
	e := editor{file: file, root: root, before: root.String(), newline: "\n", indent: "  "}
	if top, _ := root.Value.(*hujson.Object); len(top.Members) > 0 {
		if found := lastIndent().FindSubmatch(top.Members[0].Name.BeforeExtra); found != nil {
			e.indent = string(found[1])
		}
	}
	if bytes.Contains(file, []byte("\r\n")) {
		e.newline = "\r\n"
	}
	return e, nil
}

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

// result is the file as edited; empty if nothing is left of it.
func (e editor) result() []byte {
	switch after := e.root.String(); {
	case after == e.before:
		return e.file
	case isVacated(e.root) && strings.Join(strings.Fields(after), "") == "{}":
		return nil
	case bytes.HasPrefix(e.file, byteOrderMark):
		return slices.Concat(byteOrderMark, e.root.Pack())
	}
	return e.root.Pack()
}

func (e editor) margin(depth int) hujson.Extra {
	return hujson.Extra(e.newline + strings.Repeat(e.indent, depth))
}

// member returns the value under a name in an object, adding initial there if it has none.
func (e editor) member(parent *hujson.Value, name string, depth int, initial hujson.ValueTrimmed) *hujson.Value {
	if parent.Find("/"+name) == nil {
		appendTo(parent, e.margin(depth), name, initial)
	}
	return parent.Find("/" + name)
}

// list returns the one under a name in a section, and adds either if it is missing.
func (e editor) list(section, name string) (*hujson.Value, error) {
	if isRepeated(e.root, section) {
		return nil, fmt.Errorf("it has %q twice, and only the last counts; join the two", section)
	}
	parent := e.member(e.root, section, 1, &hujson.Object{AfterExtra: e.margin(1)})
	if parent.Value.Kind() != '{' {
		return nil, fmt.Errorf(`its %q is not an object`, section)
	}
	if isRepeated(parent, name) {
		return nil, fmt.Errorf(`it has "%s.%s" twice, and only the last counts; join the two`, section, name)
	}
	list := e.member(parent, name, 2, &hujson.Array{AfterExtra: e.margin(2)})
	if list.Value.Kind() != '[' {
		return nil, fmt.Errorf(`its "%s.%s" is not a list`, section, name)
	}
	return list, nil
}

func (e editor) append(list *hujson.Value, value any) error {
	text, err := json.MarshalIndent(value, "", e.indent)
	if err != nil {
		return err
	}
	parsed, err := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), e.margin(3)))
	appendTo(list, e.margin(3), "", parsed.Value)
	return err
}

// removeFromList also removes the list and its section, if they were there only for what doomed picks.
func (e editor) removeFromList(section, name string, doomed func(*hujson.Value) bool) {
	parent := e.root.Find("/" + section)
	if parent == nil {
		return
	}
	if list := parent.Find("/" + name); removeFrom(list, doomed) && isVacated(list) {
		removeValue(parent, list.Value)
		if isVacated(parent) {
			removeValue(e.root, parent.Value)
		}
	}
}
