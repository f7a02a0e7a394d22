package skillmd

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	keyLine    = lazy.Regexp(`^(?:"([^"]+)"|'([^']+)'|([^\s#:"'\[{-][^:\s]*(?: [^:\s]+){0,2}?))[ \t]*:(?:[ \t]+(.*))?$`)
	tightKey   = lazy.Regexp(`^()()([A-Za-z_-]+)(?::|：)[ \t]*(.*)$`)
	hashedWord = lazy.Regexp(`\s#\S`)
	blockStart = lazy.Regexp(`^[|>][+-]?\d?$`)
)

// An entry is one key of the frontmatter, with its value as JSON would hold it.
type entry struct {
	key   string
	value any
	line  int
}

// A chunk is the source of one key: its own line, and the lines under it.
type chunk struct {
	key, inline string
	lines       []string
	line        int
}

// readEntries reads a block of "key: value" lines. Where YAML rejects the block,
// each key is read apart, so that one loose value does not cost the others.
func (d *Document) readEntries(text string, firstLine, depth int) ([]entry, error) {
	text = dedent(text)
	chunks, stray := splitChunks(text, firstLine)
	if entries, err := strictEntries(text, firstLine); err == nil || skill.Is(err, skill.TooLarge) {
		if err == nil && depth == 0 {
			d.unbend(entries, chunks)
		}
		return entries, err
	}
	if stray != 0 {
		return nil, refuse(stray, `the frontmatter must be lines of "key: value"`)
	}
	var entries []entry
	for _, c := range chunks {
		read, err := strictEntries(strings.Join(c.lines, "\n")+"\n", c.line)
		switch {
		case skill.Is(err, skill.TooLarge):
			return nil, err
		case err != nil || len(read) != 1:
			read = []entry{{key: c.key, value: d.repair(c, depth), line: c.line}}
		case depth == 0:
			d.unbend(read, []chunk{c})
		}
		entries = append(entries, read...)
	}
	return entries, nil
}

func strictEntries(text string, firstLine int) ([]entry, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil || len(root.Content) == 0 {
		return nil, err
	}
	mapping := root.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil, refuse(firstLine, "not a mapping")
	}
	var entries []entry
	budget := newBudget(skill.MaxFrontmatterBytes)
	for i := 0; i < len(mapping.Content); i += 2 {
		key, node := mapping.Content[i], mapping.Content[i+1]
		e := entry{key: key.Value, line: firstLine + key.Line - 1}
		var ok bool
		e.value, ok = budget.value(node, 0)
		if !ok {
			return nil, refusal(skill.TooLarge, "", e.line,
				"the frontmatter nests too deeply, or its aliases expand too far")
		}
		if isProse(e.key) && node.Kind == yaml.ScalarNode && e.value != nil {
			e.value = node.Value // a name of 1.10 or True is text
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// splitChunks parts text at each unindented key. stray is the line of any text before the first.
func splitChunks(text string, firstLine int) (chunks []chunk, stray int) {
	for i, line := range strings.Split(text, "\n") {
		m := keyLine().FindStringSubmatch(strings.TrimRight(line, " \t"))
		if tight := tightKey().FindStringSubmatch(line); tight != nil && isKnown(tight[3]) {
			m = tight
		}
		switch trimmed := strings.TrimSpace(line); {
		case m != nil:
			chunks = append(chunks, chunk{
				key: m[1] + m[2] + m[3], inline: strings.TrimSpace(m[4]), lines: []string{line}, line: firstLine + i,
			})
		case len(chunks) > 0:
			chunks[len(chunks)-1].lines = append(chunks[len(chunks)-1].lines, line)
		case stray == 0 && trimmed != "" && trimmed[0] != '#':
			stray = firstLine + i
		}
	}
	return chunks, stray
}

// unbend restores the values that YAML accepts but reads otherwise than their author meant.
func (d *Document) unbend(entries []entry, chunks []chunk) {
	byLine := map[int]chunk{}
	for _, c := range chunks {
		byLine[c.line] = c
	}
	for i := range entries {
		e := &entries[i]
		c, ok := byLine[e.line]
		if !ok || !isProse(e.key) || c.inline == "" || strings.ContainsAny(c.inline[:1], `"'|>*`) {
			continue
		}
		// In the other keys of prose, brackets do make a list.
		literal := canonicalKey(e.key) == keyName || canonicalKey(e.key) == keyDescription ||
			canonicalKey(e.key) == keyArgumentHint
		switch text := c.text(); {
		case strings.ContainsAny(c.inline[:1], "[{"):
			if literal && text != "[]" && text != "{}" {
				e.value = text
				d.warn(e.line, "%s: YAML reads brackets as a list or map; read as text (put it in quotes)", e.key)
			}
		case c.inline[0] == '!' && !strings.HasPrefix(c.inline, "!!"), isUnusedAnchor(c.inline, chunks),
			hashedWord().MatchString(" " + text):
			e.value = text
			d.warn(e.line,
				`%s: YAML drops part of this value as a tag, an anchor or a "#" comment; read whole (put it in quotes)`,
				e.key)
		case canonicalKey(e.key) == keyDescription && strings.Contains(text, " # "):
			d.warn(e.line, `%s: the text after " # " is a comment and is left out; put the value in quotes to keep it`,
				e.key)
		}
	}
}

// isUnusedAnchor reports whether a value starts with "&word", and nothing refers to that.
func isUnusedAnchor(value string, chunks []chunk) bool {
	word, _, _ := strings.Cut(value, " ")
	anchor, ok := strings.CutPrefix(word, "&")
	return ok && !slices.ContainsFunc(chunks, func(c chunk) bool { return strings.Contains(c.text(), "*"+anchor) })
}

// repair returns the plain meaning of a value that YAML rejects.
func (d *Document) repair(c chunk, depth int) any {
	const deepest = 4
	if c.inline == "" && !isProse(c.key) && depth < deepest {
		if nested, err := d.readEntries(strings.Join(c.lines[1:], "\n"), c.line+1, depth+1); err == nil {
			d.warn(c.line, "%s: the value is not valid YAML; read key by key", c.key)
			object := map[string]any{}
			for _, e := range nested {
				object[e.key] = e.value
			}
			return object
		}
	}
	text := c.text()
	if json.Valid([]byte(text)) { // YAML lacks JSON's surrogate pairs
		d.warn(c.line, "%s: the value is not valid YAML; read as JSON", c.key)
		return skill.JSON(text).Value()
	}
	d.warn(c.line,
		"%s: the value is not valid YAML, so some agents will skip this skill; read as text (put it in quotes)", c.key)
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		quote := text[:1]
		if strings.Count(text, quote) == 1 || strings.HasSuffix(text, quote) {
			return strings.TrimSuffix(text[1:], quote)
		}
	}
	return text
}

// text is the chunk's value as it was typed, folded onto one line.
func (c chunk) text() string {
	var parts []string
	if c.inline != "" && !blockStart().MatchString(c.inline) {
		parts = append(parts, c.inline)
	}
	for _, line := range c.lines[1:] {
		if trimmed := strings.TrimSpace(line); trimmed != "" && line[0] != '#' && !strings.HasPrefix(trimmed, "# ") {
			parts = append(parts, trimmed)
		}
	}
	return strings.Join(parts, " ")
}

// dedent removes the indentation of the first line that has text from every line.
func dedent(text string) string {
	first := blankLines().ReplaceAllString(text, "")
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	if indent == "" {
		return text
	}
	return strings.ReplaceAll("\n"+text, "\n"+indent, "\n")[1:]
}
