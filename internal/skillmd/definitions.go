package skillmd

import (
	"errors"
	"io"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	eventData = lazy.Regexp(`(?m)^data: ?(\{.*)`)
	jsonStart = lazy.Regexp(`\A[\s\[]*(?:\{\s*["/]|/[/*])`)
)

// ParseValue reads a JSON or YAML file as a JSON value.
func ParseValue(data []byte) (skill.JSON, error) {
	text, err := Decode(data)
	if err != nil {
		return "", err
	}
	text = Unpaste(text)
	const maxBrackets = 50_000 // the parser of JSON with comments recurses without a bound
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return "", skill.Errorf(skill.TooLarge, "the file has more than %d lists and objects", maxBrackets)
	}
	// JSON never goes to YAML, which would reject its surrogate pairs and read its comments as keys.
	if standard, err := hujson.Standardize([]byte(text + "\n")); err == nil {
		return skill.NewJSON(skill.JSON(strings.TrimSpace(string(standard))).Value())
	} else if jsonStart().MatchString(text) {
		return "", skill.Errorf(skill.Invalid, "not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return parseYAML(text)
}

func parseYAML(text string) (skill.JSON, error) {
	var root, more yaml.Node
	documents := yaml.NewDecoder(strings.NewReader(text))
	switch err := documents.Decode(&root); {
	case errors.Is(err, io.EOF):
		return "", skill.Errorf(skill.Invalid, "the file is empty")
	case err != nil:
		return "", ExplainYAML(text, err)
	}
	for err := documents.Decode(&more); !errors.Is(err, io.EOF); err = documents.Decode(&more) {
		if err != nil || more.Content[0].Tag != "!!null" {
			return "", skill.Errorf(skill.Invalid,
				`the file goes on after its first YAML document; remove the "---" between the parts`)
		}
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
	if events := eventData().FindAllStringSubmatch(text, -1); events != nil {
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
		return nil, skill.Errorf(skill.Invalid,
			`there is no list under "tools"; expected a seed file or a reply to tools/list`)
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
