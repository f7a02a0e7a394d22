package skillmd

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// CommentsDropped is what to tell someone who is editing a stored skill, where HasComments is true.
const CommentsDropped = "comments in the frontmatter are not stored; put what should stay in the body, or under metadata"

// HasComments reports whether the frontmatter has any. A file keeps them, but an edit has no other copy.
func (d *Document) HasComments() bool {
	header := strings.SplitN(d.text, "\n", d.bodyLine)[:d.bodyLine-1]
	var root yaml.Node
	if slices.ContainsFunc(header, func(line string) bool { return strings.HasPrefix(line, "#") }) {
		return true
	}
	return yaml.Unmarshal([]byte(strings.Join(header, "\n")), &root) == nil && hasComment(&root)
}

func hasComment(node *yaml.Node) bool {
	return node.HeadComment+node.LineComment+node.FootComment != "" || slices.ContainsFunc(node.Content, hasComment)
}
