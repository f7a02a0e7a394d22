package skill

import (
	"fmt"
	"strings"
)

// An Offer is a skill that fits a task, under a heading of one line.
type Offer struct {
	Heading string
	*Delivery
}

// NoMatch stands in for an empty Shortlist.
const NoMatch = "No skill fits this task."

// MatchHeading is that of the match at an index.
func MatchHeading(index, total int, name string, confidence float64) string {
	return fmt.Sprintf("Match %d of %d: %s (confidence %.2f)", index+1, total, OneLine(name), confidence)
}

// Shortlist shows matches within LongBytes. Each comes whole if it fits, and otherwise as its description and how to get it.
func Shortlist(offers []Offer) string {
	const closing = "%d more matches are left out.\n"
	room := LongBytes - len(closing)
	var items []string
	for _, offer := range offers {
		item := offer.summary()
		if len(item) >= room {
			break
		}
		items, room = append(items, item), room-len(item)-1
	}
	for i, short := range items {
		if len(offers[i].Instructions) > LongBytes {
			continue
		}
		if whole := offers[i].Heading + "\n" + offers[i].Envelope(); len(whole)-len(short) <= room {
			items[i], room = whole, room-len(whole)+len(short)
		}
	}
	if left := len(offers) - len(items); left > 0 {
		items = append(items, fmt.Sprintf(closing, left))
	}
	return strings.Join(items, "\n")
}

func (o Offer) summary() string {
	const descriptionLength = 200
	next := o.HowToGet()
	if o.Folder != nil {
		next = "read all of " + o.Folder.Dir + "/" + DocumentName + "\nThe skill's relative paths start in that folder."
	}
	return fmt.Sprintf("%s\nIts stored description: %s\nThere is no room for its instructions here. To use it, %s\n", o.Heading, Brief(o.Description, descriptionLength), next)
}

// HowToGet is the step by which the reader fetches the skill.
func (d *Delivery) HowToGet() string {
	if d.Audience == Agent {
		return "call get_skill with the name " + d.Ref()
	}
	return "run: skillgraph get " + d.Ref()
}
