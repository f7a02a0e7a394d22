package skillmd

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// IsStrict reports whether every agent can read the file: it has no byte order mark,
// and starts with valid YAML that gives a name and a description.
func (d *Document) IsStrict() bool {
	rest, opens := strings.CutPrefix(d.text, "---\n")
	frontmatter, _, _ := strings.Cut(rest, "\n---")
	var keys struct{ Name, Description string }
	return opens && !d.marked && yaml.Unmarshal([]byte(frontmatter), &keys) == nil &&
		keys.Name != "" && keys.Description != ""
}

// IsLitter reports whether a file or folder of this name is no part of a skill.
func IsLitter(name string) bool { return litter(name) != "" }
