package skill

import (
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// Needs is what a machine must have for a skill to work there. It holds only well-formed names.
type Needs struct {
	Programs []string `json:"programs,omitempty"`
	// AnyProgram has programs of which one is enough.
	AnyProgram []string `json:"anyProgram,omitempty"`
	// Variables are those of the environment.
	Variables []string `json:"variables,omitempty"`
}

// maxNeeds is the most names of one kind that are read from a content.
const maxNeeds = 50

var (
	// A program has a bare name or an absolute path. A relative path may lie in the skill or in any project.
	programName  = lazy.Regexp(`^(?:(?:/[\w.+@-]+)+|\w[\w.+-]*)$`)
	variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)
	// afterName finds what authors write after a name: a version, a value or a remark.
	afterName = lazy.Regexp(`(?s)\s*[<>=(#].*`)
)

// Compatibility is what the standard key of that name says, on one line; empty if the content has none.
func (c *Content) Compatibility() string {
	const maxLength = 1000 // twice what the standard allows
	if !strings.Contains(string(c.Frontmatter), `"compatibility"`) {
		return ""
	}
	frontmatter := c.Frontmatter.Object()
	value := frontmatter["compatibility"]
	if value == nil {
		value = objectIn(frontmatter["metadata"])["compatibility"]
	}
	text, isText := value.(string)
	if !isText {
		encoded, _ := NewJSON(value) // it was just decoded
		text = string(encoded)
	}
	return Brief(text, maxLength)
}

// Needs returns what the content declares under requires: at the top level, under metadata,
// or under an agent's key in metadata.
func (c *Content) Needs() (n Needs) {
	if strings.Contains(strings.ToLower(string(c.Frontmatter)), "requires") {
		n.readObject(c.Frontmatter.Object(), 0)
	}
	n.Programs = wellFormed(n.Programs, programName().MatchString)
	n.AnyProgram = wellFormed(n.AnyProgram, programName().MatchString)
	n.Variables = wellFormed(n.Variables, variableName().MatchString)
	return n
}

func (n *Needs) readObject(object map[string]any, depth int) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		path := strings.Split(strings.ToLower(key), ".") // metadata may be flat, as in "requires.bins: jq"
		switch at := slices.Index(path, "requires"); {
		case at == len(path)-1:
			n.readRequires(object[key])
		case at >= 0:
			n.readGroup(path[at+1], object[key])
		case depth == 0 && path[0] == "metadata", depth == 1:
			n.readObject(objectIn(object[key]), depth+1)
		}
	}
}

func (n *Needs) readRequires(value any) {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			n.readRequires(item)
		}
	}
	groups := objectIn(value)
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		n.readGroup(key, groups[key])
	}
}

func (n *Needs) readGroup(key string, value any) {
	switch keySeparators.Replace(strings.ToLower(key)) {
	case "bins", "bin", "cli":
		n.Programs = append(n.Programs, neededNames(value)...)
	case "anybins":
		n.AnyProgram = append(n.AnyProgram, neededNames(value)...)
	case "env":
		n.Variables = append(n.Variables, neededNames(value)...)
	}
}

// objectIn returns an object, which may be JSON in a string: the standard allows only strings under metadata.
func objectIn(value any) map[string]any {
	if text, ok := value.(string); ok {
		return JSON(text).Object()
	}
	object, _ := value.(map[string]any)
	return object
}

// neededNames reads names from text, from a list, or from an object that has a name or whose keys are names.
func neededNames(value any) (names []string) {
	switch v := value.(type) {
	case string:
		if list, ok := JSON(v).Value().([]any); ok {
			return neededNames(list)
		}
		for _, part := range listedNames(v) {
			names = append(names, strings.Fields(afterName().ReplaceAllString(part, ""))...)
			if strings.Contains(part, "=") && !strings.ContainsAny(part, "<>") {
				break // the rest may be part of a value
			}
		}
	case []any:
		for _, item := range v {
			found := neededNames(item)
			if text, ok := item.(string); ok && !strings.Contains(text, ",") { // one name, and perhaps a remark
				found = found[:min(len(found), 1)]
			}
			names = append(names, found...)
		}
	case map[string]any:
		if v["name"] == nil {
			return slices.Sorted(maps.Keys(v))
		} else if v["required"] != false && v["optional"] != true {
			return neededNames(v["name"])
		}
	}
	return names
}

func wellFormed(names []string, isName func(string) bool) []string {
	names = slices.DeleteFunc(Distinct(names), func(name string) bool {
		return len(name) > MaxNameLength || !isName(name)
	})
	return names[:min(len(names), maxNeeds)]
}

// WithCommands returns the needs with the programs that some tools' commands run.
func (n Needs) WithCommands(commands []ToolCommand) Needs {
	n.Programs = slices.Clone(n.Programs)
	for _, c := range commands {
		n.Programs = append(n.Programs, programsIn(c.Command)...)
	}
	n.Programs = wellFormed(n.Programs, programName().MatchString)
	return n
}

var (
	// notPrograms are the shell's own words, and the program that is asking.
	notPrograms = wordSet(`cd source . export set unset echo printf test eval read true false exit pushd popd umask
		for case fi done esac skillgraph`)
	// beforePrograms are the words that the program to run comes after.
	beforePrograms = wordSet(`env exec command time nohup sudo if then else elif while until do !`)
)

// programsIn returns the first word of each part of a command line. What follows || is a fallback, and is left out.
func programsIn(line string) (programs []string) {
	words, _ := shellquote.Split(line) // it returns the words before an open quote
	starts := true
	for _, word := range words {
		name := strings.TrimSuffix(word, ";")
		switch {
		case word == "|" || word == "&&" || word == ";":
			starts = true
		case !starts:
			starts = name != word
		case beforePrograms[name] || strings.Contains(name, "="):
			// The program is yet to come.
		default:
			if !notPrograms[name] {
				programs = append(programs, name)
			}
			starts = name != word
		}
	}
	return programs
}

// String names the needs as part of a sentence. It is empty if there are none.
func (n Needs) String() string {
	var parts []string
	add := func(names []string, one, several string) {
		if len(names) == 1 {
			parts = append(parts, one+names[0])
		} else if len(names) > 1 {
			parts = append(parts, several+strings.Join(names, ", "))
		}
	}
	add(n.Programs, "the program ", "the programs ")
	add(n.AnyProgram, "the program ", "one of the programs ")
	add(n.Variables, "the environment variable ", "the environment variables ")
	return strings.Join(parts, "; ")
}
