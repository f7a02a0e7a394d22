package skillmd

import (
	"regexp"
	"strconv"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	// fencedFile is YAML that was copied with the Markdown fence around it.
	fencedFile = lazy.Regexp("\\A(\\s*)(?:```+|~~~+)[\\w ]*(\\r?\\n(?s:.*?))[ \\t]*(?:```+|~~~+)\\s*\\z")
	// yamlSpaces finds the places where YAML needs a plain space: the indent, and after a dash or a key's colon.
	yamlSpaces = lazy.Regexp(`(?m)^\p{Zs}*(?:-\p{Zs}+)*(?:[\w-]+:\p{Zs}+)?`)
	otherSpace = lazy.Regexp(`\p{Zs}`)
	tabIndent  = lazy.Regexp(`(?m)^ *(?:- *)*\t[ \t]*\S`)
	yamlLine   = lazy.Regexp(`^yaml: (?:line (\d+): )?`)
)

// Unpaste undoes what copying from a page does to YAML: a fence around it, and no-break spaces for plain ones.
// Lines keep their numbers.
func Unpaste(text string) string {
	text = fencedFile().ReplaceAllString(text, "$1$2")
	return yamlSpaces().ReplaceAllStringFunc(text, func(start string) string {
		return otherSpace().ReplaceAllString(start, " ")
	})
}

// ExplainYAML turns the parser's error for a text into a Finding that names the cause, where that is a usual one.
func ExplainYAML(text string, err error) Finding {
	message := yamlLine().ReplaceAllString(err.Error(), "")
	line := 1
	if m := yamlLine().FindStringSubmatch(err.Error()); m != nil && m[1] != "" {
		line, _ = strconv.Atoi(m[1])
	}
	for cause, pattern := range map[string]*regexp.Regexp{
		"it has git's conflict markers; finish the merge":              regexp.MustCompile(`(?m)^<{7}`),
		"it has a Markdown fence; keep only the lines between the two": regexp.MustCompile("(?m)^(?:```|~~~)"),
	} {
		if at := pattern.FindStringIndex(text); at != nil {
			return refusal(skill.Invalid, "", lineAt(text, at[0]), cause)
		}
	}
	if at := tabIndent().FindStringIndex(text); at != nil {
		return refusal(skill.Invalid, "", lineAt(text, at[0]),
			"the line is indented with a tab, and YAML allows only spaces")
	}
	return refusal(skill.Invalid, "", line,
		"it is not valid YAML here or just above ("+message+
			"); check the indent, the brackets, and that a value with \": \" is quoted")
}
