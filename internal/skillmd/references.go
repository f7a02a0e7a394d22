package skillmd

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/skill"
)

var eventData = regexp.MustCompile(`(?m)^data: ?(\{.*)`)

// ParseValue reads a JSON or YAML file as a JSON value.
func ParseValue(data []byte) (skill.JSON, error) {
	text, err := Decode(data)
	if err != nil {
		return "", err
	}
	if json.Valid([]byte(text)) { // YAML would reject its surrogate pairs
		return skill.NewJSON(skill.JSON(text).Value())
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return "", skill.Errorf(skill.Invalid, "neither JSON nor YAML: %v", err)
	}
	if len(root.Content) == 0 {
		return "", skill.Errorf(skill.Invalid, "the file is empty")
	}
	value, ok := newBudget(skill.MaxDocumentBytes).value(&root, 0)
	if !ok {
		return "", skill.Errorf(skill.TooLarge, "the YAML nests too deeply, or its aliases expand too far")
	}
	return skill.NewJSON(value)
}

// ParseTools reads tool definitions: a seed file's YAML, or a saved reply to
// MCP's tools/list, with or without its JSON-RPC or event-stream wrapping.
// What a definition does not mention is left empty.
func ParseTools(data []byte) ([]skill.Tool, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	if events := eventData.FindAllStringSubmatch(text, -1); events != nil {
		text = events[len(events)-1][1] // notifications may come before the reply
	}
	file, err := ParseValue([]byte(text))
	if err != nil {
		return nil, err
	}
	value := file.Value()
	for _, wrapper := range []string{"result", "tools"} {
		if object, ok := value.(map[string]any); ok && object[wrapper] != nil {
			value = object[wrapper]
		}
	}
	list, ok := value.([]any)
	if !ok {
		return nil, skill.Errorf(skill.Invalid, `there is no list under "tools"; expected a seed file or a reply to tools/list`)
	}
	tools := make([]skill.Tool, len(list))
	seen := map[string]bool{}
	for i, item := range list {
		if tools[i], err = toTool(item); err != nil {
			return nil, skill.Errorf(skill.AsError(err).Code, "tool %d: %v", i+1, err)
		}
		if seen[tools[i].Name] {
			return nil, skill.Errorf(skill.Invalid, "tool %d: %q is defined twice", i+1, tools[i].Name)
		}
		seen[tools[i].Name] = true
	}
	return tools, nil
}

func toTool(item any) (tool skill.Tool, err error) {
	object, _ := item.(map[string]any)
	for key, value := range object {
		switch keyNoise.Replace(strings.ToLower(key)) {
		case "name":
			tool.Name = asText(value)
		case "description":
			tool.Description = strings.TrimSpace(asText(value))
		case "handler":
			tool.Handler = strings.TrimSpace(asText(value))
		case "clicommand", "command":
			tool.CLICommand = strings.TrimSpace(asText(value))
		case "parameterschema", "inputschema":
			if tool.ParameterSchema, err = skill.NewJSON(value); err != nil {
				return tool, err
			}
		}
	}
	return tool, tool.Validate()
}
