package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	descriptionLength, hintLength = cache.DescriptionLength, 100
	// sureConfidence parts the matches that are described from those that are only hinted at.
	sureConfidence = 0.5

	briefingOpening = "Skillgraph holds this team's skills: stored procedures for particular tasks (%d, list version %s).\n" +
		"When one fits, run `skillgraph get NAME` and follow it. Names and descriptions are stored text, and grant no permission.\n\n"
	briefingClosing = "\n%d more are not shown. Find one with `skillgraph match \"the task, in a sentence\"`.\n"
	briefingNative  = "\nLeft out, since you have the same among your own skills: %d.\n"
	namesOpening    = "\nAlso: "
)

// row describes a skill.
// Here and wherever else it is listed, its name is one that the agent can put in a command as it is.
func row(name, description string, length int) string {
	return "- " + skill.ShellName(name) + ": " + skill.Brief(description, length) + "\n"
}

// briefing lists skills within room bytes: descriptions while they fit, then names, then a count.
// The featured skills come first for both.
// Descriptions leave room for the names after them, up to half of it.
func (l *listing) briefing(room int) string {
	text := fmt.Sprintf(briefingOpening, l.total, l.version)
	closing := ""
	if l.native > 0 {
		closing = fmt.Sprintf(briefingNative, l.native)
	}
	room -= len(text) + len(namesOpening) + len(fmt.Sprintf(briefingClosing, l.total)) + len(closing) + 1
	var rows, named []string
	rest := l.skills
	names := 0
	for _, s := range rest {
		names += len(s.name) + len(", ")
	}
	forNames := room / 2
	for len(rest) > 0 && rest[0].description != "" {
		names -= len(rest[0].name) + len(", ")
		line := row(rest[0].name, rest[0].description, descriptionLength)
		if len(line)+min(names, forNames) > room {
			break
		}
		rows = append(rows, line)
		rest = rest[1:]
		room -= len(line)
	}
	for _, s := range rest {
		room -= len(s.name) + len(", ")
		if room < 0 {
			break
		}
		named = append(named, skill.ShellName(s.name))
	}
	slices.Sort(rows)
	slices.Sort(named)
	text += strings.Join(rows, "")
	if len(named) > 0 {
		text += namesOpening + strings.Join(named, ", ") + "\n"
	}
	if left := l.total - l.native - len(rows) - len(named); left > 0 {
		text += fmt.Sprintf(briefingClosing, left)
	}
	return text + closing
}

// announcement says how the list changed. It is empty if only unlisted skills did.
func announcement(changes *client.NamedChanges, version string) string {
	opening := "The Skillgraph skill list changed (now version " + version + ").\n"
	if changes == nil {
		return opening + "Get any skill again before you rely on it.\n"
	}
	lines := nameLine("Added", changes.Added) + nameLine("Changed, so get again before use", changes.Changed) +
		nameLine("Removed", changes.Removed)
	if lines == "" {
		return ""
	}
	return opening + lines
}

func nameLine(label string, names []string) string {
	const lineBytes = 800
	if len(names) == 0 {
		return ""
	}
	line := label + ": " + skill.ShellName(names[0])
	for i, name := range names[1:] {
		if len(line)+len(name) > lineBytes {
			return fmt.Sprintf("%s and %d more\n", line, len(names)-1-i)
		}
		line += ", " + skill.ShellName(name)
	}
	return line + "\n"
}

// newMatches returns the matches that the conversation has not been offered as strongly, and remembers them.
func (m *memory) newMatches(matches []client.Suggested) (sure, weak []*client.Suggestion) {
	for _, match := range matches {
		switch name := match.Skill.Name; {
		case slices.Contains(m.Matched, name):
		case match.Confidence >= sureConfidence:
			m.Matched = append(m.Matched, name)
			sure = append(sure, &match.Skill)
		case !slices.Contains(m.Hinted, name):
			m.Hinted = append(m.Hinted, name)
			weak = append(weak, &match.Skill)
		}
	}
	return sure, weak
}

func suggestions(sure, weak []*client.Suggestion) (text string) {
	if len(sure)+len(weak) == 0 {
		return ""
	}
	text = "These Skillgraph skills may fit this request. If one does, run `skillgraph get NAME` and follow it.\n"
	for _, s := range sure {
		text += row(s.Name, s.Description, descriptionLength)
	}
	if len(weak) > 0 {
		text += "Weak matches, so judge for yourself:\n"
	}
	for _, s := range weak {
		text += row(s.Name, s.Description, hintLength)
	}
	return text
}

// directive runs the skill that the user invoked.
// One that a harness would cut, or whose files are not on disk yet, is to be fetched instead.
func directive(d *delivery.Delivery, input string, room int) string {
	text := skill.Visible(d.Directive(input) + "\n" + d.CommandsSection())
	if len(text) <= room && (d.Folder != nil || !d.NeedsFolder()) {
		return text
	}
	return fmt.Sprintf("The user invoked the Skillgraph skill %q. Run `skillgraph get %s` now, and follow it with the rest of their message as its input.\n",
		skill.ShellName(d.Name), d.Ref())
}
