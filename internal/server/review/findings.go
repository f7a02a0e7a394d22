package review

import (
	"reflect"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// maxPerKind bounds the findings of each kind, so that many of one cannot crowd out another.
const maxPerKind = 30

var (
	link       = lazy.Regexp(`(?i)\b(?:https?|s?ftp|wss?|ssh|git)://[^\s<>"'` + "`" + `)\]]+`)
	scriptName = lazy.Regexp(
		`(?i)(?:\.(?:sh|bash|zsh|fish|py|rb|pl|php|lua|[mc]?[jt]s|tsx|go|r|ps1|bat|cmd|vbs|applescript|ipynb)|(?:^|/)(?:makefile|dockerfile|justfile))$`,
	)
)

// findings gathers them, up to the bound.
type findings struct {
	all   []Finding
	count map[Kind]int
}

func (f *findings) add(kind Kind, file string, line int, message string) {
	f.count[kind]++
	switch {
	case f.count[kind] <= maxPerKind:
		f.all = append(f.all, Finding{Kind: kind, File: file, Line: line, Message: skill.OneLine(message)})
	case f.count[kind] == maxPerKind+1:
		f.all = append(f.all, Finding{
			Kind: kind, File: file, Message: "there are more of this kind, which are not listed",
		})
	}
}

// Findings returns what is newly risky in the proposed content, and then what the linter says of it.
func (c *Change) Findings() []Finding {
	if c.After.ContentID == "" {
		return nil
	}
	f := &findings{count: map[Kind]int{}}
	f.settings(&c.Before.Content, &c.After.Content)
	if c.After.IsParts() {
		f.parts(c)
	}
	f.newLines(skill.DocumentName, document(&c.Before), document(&c.After))
	for _, rule := range c.After.Rules {
		f.newLines("rule "+rule.ID, ruleText(&c.Before, rule.ID), strings.TrimSpace(ruleText(&c.After, rule.ID)))
	}
	for _, pair := range c.changedFiles() {
		if pair.after.Path != "" {
			f.file(c, pair)
		}
	}
	f.lint(&c.After)
	return f.all
}

// LessonFindings returns what is risky in the examples that a lesson adds.
func LessonFindings(l skill.Lesson) []Finding {
	f := &findings{count: map[Kind]int{}}
	f.newLines(skill.ExamplesName, "", strings.Join(l.Add, "\n"))
	return f.all
}

// settings notes what the frontmatter newly lets an agent do.
func (f *findings) settings(before, after *skill.Content) {
	for _, tool := range after.ToolWhitelist {
		if !slices.Contains(before.ToolWhitelist, tool) {
			f.add(AllowedTools, skill.DocumentName, 0,
				"allowed-tools gains "+tool+", which an agent may then use without asking")
		}
	}
	old, _ := before.Frontmatter.Value().(map[string]any)
	kept, _ := after.Frontmatter.Value().(map[string]any)
	if kept["hooks"] != nil && !reflect.DeepEqual(old["hooks"], kept["hooks"]) {
		f.add(Command, skill.DocumentName, 0, "it has new hooks, which an agent runs by itself")
	}
	if before.UserOnly && !after.UserOnly {
		f.add(Invocation, skill.DocumentName, 0, "a model may now choose it; until now only a person could")
	}
}

func (f *findings) file(c *Change, pair filePair) {
	verb := "changed"
	if pair.before.Path == "" {
		verb = "new"
	}
	after, isText := c.text(pair.after)
	if pair.after.Executable || scriptName().MatchString(pair.path) || strings.HasPrefix(after, "#!") {
		f.add(Script, pair.path, 0, "a "+verb+" script, which an agent may run")
	}
	if !isText {
		f.add(Binary, pair.path, 0, "a "+verb+" binary file, which the diff cannot show")
		return
	}
	before, _ := c.text(pair.before)
	f.newLines(pair.path, strings.TrimPrefix(before, "\ufeff"), strings.TrimPrefix(after, "\ufeff"))
}

// newLines notes the risks on the lines of a text that it did not have before.
func (f *findings) newLines(file, before, after string) {
	oldLines, known := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(before) {
		oldLines[line] = true
	}
	for _, address := range addresses(before) {
		known[address] = true
	}
	var fresh strings.Builder // the text, with its old lines blank
	number := 0
	for line := range strings.Lines(after) {
		number++
		if oldLines[line] {
			fresh.WriteByte('\n')
			continue
		}
		fresh.WriteString(line)
		for _, address := range addresses(line) {
			if !known[address] {
				known[address] = true
				f.add(URL, file, number, "a new address: "+skill.Shorten(strings.ToValidUTF8(address, "\ufffd"), 200))
			}
		}
		if file == skill.DocumentName && skill.HasInjection(line) {
			f.add(Command, file, number, "a command that Claude Code runs as it loads the skill")
		}
	}
	for _, found := range skillmd.Credentials(fresh.String()) {
		f.add(Credential, file, found.Line, found.Message)
	}
	for _, found := range skillmd.HiddenCharacters(fresh.String()) {
		f.add(HiddenCharacter, file, found.Line, found.Message)
	}
}

func addresses(text string) []string {
	if !strings.Contains(text, "://") {
		return nil
	}
	found := link().FindAllString(text, -1)
	for i := range found {
		found[i] = strings.TrimRight(found[i], ".,;:!?*_")
	}
	return found
}

// lint adds what the linter says, but for a danger that is listed as new.
func (f *findings) lint(after *skill.Revision) {
	d, err := skillmd.Parse([]byte(document(after)), after.Name)
	if err != nil {
		f.add(Lint, skill.DocumentName, 0, err.Error())
		return
	}
	d.Frontmatter = after.Frontmatter // with its layout
	for _, found := range d.Lint(after.Files) {
		if !slices.ContainsFunc(f.all,
			func(risk Finding) bool { return risk.Line == found.Line && risk.Message == found.Message }) {
			f.add(Lint, skill.DocumentName, found.Line, found.Message)
		}
	}
}
