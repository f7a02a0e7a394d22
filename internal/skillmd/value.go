package skillmd

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	jsonNumber = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)
	plainKey   = lazy.Regexp(`^[A-Za-z_][\w-]*$`)
)

// A budget is how many more bytes a YAML document may expand to: aliases can make a few lines enormous.
type budget struct{ bytes int }

func newBudget(sourceLimit int) *budget { return &budget{2 * sourceLimit} }

// value converts a node to what JSON can hold, keeping numbers as they were written. It fails past the budget.
func (b *budget) value(node *yaml.Node, depth int) (value any, ok bool) {
	const deepest = 64
	b.bytes -= len(node.Value) + 1
	if b.bytes < 0 || depth > deepest {
		return nil, false
	}
	switch node.Kind {
	case yaml.AliasNode:
		return b.value(node.Alias, depth+1)
	case yaml.DocumentNode:
		return b.value(node.Content[0], depth)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i], ok = b.value(item, depth+1)
			if !ok {
				return nil, false
			}
		}
		return list, true
	case yaml.MappingNode:
		return b.object(node, depth)
	default:
		return scalar(node), true
	}
}

func (b *budget) object(node *yaml.Node, depth int) (any, bool) {
	object := map[string]any{}
	for i := 0; i < len(node.Content); i += 2 {
		key, keyOK := b.value(node.Content[i], depth+1)
		value, ok := b.value(node.Content[i+1], depth+1)
		if !ok || !keyOK {
			return nil, false
		}
		if defaults, ok := value.(map[string]any); ok && node.Content[i].Tag == "!!merge" {
			maps.Copy(defaults, object)
			object = defaults
		} else {
			object[asText(key)] = value
		}
	}
	return object, true
}

func scalar(node *yaml.Node) any {
	switch {
	case node.Tag == "!!null":
		return nil
	case node.Tag == "!!bool":
		return strings.EqualFold(node.Value, "true")
	case node.Style == 0 && jsonNumber().MatchString(node.Value):
		return json.Number(node.Value)
	}
	return node.Value
}

// toNode is the inverse of value. Every string is quoted, so that no parser can bend it.
func toNode(value any) *yaml.Node {
	switch v := value.(type) {
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: v}
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v {
			node.Content = append(node.Content, toNode(item))
		}
		return node
	case map[string]any:
		return toMapping(v, slices.Sorted(maps.Keys(v)))
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: asText(v)}
	}
}

func toMapping(object map[string]any, keys []string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range keys {
		name := toNode(key)
		if _, isFlag := asFlag(key); plainKey().MatchString(key) && !isFlag && !strings.EqualFold(key, "null") {
			name.Style = 0
		}
		node.Content = append(node.Content, name, toNode(object[key]))
	}
	return node
}

// asText reads any value as prose: a list gives a line an item.
func asText(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case []any:
		lines := make([]string, len(v))
		for i, item := range v {
			lines[i] = asText(item)
		}
		return strings.Join(lines, "\n")
	case map[string]any: // what YAML makes of a line of prose with a colon in it
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			lines = append(lines, key+": "+asText(v[key]))
		}
		return strings.Join(lines, "\n")
	case bool:
		return strconv.FormatBool(v)
	case json.Number:
		return v.String()
	}
	return ""
}

func asFlag(value any) (flag, ok bool) {
	switch strings.ToLower(strings.TrimSpace(asText(value))) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}

// asNames reads a list of names in any of its spellings: a list, text parted by
// commas or spaces, a list of objects with names, or a map of names to switches.
func asNames(value any) (names []string) {
	switch v := value.(type) {
	case string:
		if list, ok := skill.JSON(v).Value().([]any); ok {
			return asNames(list)
		}
		return splitNames(v)
	case []any:
		for _, item := range v {
			if name, ok := item.(string); !ok {
				names = append(names, asNames(item)...)
			} else {
				names = append(names, strings.ReplaceAll(strings.ReplaceAll(skill.Visible(name), "\n", " "), "\t", " "))
			}
		}
	case map[string]any:
		if name, ok := v["name"].(string); ok {
			return splitNames(name)
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if group, ok := v[key].([]any); ok {
				names = append(names, asNames(group)...)
			} else if v[key] != false {
				names = append(names, splitNames(key)...)
			}
		}
	}
	return names
}

// splitNames parts text at commas and spaces outside parentheses, so that "Bash(git add:*)" stays whole.
func splitNames(text string) (names []string) {
	depth := 0
	for name := range strings.FieldsFuncSeq(skill.OneLine(text), func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth = max(0, depth-1)
		}
		return depth == 0 && strings.ContainsRune(" ,，、[]", r)
	}) {
		name = strings.Trim(name, `"'`)
		if name != "-" {
			names = append(names, name)
		}
	}
	return names
}
