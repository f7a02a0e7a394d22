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
	d := Document{Name: c.Name, Body: c.Body}
	description, disclaimed := splitDescription(c.Description)
	d.Description, d.NotFor = description, strings.TrimSpace(c.NotFor+"\n"+disclaimed)
	frontmatter := c.Frontmatter.Object()
	metadata, _ := frontmatter["metadata"].(map[string]any)
	for _, object := range []map[string]any{frontmatter, metadata} {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			d.readKey(key, object[key])
		}
	}
	return d
}

// readKey adds what a key of the frontmatter says of when to use the skill.
func (d *Document) readKey(key string, value any) {
	switch key = strings.ReplaceAll(strings.ToLower(key), "-", "_"); {
	case slices.Contains(useKeys, key):
		use, disclaimed := splitDescription(strings.Join(textsIn(value), "\n"))
		d.Description += "\n" + use
		d.NotFor = strings.TrimSpace(d.NotFor + "\n" + disclaimed)
	case slices.Contains(globKeys, key):
		d.Description += "\n" + strings.Join(extensions().FindAllString(strings.Join(textsIn(value), " "), -1), "\n")
	case key == "only_if_mentioned":
		d.OnlyIfMentioned = strings.Join(textsIn(value), " ")
	}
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
