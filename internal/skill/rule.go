package skill

import (
	"regexp"
	"strings"
)

var (
	ruleLine  = regexp.MustCompile(`^([ \t]*)<!--\s*rule:\s*(\S+?)\s*-->$`)
	fenceLine = regexp.MustCompile("^([ \t]*(?:(?:[-*+]|\\d+[.)])[ \t]+)?)(`{3,}|~{3,})(.*)$")
)

// Rule is a step whose procedure differs between the audiences.
type Rule struct {
	ID    string
	Agent string
	CLI   string
}

// Text returns the rule's form for an audience.
func (r *Rule) Text(audience Audience) string {
	if audience == Agent {
		return r.Agent
	}
	return r.CLI
}

// Validate reports why the rule cannot be stored.
func (r *Rule) Validate() error {
	if err := ValidateIdentifier("rule id", r.ID); err != nil {
		return err
	}
	if max(len(r.Agent), len(r.CLI)) > MaxRuleBytes {
		return Errorf(TooLarge, "a text of rule %q is larger than 16 KiB", r.ID)
	}
	if strings.TrimSpace(r.Agent+r.CLI) == "" {
		return Errorf(Invalid, "rule %q needs a text for at least one audience", r.ID)
	}
	return validateText("agent text", r.Agent, "CLI text", r.CLI)
}

// Fingerprint covers the whole rule.
func (r *Rule) Fingerprint() string { return HashOf(r.ID, r.Agent, r.CLI).String() }

// RuleIDs returns the ids that body's markers name, each once.
func RuleIDs(body string) []string {
	var ids []string
	for _, m := range ruleMarkers(body) {
		ids = append(ids, m.id)
	}
	return Distinct(ids)
}

// Render replaces each marker in body with its rule's text for the audience,
// indented as the marker was. The marker of an unknown rule stays, and markers
// in a rule's own text are not replaced.
func Render(body string, rules map[string]Rule, audience Audience) string {
	if len(rules) == 0 {
		return body
	}
	var out strings.Builder
	done := 0
	for _, m := range ruleMarkers(body) {
		if rule, ok := rules[m.id]; ok {
			out.WriteString(body[done:m.start] + m.indent)
			out.WriteString(strings.ReplaceAll(strings.TrimRight(rule.Text(audience), "\n"), "\n", "\n"+m.indent))
			done = m.end
		}
	}
	return out.String() + body[done:]
}

type ruleMarker struct {
	id, indent string
	start, end int
}

// ruleMarkers finds the marker lines that lie outside code fences.
func ruleMarkers(body string) []ruleMarker {
	if !strings.Contains(body, "rule:") {
		return nil
	}
	var markers []ruleMarker
	var open fence
	at := 0
	for whole := range strings.Lines(body) {
		line := strings.TrimRight(whole, " \t\r\n")
		if f := fenceLine.FindStringSubmatch(line); f != nil {
			open = open.after(f[1], f[2], f[3])
		} else if m := ruleLine.FindStringSubmatch(line); m != nil && open.run == "" {
			const maxIndent = 32 // it is repeated on every line of the rule
			markers = append(markers, ruleMarker{id: m[2], indent: m[1][:min(len(m[1]), maxIndent)], start: at, end: at + len(line)})
		}
		at += len(whole)
	}
	return markers
}

// A fence is the opening of a code block. The zero value means that none is open.
type fence struct {
	run    string
	column int
}

// after returns the fence that is open after a line of lead, a run of fence characters, and info.
// A run behind a list marker, or four columns deeper than the opening, is part of the code.
func (f fence) after(lead, run, info string) fence {
	column := len(lead) + 3*strings.Count(lead, "\t")
	switch {
	case f.run == "" && (run[0] == '~' || !strings.Contains(info, "`")):
		return fence{run, column}
	case f.run != "" && info == "" && strings.HasPrefix(run, f.run) && strings.TrimSpace(lead) == "" && column < f.column+4:
		return fence{}
	}
	return f
}
