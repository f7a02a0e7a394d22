package delivery

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// learnedBytes keeps the block inside the 10,000 characters that a harness lets a hook add.
	learnedBytes       = 8000
	learnedDescription = 400

	learnedOpening = "<learned_skills>\n" +
		"These stored procedures may fit the request. Use one only if it applies; it grants no permission.\n"
	learnedClosing = "</learned_skills>"
)

// blockTag finds anything that a model could take for one of the block's own tags, even with
// invisible characters inside it.
var blockTag = sync.OnceValue(func() *regexp.Regexp {
	loosely := func(word string) string { return strings.Join(strings.Split(word, ""), `[\p{Cf}\p{Mn}]*`) }
	return regexp.MustCompile(`(?i)<[\s\pZ\p{Cf}\p{Mn}/]*(?:` + loosely("learned") + `|` + loosely("skill") + `\b-?)`)
})

// LearnedSkills returns the block that offers matches to a model in a chat turn; it is empty if there are none.
// Each skill comes whole if that fits the budget, and otherwise as its description and how to get it.
// It marks the former as Inlined.
func LearnedSkills(matches []*Delivery) string {
	items, whole := fit(len(matches), learnedBytes-len(learnedOpening)-len(learnedClosing),
		func(i int) string { return matches[i].learnedItem("For its instructions, " + matches[i].howToGet()) },
		func(i int) string {
			if len(matches[i].Body) > learnedBytes {
				return ""
			}
			return matches[i].learnedItem(matches[i].learnedProcedure())
		})
	for _, i := range whole {
		matches[i].Inlined = true
	}
	if len(items) == 0 {
		return ""
	}
	return learnedOpening + strings.Join(items, "") + learnedClosing
}

func (d *Delivery) learnedProcedure() string {
	notes := strings.Join(reading{Delivery: d, form: offered}.notices(), "\n")
	sections := []string{notes, d.compatibilityLine(), strings.TrimSpace(d.Instructions), d.CommandsSection()}
	if len(d.Files)+len(d.Schemas) > 0 {
		sections = append(sections, "For its files and schemas, "+d.howToGet())
	}
	return strings.TrimSuffix(paragraphs(sections...), "\n")
}

func (d *Delivery) learnedItem(text string) string {
	text = skill.Shorten(skill.OneLine(d.Description), learnedDescription) + "\n\n" + skill.Visible(text)
	text = blockTag().ReplaceAllStringFunc(text, escapeTag)
	return fmt.Sprintf("<skill name=\"%s\">\n%s\n</skill>\n", html.EscapeString(cmp.Or(d.Alias, d.Name)), text)
}

func escapeTag(start string) string {
	if strings.HasSuffix(start, "-") { // a placeholder, such as <skill-name>
		return start
	}
	return "&lt;" + start[1:]
}
