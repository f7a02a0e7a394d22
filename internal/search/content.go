package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	// Real files have these keys at the top level or under metadata, in any case.
	useKeys  = []string{"use_for", "when_to_use", "trigger", "triggers", "trigger_keywords", "keywords", "tags"}
	globKeys = []string{"paths", "globs"}
	// extensions finds those of a glob: *.tsx, or *.{ts,tsx}.
	extensions = lazy.Regexp(`\*\.(\w+|\{[\w, ]+\})`)
)

// DocumentOf returns the text by which a content is matched. Raise TermsFormat with any change to it.
func DocumentOf(c *skill.Content) Document {
	return Document{Name: c.Name, Description: matchDescription(c), Body: c.Body, NotFor: c.NotFor}
}

// matchDescription is the description with what the frontmatter says of when to use the skill.
func matchDescription(c *skill.Content) string {
	lines := []string{c.Description}
	frontmatter := c.Frontmatter.Object()
	metadata, _ := frontmatter["metadata"].(map[string]any)
	for _, object := range []map[string]any{frontmatter, metadata} {
		for _, spelled := range slices.Sorted(maps.Keys(object)) {
			switch key := strings.ReplaceAll(strings.ToLower(spelled), "-", "_"); {
			case slices.Contains(useKeys, key):
				lines = append(lines, textsIn(object[spelled])...)
			case slices.Contains(globKeys, key):
				lines = append(lines, extensions().FindAllString(strings.Join(textsIn(object[spelled]), " "), -1)...)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// textsIn returns a text, or those of a list or a map.
func textsIn(value any) (texts []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			texts = append(texts, textsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			texts = append(texts, textsIn(v[key])...)
		}
	}
	return texts
}
