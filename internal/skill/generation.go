package skill

import (
	"slices"
	"strings"
)

// Generation is the examples that a model wrote for a skill.
type Generation struct {
	Examples []string `json:"examples,omitempty"`
	// From is the start of the id of the content that the model read; empty if that is not known.
	From string `json:"from,omitempty"`
}

const generationKeyLength = 16

// GenerationKey is what Generation.From holds of a content's id.
func (id ContentID) GenerationKey() string { return string(id[:min(len(id), generationKeyLength)]) }

// IsGenerationKey reports whether a text has the form of one.
func IsGenerationKey(text string) bool {
	return len(text) == generationKeyLength && strings.Trim(text, "0123456789abcdef") == ""
}

// IsFrom reports whether the model read this content.
func (g Generation) IsFrom(id ContentID) bool { return g.From != "" && g.From == id.GenerationKey() }

func (g Generation) equal(other Generation) bool {
	return g.From == other.From && slices.Equal(g.Examples, other.Examples)
}

// GeneratedExamples returns those that a model wrote.
func (t Teaching) GeneratedExamples() []string { return t.Generated.Examples }

// IsGenerated reports whether a task is among the examples that a model wrote.
func (t Teaching) IsGenerated(task string) bool { return holds(t.Generated.Examples, task) }

// Regenerate returns the lesson that puts a generation in the place of the last one.
func (t Teaching) Regenerate(g Generation) Lesson {
	return Lesson{Add: g.Examples, Remove: t.Generated.Examples, Generated: g, Regenerates: true}
}
