package skill

import (
	"slices"
	"strings"
	"unicode"
)

// NamedSubagents returns those of some subagents that a text names, sorted. Their names are in lower case.
// A name that is a single word, or the skill's own, counts only as code or on a line that speaks of an agent.
func NamedSubagents(text, ownSlug string, subagents map[string]bool) (named []string) {
	if len(subagents) == 0 {
		return nil
	}
	isBreak := func(r rune) bool { return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for line := range strings.Lines(text) {
		seen := map[string]bool{}
		for word := range strings.FieldsFuncSeq(line, isBreak) {
			word = strings.ToLower(word)
			if !subagents[word] {
				word = strings.TrimPrefix(word, "agent-") // as in @agent-tracer
			}
			if !subagents[word] || seen[word] || slices.Contains(named, word) {
				continue
			}
			seen[word] = true
			isDistinct := word != ownSlug && (strings.Contains(word, "-") || strings.Contains(line, "`"+word+"`"))
			if isDistinct || strings.Contains(strings.ToLower(line), "agent") {
				named = append(named, word)
			}
		}
	}
	slices.Sort(named)
	return named
}
