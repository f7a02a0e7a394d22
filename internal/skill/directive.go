package skill

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// SplitCommand parts a message into the word after its leading slash, and the rest.
func SplitCommand(message string) (typed, input string, isCommand bool) {
	typed, isCommand = strings.CutPrefix(strings.TrimSpace(message), "/")
	if at := strings.IndexFunc(typed, unicode.IsSpace); at >= 0 {
		typed, input = typed[:at], strings.TrimSpace(typed[at:])
	}
	return typed, input, isCommand
}

var injection = lazy.Regexp("(?m)(?:^|[\\s(:=])!`[^`\\n]+`|^\\s*```!")

// HasInjection reports whether a text has a command that Claude Code would run as it loads the skill.
func HasInjection(text string) bool {
	return (strings.Contains(text, "!`") || strings.Contains(text, "`!")) && injection().MatchString(text)
}

// Arguments is what a skill's frontmatter says of its arguments.
type Arguments struct {
	// Declared is set by argument-hint or arguments. Names are those of the latter, in order.
	Declared bool
	Names    []string
	// assigned has those that a script in the text uses as its own variables.
	assigned []string
}

// ArgumentsOf reads a skill's frontmatter.
func ArgumentsOf(frontmatter JSON) (a Arguments) {
	if !strings.Contains(string(frontmatter), `"argument`) {
		return a
	}
	keys := frontmatter.Object()
	const maxNames = 20
	a.Names = strings.Fields(strings.Join(listedNames(keys["arguments"]), " "))
	a.Names = a.Names[:min(maxNames, len(a.Names))]
	a.Declared = len(a.Names) > 0 || keys["argument-hint"] != nil
	return a
}

// TakesArguments reports whether the skill expects text after its slash command.
func (c *Content) TakesArguments() bool {
	if strings.Contains(c.Body, "$ARGUMENTS") || ArgumentsOf(c.Frontmatter).Declared {
		return true
	}
	return strings.Contains(c.Body, " $0 ") && strings.Contains(c.Body, " $1") && len(Arguments{}.slots(c.Body)) > 1
}

var (
	variable   = lazy.Regexp(`\\?\$(?:ARGUMENTS\[(\d{1,3})\]|\w+)`)
	apostrophe = lazy.Regexp(`(\pL)'(\pL)`)
	// shellCode finds what only a script has, in which $0 and $1 are its own.
	shellCode = lazy.Regexp(`\b(?:awk|sed|perl|dirname|basename|echo|printf)\b.*\$|\w="?\$\d|\(\) *\{|\[\[? .*\$\d`)
	// inProgram finds the start of a quoted program, which prose may hold without backticks.
	inProgram = lazy.Regexp(`\b(?:[gm]?awk|sed|perl|(?:ba|z)?sh -c)(?: +-\S+)* +'[^']*$`)
	// These find the words around a price.
	beforePrice = lazy.Regexp(
		`(?i)(?:\b(?:costs?|costing|priced?|pays?|paid|spen[dt]|charges?|fee|budget|worth|every|under|about|US)\b(?::| of| is| at)? ?|[~≈<>]|\$\d+ ?[-–] ?)$`,
	)
	afterPrice = lazy.Regexp(
		`(?i)^(?:[.,]\d|[-–] ?\$?\d|\+|/ ?(?:mo|month|yr|year|hr?|hour|day|user|seat|[kmg]b?|1)\b| (?:per|each|an? (?:day|week|month|year)|[mb]illion|USD|spent|fee)\b)`,
	)
)

// A slot is a place in a text for the whole input, or for one argument.
type slot struct {
	start, end int
	// index is -1 for the whole input.
	index int
	// short marks the form $N.
	short bool
}

