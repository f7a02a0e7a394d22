package delivery

import (
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A Match is a skill that fits a task.
type Match struct {
	*Delivery
	Confidence float64
}

// NoMatch stands in for an empty Shortlist.
const NoMatch = "No skill fits this task."

// Shortlist shows matches within LongBytes.
// Each comes whole if it fits, and otherwise as its description and how to get it. It marks the former as Inlined.
func Shortlist(matches []Match) string {
	const closing = "%d more matches are left out.\n"
	heading := func(i int) string {
		name := skill.OneLine(matches[i].QualifiedName())
		return fmt.Sprintf("Match %d of %d: %s (confidence %.2f)\n", i+1, len(matches), name, matches[i].Confidence)
	}
	items, whole := fit(len(matches), LongBytes-len(closing),
		func(i int) string { return heading(i) + matches[i].summary() + "\n" },
		func(i int) string {
			if len(matches[i].Instructions) > LongBytes {
				return ""
			}
			return heading(i) + matches[i].Envelope() + "\n"
		})
	for _, i := range whole {
		matches[i].Inlined = true
	}
	text := strings.Join(items, "")
	if left := len(matches) - len(items); left > 0 {
		return text + fmt.Sprintf(closing, left)
	}
	return strings.TrimSuffix(text, "\n")
}

func (d *Delivery) summary() string {
	const descriptionLength = 200
	next := d.howToGet()
	if d.Folder != nil {
		next = "read all of " + d.Folder.Dir + "/" + skill.DocumentName +
			"\nThe skill's relative paths start in that folder."
	}
	return fmt.Sprintf("Its stored description: %s\nThere is no room for its instructions here. To use it, %s\n",
		skill.Brief(d.Description, descriptionLength), next)
}

// fit returns as many of count items as have room in their short forms, and then makes each whole that has room for it.
// whole is empty for an item that is sure not to fit. made has the indexes of those that were made whole.
func fit(count, room int, short, whole func(index int) string) (items []string, made []int) {
	for i := range count {
		item := short(i)
		if len(item) > room {
			break
		}
		items = append(items, item)
		room -= len(item)
	}
	for i := range items {
		item := whole(i)
		if growth := len(item) - len(items[i]); item != "" && growth <= room {
			items[i] = item
			room -= growth
			made = append(made, i)
		}
	}
	return items, made
}
