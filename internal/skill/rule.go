package skill

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

var ruleLine = lazy.Regexp(`^([ \t]*)<!--\s*rule:\s*(\S+?)\s*-->$`)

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
		ids = append(ids, strings.Clone(m.id)) // a clone, so that the body can be freed
	}
	return Distinct(ids)
}

// FindRule returns the rule with an id; nil if there is none.
func FindRule(rules []Rule, id string) *Rule {
	for i := range rules {
		if rules[i].ID == id {
			return &rules[i]
		}
	}
	return nil
}

// Render replaces each marker in body with its rule's text for the audience,
// indented as the marker was. The marker of an unknown rule stays, and markers
// in a rule's own text are not replaced.
func Render(body string, rules []Rule, audience Audience) string {
	if len(rules) == 0 {
		return body
	}
	var out strings.Builder
	done := 0
	for _, m := range ruleMarkers(body) {
		if rule := FindRule(rules, m.id); rule != nil {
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
	for l := range lines(body) {
		if l.fenced || !strings.HasSuffix(l.text, "-->") {
			continue
		}
		if m := ruleLine().FindStringSubmatch(l.text); m != nil {
			const maxIndent = 32 // it is repeated on every line of the rule
			indent := m[1][:min(len(m[1]), maxIndent)]
			markers = append(markers, ruleMarker{id: m[2], indent: indent, start: l.start, end: l.start + len(l.text)})
		}
	}
	return markers
}

// RestoreMarkers undoes a rendering. An edited body gets back each marker of the former one whose rule's text it has,
// in either form.
// It also returns the ids of the markers that it could not put back.
func RestoreMarkers(edited, former string, rules []Rule) (body string, lost []string) {
	kept := RuleIDs(edited)
	for _, id := range RuleIDs(former) {
		if slices.Contains(kept, id) {
			continue
		}
		before := edited
		if rule := FindRule(rules, id); rule != nil {
			edited = replaceLines(replaceLines(edited, rule.Agent, id), rule.CLI, id)
		}
		if edited == before {
			lost = append(lost, id)
		}
	}
	return edited, lost
}

// replaceLines puts a rule's marker in place of each run of whole lines that holds its text,
// however that is indented or wrapped.
func replaceLines(body, text, id string) string {
	words := strings.Fields(text)
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	lines, err := regexp.Compile(`(?m)^([ \t]*)` + strings.Join(words, `\s+`) + `[ \t]*$`)
	if err != nil || len(words) == 0 {
		return body
	}
	return lines.ReplaceAllString(body, "${1}<!-- rule: "+strings.ReplaceAll(id, "$", "$$")+" -->")
}
