package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
	"github.com/skillgraph/skillgraph/internal/store"
)

// Diff returns a unified diff between two revisions of a skill. A nil to means
// the newest; a nil from, the one before to. Revision 0 is the empty skill, and so is a purged one.
func (s *Session) Diff(ctx context.Context, ref string, from, to *int) (string, error) {
	sides, err := readFor(ctx, s, func(db *store.Reader) (sides [2]skill.Revision, _ error) {
		sk, err := s.locate(db, ref)
		if err != nil {
			return sides, err
		}
		last := *cmp.Or(to, &sk.Number)
		first := *cmp.Or(from, new(max(0, last-1)))
		for i, number := range []int{first, last} {
			if number == 0 {
				continue
			}
			if sides[i], err = recordOf(db, sk, number); err != nil {
				return sides, err
			}
		}
		return sides, nil
	})
	if err != nil {
		return "", err
	}
	before, after := &sides[0], &sides[1]
	rules := rewordedRules(before, after)
	diff := unified(diffLabel(before), diffLabel(after), diffText(before, rules), diffText(after, rules))
	return diff, s.holdLoaded(len(diff))
}

// unified compares two texts, each of which is empty or ends in a line break.
// Comparing takes hundreds of bytes for each line, so texts of very many get one hunk, from their first difference to their last.
func unified(beforeLabel, afterLabel, before, after string) string {
	const mostLines = 50_000
	if before == after || strings.Count(before, "\n")+strings.Count(after, "\n") <= mostLines {
		return udiff.Unified(beforeLabel, afterLabel, before, after)
	}
	skipped := 0
	for line := range strings.Lines(before) {
		if !strings.HasPrefix(after, line) {
			break
		}
		before, after, skipped = before[len(line):], after[len(line):], skipped+1
	}
	for before != "" && lastLine(before) == lastLine(after) {
		n := len(lastLine(before))
		before, after = before[:len(before)-n], after[:len(after)-n]
	}
	span := func(text string) string {
		lines := strings.Count(text, "\n")
		return fmt.Sprintf("%d,%d", skipped+min(1, lines), lines)
	}
	marked := func(mark, text string) string {
		return strings.TrimSuffix(mark+strings.ReplaceAll(text, "\n", "\n"+mark), mark)
	}
	return fmt.Sprintf("--- %s\n+++ %s\n@@ -%s +%s @@\n%s%s", beforeLabel, afterLabel, span(before), span(after), marked("-", before), marked("+", after))
}

func lastLine(text string) string {
	return text[strings.LastIndexByte(text[:max(0, len(text)-1)], '\n')+1:]
}

func diffLabel(r *skill.Revision) string {
	if r.Purged() {
		return fmt.Sprintf("revision %d (purged)", r.Number)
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
	return fmt.Sprintf("\n[rule %s, for an agent]\n%s\n[rule %s, for a shell]\n%s\n", id, strings.TrimSpace(rule.Agent), id, strings.TrimSpace(rule.CLI))
}

// diffText is a revision as a diff shows it: its SKILL.md, some of its rules, then a line for each file.
func diffText(r *skill.Revision, rules []string) string {
	if r.ContentID == "" {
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
