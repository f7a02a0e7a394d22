package skill

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on a skill's examples.
const (
	MaxExamples      = 50
	MaxExampleLength = 500
)

// ExamplesName is the file beside SKILL.md in which examples travel, one to a line. It is not bundled.
const ExamplesName = "skillgraph-examples.txt"

// MaxSuggestions is how many skills a typed prompt is offered.
const MaxSuggestions = 3

// Teaching is a skill's example tasks. They lie beside its content: they make no revision, and are in no version.
type Teaching struct {
	Examples []string `json:"examples,omitempty"`
	// ImportedExamples are those that an import brought, even if someone has removed them since.
	ImportedExamples []string `json:"imported,omitempty"`
	// Generated marks those of Examples that a model wrote.
	Generated Generation `json:"generated,omitzero"`
}

// Lesson is a change to a skill's examples.
type Lesson struct {
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty"`
	// FromFile says that an import made it.
	FromFile bool `json:"fromFile,omitempty"`
	// Generated marks those of Add that a model wrote. The rest are people's own, even if a model had them first.
	Generated Generation `json:"generated,omitzero"`
	// Regenerates says that they replace all generated examples. Remove then only tells reviewers which those were.
	Regenerates bool `json:"regenerates,omitempty"`
}

// Empty reports whether the lesson asks for nothing.
func (l Lesson) Empty() bool { return len(l.Add)+len(l.Remove) == 0 }

// Equal reports whether two lessons ask the same.
func (l Lesson) Equal(other Lesson) bool {
	return slices.Equal(l.Add, other.Add) && slices.Equal(l.Remove, other.Remove) &&
		l.Generated.equal(other.Generated)
}

// Then returns one lesson that does what l and next do in turn.
func (l Lesson) Then(next Lesson) Lesson {
	return Lesson{
		Add: joined(without(l.Add, next.Remove), next.Add), Remove: joined(without(l.Remove, next.Add), next.Remove),
	}
}

// Bytes is the size of the lesson's text.
func (l Lesson) Bytes() int64 { return int64(len(strings.Join(slices.Concat(l.Add, l.Remove), "\n"))) }

// Equal reports whether two teachings are the same.
func (t Teaching) Equal(other Teaching) bool {
	return t.SameExamples(other) && slices.Equal(t.ImportedExamples, other.ImportedExamples)
}

// SameExamples reports whether two teachings have the same examples, with the same ones marked as generated.
func (t Teaching) SameExamples(other Teaching) bool {
	return slices.Equal(t.Examples, other.Examples) && t.Generated.equal(other.Generated)
}

// After returns the teaching as a lesson leaves it. Past the limit, generated examples give way to people's own.
func (t Teaching) After(l Lesson) Teaching {
	if l.Regenerates {
		l.Remove = t.Generated.Examples
	}
	if l.FromFile {
		t.ImportedExamples = joined(without(t.ImportedExamples, l.Remove), l.Add)
	}
	own := joined(without(t.OwnExamples(), l.Remove), without(l.Add, l.Generated.Examples))
	generated := without(joined(without(t.Generated.Examples, l.Remove), l.Generated.Examples), own)
	generated = generated[:min(len(generated), max(0, MaxExamples-len(own)))]
	switch {
	case len(l.Generated.Examples) > 0:
		t.Generated.From = l.Generated.From
	case len(generated) == 0 && len(l.Remove) > 0:
		t.Generated.From = ""
	}
	t.Examples = slices.Concat(own, generated)
	t.Generated.Examples = slices.Concat(generated) // nil if there are none
	return t
}

// OwnExamples returns those that people wrote.
func (t Teaching) OwnExamples() []string { return without(t.Examples, t.Generated.Examples) }

// LessonOf returns what has changed in a file since it was last imported. generated marks some of the file's examples.
// What people taught or removed meanwhile stays so.
// left counts the file's new examples, of people's own, for which there is no room.
func (t Teaching) LessonOf(file []string, generated Generation) (_ Lesson, left int) {
	l := Lesson{Remove: without(t.ImportedExamples, file), FromFile: true}
	settled := slices.Concat(t.OwnExamples(), without(t.ImportedExamples, t.Generated.Examples))
	own := without(without(file, generated.Examples), settled)
	room := MaxExamples - len(without(t.OwnExamples(), l.Remove))
	left = max(0, len(own)-room)
	own = own[:len(own)-left]
	fresh := without(file, slices.Concat(own, t.OwnExamples(), t.ImportedExamples))
	fresh = slices.DeleteFunc(fresh, func(task string) bool { return !holds(generated.Examples, task) })
	if len(fresh) > 0 {
		l.Generated = Generation{Examples: fresh, From: generated.From}
	}
	l.Add = slices.Concat(own, fresh)
	return l, left
}

// Has reports whether a task is among the examples, in any case.
func (t Teaching) Has(task string) bool { return holds(t.Examples, task) }

func holds(tasks []string, task string) bool {
	return slices.ContainsFunc(tasks, func(other string) bool { return strings.EqualFold(other, task) })
}

func without(tasks, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(tasks), func(task string) bool { return holds(unwanted, task) })
}

func joined(tasks, more []string) []string { return slices.Concat(tasks, without(more, tasks)) }

// CleanExamples puts each task on one line, drops blank and repeated ones, and checks the limits.
func CleanExamples(tasks []string) (clean []string, _ error) {
	for _, task := range tasks {
		if err := validateText("example", task); err != nil {
			return nil, err
		}
		task = OneLine(task)
		switch {
		case utf8.RuneCountInString(task) > MaxExampleLength:
			return nil, Errorf(TooLarge,
				"the example %s is longer than %d characters; keep the request, and drop the details", Quote(task),
				MaxExampleLength)
		case task != "" && !holds(clean, task):
			clean = append(clean, task)
		}
		if err := CheckExampleCount(len(clean)); err != nil {
			return nil, err
		}
	}
	return clean, nil
}

// CheckExampleCount fails if a skill cannot have so many.
func CheckExampleCount(n int) error {
	if n > MaxExamples {
		return RemedyRemoveExamples.Errorf(TooLarge, "a skill has at most %d examples", MaxExamples)
	}
	return nil
}
