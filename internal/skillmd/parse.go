// Package skillmd reads and writes SKILL.md files and the folders around them.
// It reads what people really write, saying where it had to interpret, and writes only strict YAML.
package skillmd

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	// linkAsText is what git leaves of a symbolic link where it cannot make one.
	linkAsText   = lazy.Regexp(`(?i)^@?(?:\.{0,2}/[^\n]*|\S*/\S*)\.md$|^\.\.?/\S+$`)
	openingFence = lazy.Regexp(`\A\s*?(?m:^)[ \t]*-{3,}[ \t]*(?:\r?\n|\z)`)
	closingFence = lazy.Regexp(`(?m)^(?:-{3,}|\.{3})[ \t]*(?:\r?\n|\z)`)
	blankLines   = lazy.Regexp(`\A(?:[ \t]*\n)+`)
	lineEndings  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Finding is something worth saying about a place in a file. One with a Code is
// a reason to refuse the file, and is returned as an error.
type Finding struct {
	File    string     `json:"file"`
	Line    int        `json:"line"`
	Message string     `json:"message"`
	Code    skill.Code `json:"code,omitempty"`
	// Severe marks what should fail a check in CI: a refusal, a credential or a hidden character.
	Severe bool `json:"severe"`
	// Note marks what is worth knowing, and fails no check.
	Note bool `json:"note,omitempty"`
	// HidesSkill marks something that was passed over, and that is a skill or may hold one.
	HidesSkill bool `json:"-"`
}

func (f Finding) Error() string {
	switch {
	case f.File == "":
		return fmt.Sprintf("line %d: %s", f.Line, f.Message)
	case f.Line == 0:
		return f.File + ": " + f.Message
	}
	return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)
}

// Unwrap lets skill.AsError see a refusal's code.
func (f Finding) Unwrap() error { return &skill.Error{Code: f.Code, Message: f.Error()} }

func refuse(line int, format string, args ...any) error {
	return refusal(skill.Invalid, "", line, fmt.Sprintf(format, args...))
}

func refusal(code skill.Code, file string, line int, message string) Finding {
	return Finding{File: file, Line: line, Message: message, Code: code, Severe: true}
}

// Document is a SKILL.md as it was understood.
type Document struct {
	skill.Content
	// Warnings say where the file was not taken literally.
	Warnings []Finding
	// Rendered says that this is a copy made for an agent, and not the skill's source.
	Rendered bool
	// LacksCommand says that the skill takes arguments, is no slash command, and does not say that it should be none.
	LacksCommand bool

	// ownFiles are the files and folders that an export says are part of the skill,
	// though an import would pass them over.
	ownFiles []string
	// text is the whole file, decoded; header, its frontmatter; bodyLine, the line on which the rest starts.
	text     string
	header   map[string]entry
	bodyLine int
	// marked says that the file starts with a byte order mark.
	marked bool
}

func (d *Document) warn(line int, format string, args ...any) {
	d.Warnings = append(d.Warnings, Finding{Line: line, Message: fmt.Sprintf(format, args...)})
}

// Parse reads a SKILL.md. A file that names no skill is named after folder. The error is a Finding.
func Parse(data []byte, folder string) (*Document, error) { return parseWith(data, folder, nil) }

// ParseOver reads a SKILL.md that changes a stored skill. The keys that it leaves out keep their values.
func ParseOver(data []byte, stored *skill.Content) (*Document, error) {
	return parseWith(data, stored.Name, stored)
}

