package catalog

import (
	"strings"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Entry is a skill with everything that a fetch delivers. It must not be changed.
type Entry struct {
	*skill.Skill
	ToolCommands []skill.ToolCommand
	Schemas      []skill.EntitySchema

	// RuleMarkers are the ids that the body asks for. Rules has those of them that existed.
	RuleMarkers []string

	slug, command string
	// tools are the registry's tools that the skill lists or names, sorted.
	tools      []string
	references []reference
	// version covers the skill and its rules; digest, also its tool commands and schemas.
	version, digest skill.Hash
}

// Instructions is the body with each rule marker replaced by the audience's form.
func (e *Entry) Instructions(audience skill.Audience) string {
	return skill.Render(e.Body, e.Rules, audience)
}

// Digest changes whenever a fetch of the skill would deliver something else.
func (e *Entry) Digest() string { return e.digest.String() }

// Document is the text that a task is matched against.
func (e *Entry) Document() search.Document { return DocumentOf(&e.Content) }

// DocumentOf returns the text by which a content is matched.
func DocumentOf(c *skill.Content) search.Document {
	return search.Document{Name: c.Name, Description: matchDescription(c), Body: c.Body, NotFor: c.NotFor}
}

// matchDescription is the description with the frontmatter keys that say when to use the skill.
func matchDescription(c *skill.Content) string {
	lines := []string{c.Description}
	frontmatter := c.Frontmatter.Object()
	for _, key := range []string{"use_for", "when_to_use"} {
		values, ok := frontmatter[key].([]any)
		if !ok {
			values = []any{frontmatter[key]}
		}
		for _, value := range values {
			if line, ok := value.(string); ok {
				lines = append(lines, line)
			}
		}
	}
	return strings.Join(lines, "\n")
}
