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
}

// Lesson is a change to a skill's examples.
type Lesson struct {
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty"`
	// FromFile says that an import made it.
	FromFile bool `json:"fromFile,omitempty"`
}

// Empty reports whether the lesson asks for nothing.
func (l Lesson) Empty() bool { return len(l.Add)+len(l.Remove) == 0 }

// Equal reports whether two lessons ask the same.
func (l Lesson) Equal(other Lesson) bool {
	return slices.Equal(l.Add, other.Add) && slices.Equal(l.Remove, other.Remove)
}

// Then returns one lesson that does what l and next do in turn.
func (l Lesson) Then(next Lesson) Lesson {
	return Lesson{
		Add: joined(without(l.Add, next.Remove), next.Add), Remove: joined(without(l.Remove, next.Add), next.Remove),
	}
}

// Bytes is the size of the lesson's text.
func (l Lesson) Bytes() int64 { return int64(len(strings.Join(slices.Concat(l.Add, l.Remove), "\n"))) }

// After returns the teaching as a lesson leaves it.
func (t Teaching) After(l Lesson) Teaching {
	t.Examples = joined(without(t.Examples, l.Remove), l.Add)
	if l.FromFile {
		t.ImportedExamples = joined(without(t.ImportedExamples, l.Remove), l.Add)
	}
	return t
}

// LessonOf returns what has changed in a file since it was last imported.
// What people taught or removed meanwhile stays so.
// left counts the file's new examples for which there is no room.
func (t Teaching) LessonOf(file []string) (_ Lesson, left int) {
	l := Lesson{
		Add: without(file, slices.Concat(t.Examples, t.ImportedExamples)), Remove: without(t.ImportedExamples, file),
		FromFile: true,
	}
	left = max(0, len(without(t.Examples, l.Remove))+len(l.Add)-MaxExamples)
	l.Add = l.Add[:len(l.Add)-left]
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
