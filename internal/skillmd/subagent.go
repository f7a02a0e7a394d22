package skillmd

import (
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Subagent is the file that defines one, which has a frontmatter as a skill does.
type Subagent struct {
	header map[string]any
	body   string
}

// ParseSubagent reads one. The error is a Finding.
func ParseSubagent(data []byte) (*Subagent, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	text = lineEndings.Replace(text)
	d := &Document{}
	body, err := d.readHeader(text)
	if err != nil {
		return nil, err
	}
	s := &Subagent{header: map[string]any{}, body: body}
	for _, e := range d.header {
		s.header[e.key] = e.value
	}
	if header := strings.TrimSpace(strings.TrimSuffix(text, body)); strings.HasSuffix(header, "...") {
		return nil, refuse(1, `the frontmatter ends with "...", so Claude Code would read on; end it with a line "---"`)
	}
	return s, nil
}

// Name is the one that the subagent gives itself; empty if it gives none.
func (s *Subagent) Name() string { return skill.OneLine(asText(s.header[keyName])) }

// ExecutableKeys returns the keys of its frontmatter that start something unasked, sorted.
func (s *Subagent) ExecutableKeys() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.header)), func(key string) bool {
		return !skill.IsExecutableKey(key)
	})
}

// WithoutExecutables returns the file without those keys.
func (s *Subagent) WithoutExecutables() []byte {
	f := fields{top: maps.Clone(s.header)}
	maps.DeleteFunc(f.top, func(key string, _ any) bool { return skill.IsExecutableKey(key) })
	return f.write(strings.TrimPrefix(s.body, "\n"))
}
