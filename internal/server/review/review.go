// Package review says what a change to a skill does: its diff, and what a reviewer should look at twice.
// It reports findings. It never judges that a skill is safe.
package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Change is a skill before and after a proposal. A side that has no content is the zero value.
type Change struct {
	Before, After skill.Revision
	// Blobs holds, by digest, the bytes of the files that differ.
	Blobs map[string][]byte
}

// Finding is something in the proposed content that deserves a look.
type Finding struct {
	Kind Kind
	File string
	// Line is 0 if the finding is about the whole file.
	Line    int
	Message string
}

// Kind sorts findings.
type Kind string

// Lint is what the linter says of the proposed content.
// Each of the others is a risk that the skill did not have before.
const (
	Lint            Kind = "LINT"
	Script          Kind = "SCRIPT"
	Binary          Kind = "BINARY"
	URL             Kind = "URL"
	AllowedTools    Kind = "ALLOWED_TOOLS"
	Command         Kind = "COMMAND"
	Credential      Kind = "CREDENTIAL"
	HiddenCharacter Kind = "HIDDEN_CHARACTER"
	Invocation      Kind = "INVOCATION"
	Unreviewed      Kind = "UNREVIEWED_DEPENDENCY"
	UndoesEdit      Kind = "UNDOES_EDIT"
)

// A filePair is one path before and after. A side that lacks it is the zero value.
type filePair struct {
	path          string
	before, after skill.File
}

// changedFiles returns the paths that differ, in order.
func (c *Change) changedFiles() (changed []filePair) {
	pairs := map[string]filePair{}
	for _, f := range c.Before.Files {
		pairs[f.Path] = filePair{path: f.Path, before: f}
	}
	for _, f := range c.After.Files {
		pairs[f.Path] = filePair{path: f.Path, before: pairs[f.Path].before, after: f}
	}
	for _, path := range slices.Sorted(maps.Keys(pairs)) {
		if pair := pairs[path]; pair.before != pair.after {
			changed = append(changed, pair)
		}
	}
	return changed
}

// LoadFiles fills Blobs. reserve is told of the memory that comparing and showing each file will take.
func (c *Change) LoadFiles(read func(skill.File) ([]byte, error), reserve func(bytes int) error) error {
	c.Blobs = map[string][]byte{}
	for _, f := range c.neededFiles() {
		data, err := read(f)
		if err != nil {
			return err
		}
		if err := reserve(3*len(data)/2 + overhead(data)); err != nil {
			return err
		}
		c.Blobs[f.Digest] = data
	}
	return nil
}

// neededFiles returns those whose bytes Blobs must hold. Of a file that is removed, only the name is shown.
func (c *Change) neededFiles() (files []skill.File) {
	for _, pair := range c.changedFiles() {
		if pair.after.Path != "" {
			files = append(files, pair.after)
			if pair.before.Path != "" {
				files = append(files, pair.before)
			}
		}
	}
	return files
}

// overhead is about the memory that showing a file takes, beyond its own bytes.
// It is high for many short lines, and for what must be spelled out.
func overhead(data []byte) (total int) {
	const perControl, perWide = 48, 4
	for _, b := range data {
		switch {
		case b == 0:
			return 0 // it is not shown
		case b < ' ' && b != '\t' || b == 0x7f:
			total += perControl
		case b >= utf8.RuneSelf:
			total += perWide
		}
	}
	return total
}

// text returns a file's text; ok is false for a binary file. One in another encoding still runs, so it counts as text.
func (c *Change) text(f skill.File) (text string, ok bool) {
	text = string(c.Blobs[f.Digest])
	return text, !strings.Contains(text, "\x00")
}

// Diff is a unified diff of SKILL.md, of the rules that it uses, and of each bundled text file.
// Hidden characters are spelled out.
func (c *Change) Diff() string {
	var diff strings.Builder
	diff.WriteString(FileDiff(skill.DocumentName, document(&c.Before), document(&c.After)))
	var ids []string
	for _, rule := range slices.Concat(c.Before.Rules, c.After.Rules) {
		ids = append(ids, rule.ID)
	}
	for _, id := range skill.Distinct(ids) {
		diff.WriteString(FileDiff("rule "+id, strings.TrimSpace(ruleText(&c.Before, id)),
			strings.TrimSpace(ruleText(&c.After, id))))
	}
	for _, pair := range c.changedFiles() {
		diff.WriteString(c.fileDiff(pair))
	}
	return diff.String()
}

func document(r *skill.Revision) string {
	if r.Blank() {
		return ""
	}
	return string(skillmd.Format(&r.Content))
}

func (c *Change) fileDiff(pair filePair) (diff string) {
	if pair.after.Path == "" {
		return fmt.Sprintf("File %s is removed\n", pair.path)
	}
	if pair.before.Executable != pair.after.Executable {
		diff = fmt.Sprintf("File %s is no longer executable\n", pair.path)
		if pair.after.Executable {
			diff = fmt.Sprintf("File %s is now executable\n", pair.path)
		}
	}
	before, wasText := c.text(pair.before)
	after, isText := c.text(pair.after)
	switch {
	case pair.before.Digest == pair.after.Digest:
		return diff
	case !isText:
		return diff + fmt.Sprintf("Binary file %s has %d new bytes, which are not shown\n", pair.path, pair.after.Size)
	case !wasText:
		before = ""
	}
	return diff +
		cmp.Or(FileDiff(pair.path, before, after),
			fmt.Sprintf("File %s is empty, or differs in its last line break\n", pair.path))
}

// FileDiff is a unified diff of one text, with its hidden characters spelled out.
func FileDiff(name, before, after string) string {
	return unified("a/"+name, "b/"+name, spelledOut(before), spelledOut(after))
}

// spelledOut shows each character that a person would not see, and ends the text in a line break.
func spelledOut(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		return skillmd.Reveal(text, "<", ">") + "\n"
	}
	return skillmd.Reveal(text, "<", ">")
}

// LessonDiff shows the examples that a lesson removes and adds.
func LessonDiff(l skill.Lesson) string {
	name := skill.ExamplesName
	if l.Regenerates {
		name += " (generated)"
	}
	return FileDiff(name, strings.Join(l.Remove, "\n"), strings.Join(l.Add, "\n"))
}

// DefinitionDiff is a unified diff of a tool or a schema.
func DefinitionDiff(name string, before, after skill.Definition) string {
	return FileDiff(name, definitionText(before), definitionText(after))
}

func definitionText(d skill.Definition) string {
	switch t := d.Tool; {
	case t.Name != "":
		return fmt.Sprintf("command: %s\nhandler: %s\narchived: %t\ndescription: %s\nparameters: %s\n", t.CLICommand,
			t.Handler, t.Archived, t.Description, t.ParameterSchema.Indented())
	case d.Schema.Name != "":
		return fmt.Sprintf("description: %s\ndefinition: %s\n", d.Schema.Description, d.Schema.Definition.Indented())
	}
	return ""
}