// Fill puts a user's input in place of $ARGUMENTS, and its words, counted from 0 and quoted as in a shell, in place of
// $ARGUMENTS[N], $N and $NAME. A place with no word to fill it stays as it is, and so does one after a backslash.
func (a Arguments) Fill(text, input string) string {
	slots := a.slots(text)
	// The directive has the input at its end in any case.
	if len(slots) == 0 || len(slots)*len(input) > MaxDocumentBytes {
		return text
	}
	words, err := shellquote.Split(apostrophe().ReplaceAllString(strings.ReplaceAll(input, `\`, `\\`), "$1\x00$2"))
	if err != nil { // a quote that is never closed
		words = strings.Fields(input)
	}
	var out strings.Builder
	done := 0
	for _, s := range slots {
		value := input
		switch {
		case text[s.start] == '\\':
			value = text[s.start+1 : s.end]
		case s.index >= len(words):
			continue
		case s.index >= 0:
			value = strings.ReplaceAll(words[s.index], "\x00", "'")
		}
		out.WriteString(text[done:s.start])
		out.WriteString(value)
		done = s.end
	}
	return out.String() + text[done:]
}

func (a Arguments) slots(text string) (all []slot) {
	for _, name := range a.Names {
		if regexp.MustCompile(`(?m)\b(?:for|read(?: -r)?) ` + regexp.QuoteMeta(name) + `\b|^\s*` +
			regexp.QuoteMeta(name) + `=[^$"]`).MatchString(text) {
			a.assigned = append(a.assigned, name)
		}
	}
	for l := range lines(text) {
		if !strings.Contains(l.text, "$") {
			continue
		}
		at := 0
		for piece, code := range l.pieces {
			at += strings.Index(l.text[at:], piece)
			// As in `gh issue view $0`.
			command := code && strings.Contains(piece, " $0") && !shellCode().MatchString(piece)
			indented := strings.HasPrefix(l.text, "    ") || strings.HasPrefix(l.text, "\t")
			snippet := l.fenced || code && strings.ContainsAny(piece, " \t") && !command ||
				indented && shellCode().MatchString(piece)
			all = append(all, a.slotsIn(piece, l.start+at, snippet)...)
			at += len(piece)
		}
	}
	// Arguments are used from the first on.
	// A lone $5 is a price, and so is $1 in a skill that shows no sign of taking any.
	used := [10]bool{a.Declared}
	for _, s := range all {
		if 0 <= s.index && s.index < len(used) {
			used[s.index] = true
		}
	}
	unused := slices.Index(used[:], false)
	return slices.DeleteFunc(all, func(s slot) bool { return s.short && unused >= 0 && s.index > unused })
}

// slotsIn finds the slots in a piece of a line. In a snippet of code, $1 is the shell's own.
func (a Arguments) slotsIn(piece string, offset int, snippet bool) (found []slot) {
	for _, at := range variable().FindAllStringSubmatchIndex(piece, -1) {
		s := slot{start: offset + at[0], end: offset + at[1], index: -1}
		switch name := strings.TrimLeft(piece[at[0]:at[1]], `\$`); {
		case name == "ARGUMENTS":
		case at[2] >= 0:
			s.index, _ = strconv.Atoi(piece[at[2]:at[3]])
		case slices.Contains(a.Names, name) && (!snippet || !slices.Contains(a.assigned, name)):
			s.index = slices.Index(a.Names, name)
		case len(name) == 1 && '0' <= name[0] && name[0] <= '9' && !snippet && !isLiteral(piece[:at[0]], piece[at[1]:]):
			s.index, s.short = int(name[0]-'0'), true
		default:
			continue
		}
		found = append(found, s)
	}
	return found
}

// isLiteral reports whether the $N between two texts is a price, or a program's own.
func isLiteral(before, after string) bool {
	const reach = 200
	return isPrice(before, after) || inProgram().MatchString(before[max(0, len(before)-reach):])
}

func isPrice(before, after string) bool {
	const reach = 16
	return beforePrice().MatchString(before[max(0, len(before)-reach):]) ||
		afterPrice().MatchString(after[:min(len(after), reach)])
}