func parseWith(data []byte, folder string, stored *skill.Content) (*Document, error) {
	raw, err := Decode(data)
	if err != nil {
		return nil, err
	}
	d := &Document{text: lineEndings.Replace(raw), bodyLine: 1, marked: raw != string(data)}
	switch trimmed := strings.TrimSpace(d.text); {
	case trimmed == "":
		return nil, refuse(1, "the file is empty")
	case len(trimmed) <= skill.MaxPathBytes && linkAsText().MatchString(trimmed):
		return nil, refuse(1,
			"the file holds only the path %s: it is a link checked out as text; import the file that it points to",
			skill.Quote(trimmed))
	}
	if !strings.Contains(raw, "\n") { // lines that end in CR alone
		raw = d.text
	}
	if d.Body, err = d.readHeader(raw); err != nil {
		return nil, err
	}
	if stored != nil {
		d.inherit(stored)
	}
	if err := d.interpret(folder); err != nil {
		return nil, err
	}
	d.Normalize()
	if err := d.Validate(); err != nil {
		e := skill.AsError(err)
		return nil, refusal(e.Code, "", 1, e.Message)
	}
	return d, nil
}

// CheckSource refuses a copy that was made for an agent.
// Saving it would replace the author's markers and placeholders with what they became.
func (d *Document) CheckSource() error {
	if d.Rendered {
		return skill.Errorf(skill.Invalid,
			"this is a copy that skillgraph wrote for an agent, and not the skill's source; start from an export, or from get_skill with source")
	}
	return nil
}

// MaxFileBytes leaves room beside the largest skill for the keys and quotes that an export adds.
const MaxFileBytes = skill.MaxDocumentBytes + skill.MaxFrontmatterBytes + 16

// scannable returns a bundled file's text, in which to look for paths and credentials.
// Those are ASCII, so a stray byte does no harm.
func scannable(data []byte) (text string, ok bool) {
	text, err := decodeByMark(data)
	return text, err == nil && !strings.Contains(text, "\x00")
}

func decodeByMark(data []byte) (string, error) {
	if len(data) == 0 || data[0] < utf8.RuneSelf { // no mark starts so, and transforming makes several copies
		return string(data), nil
	}
	text, _, err := transform.String(unicode.BOMOverride(encoding.Nop.NewDecoder()), string(data))
	return text, err
}

// Decode returns a file's text: UTF-8, or UTF-16 behind a byte order mark. The error is a Finding.
func Decode(data []byte) (string, error) {
	text, err := decodeByMark(data)
	if err != nil {
		return "", refuse(1, "the file is not text: %v", err)
	}
	if len(text) > MaxFileBytes {
		return "", refusal(skill.TooLarge, "", 1, "the file is larger than the limit of 1 MiB")
	}
	if skill.IsText(text) {
		return text, nil
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", refuse(lineAt(text, at),
			"the file is not text: it holds a NUL byte; if it is UTF-16, save it as UTF-8")
	}
	return "", refuse(lineAt(text, strings.IndexRune(text, utf8.RuneError)),
		"the file is not UTF-8 text; save it as UTF-8")
}

// readHeader reads the frontmatter, if there is one, and returns the rest of the text.
func (d *Document) readHeader(text string) (string, error) {
	opening := openingFence().FindStringIndex(text)
	if opening == nil {
		d.warn(1, "there is no frontmatter")
		d.header = unfencedHeader(d.text)
		return text, nil
	}
	firstLine := lineAt(text, opening[1])
	rest := text[opening[1]:]
	closing := closingFence().FindStringIndex(rest)
	switch {
	case closing == nil:
		return "", refuse(max(1, firstLine-1),
			`the frontmatter that opens here is never closed; end it with a line "---"`)
	case closing[0] > skill.MaxFrontmatterBytes:
		return "", refusal(skill.TooLarge, "", firstLine, "the frontmatter is larger than the limit of 64 KiB")
	}
	d.bodyLine = lineAt(text, opening[1]+closing[1])
	entries, err := d.readEntries(lineEndings.Replace(rest[:closing[0]]), firstLine, 0)
	if err == nil {
		d.header, err = indexEntries(entries)
	}
	return rest[closing[1]:], err
}

// tidyBody removes what editors and checkouts change unasked: line endings, and blank space at the edges.
func tidyBody(body string) string {
	if strings.Contains(body, "\r") {
		body = lineEndings.Replace(body)
	}
	body = strings.TrimRight(body[len(blankLines().FindString(body)):], " \t\n")
	if body == "" {
		return ""
	}
	return body + "\n"
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
