package generate

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const (
	maxLineLength = 120
	// minLines is the fewest good lines that count as an answer for a skill.
	minLines = 3
)

// readAnswer returns the acceptable examples in an answer, by skill. A skill's text may have steered the model,
// so all else is dropped. Words or a code fence around the object do no harm.
func readAnswer(answer string) map[string][]string {
	var lists map[string]any
	if at := strings.Index(answer, "{"); at >= 0 {
		_ = json.NewDecoder(strings.NewReader(answer[at:])).Decode(&lists) // anything else has no examples
	}
	examples := map[string][]string{}
	for name, value := range lists {
		list, _ := value.([]any)
		var lines []string
		for _, item := range list {
			if line, _ := item.(string); len(lines) < PerSkill && isMessage(line) {
				lines = append(lines, line)
			}
		}
		if lines, _ = skill.CleanExamples(lines); len(lines) >= minLines { // isMessage is the stricter
			examples[name] = lines
		}
	}
	return examples
}

// isMessage reports whether a text is one short line of words, without a link, a command line or a credential.
func isMessage(text string) bool {
	if utf8.RuneCountInString(text) > maxLineLength || skill.Visible(text) != text {
		return false
	}
	for _, sign := range []string{"\n", "://", "`", "|", "&&", "$("} {
		if strings.Contains(text, sign) {
			return false
		}
	}
	return search.Teachable(text) && skillmd.Mask(text) == text
}
