package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Diff returns a unified diff between two revisions. Of their files it has the names and the sizes.
func Diff(before, after *skill.Revision) string {
	rules := rewordedRules(before, after)
	return unified(diffLabel(before), diffLabel(after), diffText(before, rules), diffText(after, rules))
}

func diffLabel(r *skill.Revision) string {
	if r.Purged() {
		return fmt.Sprintf("revision %d (purged)", r.Number)
	}
	if r.Recall != nil {
		return fmt.Sprintf("revision %d (recalled)", r.Number)
	}
	return fmt.Sprintf("revision %d", r.Number)
}

// rewordedRules returns the ids of the rules that both revisions use, with different texts.
func rewordedRules(a, b *skill.Revision) []string {
	used := skill.RuleIDs(b.Body)
	return slices.DeleteFunc(skill.RuleIDs(a.Body), func(id string) bool {
		return !slices.Contains(used, id) || ruleText(a, id) == ruleText(b, id)
	})
}

func ruleText(r *skill.Revision, id string) string {
	rule := skill.FindRule(r.Rules, id)
	if rule == nil {
		return ""
	}
	return fmt.Sprintf("\n[rule %s, for an agent]\n%s\n[rule %s, for a shell]\n%s\n", id, strings.TrimSpace(rule.Agent),
		id, strings.TrimSpace(rule.CLI))
}

// diffText is a revision as a diff shows it: its SKILL.md, some of its rules, then a line for each file.
func diffText(r *skill.Revision, rules []string) string {
	if r.Blank() {
		return ""
	}
	var text strings.Builder
	text.Write(skillmd.Format(&r.Content))
	for _, id := range rules {
		text.WriteString(ruleText(r, id))
	}
	for _, f := range r.Files {
		mode := ""
		if f.Executable {
			mode = ", executable"
		}
		fmt.Fprintf(&text, "\n[file] %s (%d bytes%s, %.19s)", f.Path, f.Size, mode, f.Digest)
	}
	return strings.TrimSuffix(text.String(), "\n") + "\n"
}
