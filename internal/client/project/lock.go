package project

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const lockHeader = "# Written by `skillgraph pin`, `update` and `unpin`. Commit it.\n"

// Lock is a skillgraph.lock.
type Lock struct {
	file
	Pins []Pin
}

// Pin is one skill of a lock.
type Pin struct {
	// Name is COLLECTION:NAME, or in the commons the name alone.
	Name     string `json:"name"`
	ID       string `json:"id"`
	Revision int    `json:"revision"`
	Digest   string `json:"digest"`
	line     int
}

// Ref is the pin's name as it can be typed without quotes.
func (p *Pin) Ref() string { return skill.ParseRef(p.Name).Canonical().String() }

// Is reports whether a person means the pin by a name or an id. The name may lack its collection.
func (p *Pin) Is(ref string) bool { return ref == p.ID || means(ref, p.Name) }

// means reports whether what a person typed can mean a name in a project's files.
func means(typed, name string) bool {
	ref := skill.ParseRef(name).OrIn(skill.CommonsName)
	return skill.SameName(typed, ref.String()) || skill.SameName(typed, ref.Name) || skill.SameName(typed, name)
}

// collectionOf returns that of a name in a project's files.
func collectionOf(name string) string {
	return skill.ParseRef(name).OrIn(skill.CommonsName).Canonical().Collection
}

func readLock(path string) (*Lock, error) {
	f, err := readFile(path)
	if err != nil {
		return nil, err
	}
	l := &Lock{file: f}
	nodes, err := l.mapping()
	for pair := range slices.Chunk(nodes, 2) {
		if pair[0].Value != "pins" || pair[1].Kind != yaml.SequenceNode && pair[1].Tag != "!!null" {
			return nil, l.refuse(pair[0].Line,
				"a lock has only the list \"pins\"; take the file back from version control")
		}
		for _, node := range pair[1].Content {
			if err := l.readPin(node); err != nil {
				return nil, err
			}
		}
	}
	return l, err
}

func (l *Lock) readPin(node *yaml.Node) error {
	pin := Pin{line: node.Line}
	for i := 0; i+1 < len(node.Content); i += 2 {
		switch value := node.Content[i+1].Value; node.Content[i].Value {
		case "name":
			pin.Name = value
		case "id":
			pin.ID = value
		case "revision":
			pin.Revision, _ = strconv.Atoi(value)
		case "digest":
			pin.Digest = value
		}
	}
	if pin.Name == "" || pin.ID == "" || pin.Revision <= 0 || pin.Digest == "" {
		return l.refuse(node.Line,
			"a pin needs a name, an id, a revision and a digest; take the file back from version control")
	}
	l.Pins = append(l.Pins, pin)
	return nil
}

// ByID returns a skill's pin; nil if it has none.
func (l *Lock) ByID(id string) *Pin {
	if at := slices.IndexFunc(l.Pins, func(p Pin) bool { return p.ID == id }); at >= 0 {
		return &l.Pins[at]
	}
	return nil
}

// Drop removes the pins that match, and returns them.
func (l *Lock) Drop(matches func(*Pin) bool) (dropped []Pin) {
	l.Pins = slices.DeleteFunc(l.Pins, func(p Pin) bool {
		if !matches(&p) {
			return false
		}
		dropped = append(dropped, p)
		return true
	})
	return dropped
}

// save sorts the pins. Each has lines that never change, between its neighbours' that do,
// so that git merges updates to any two.
func (l *Lock) save(dir *safefile.Dir) error {
	if len(l.Pins) == 0 {
		return safefile.Remove(l.Path)
	}
	slices.SortFunc(l.Pins, func(a, b Pin) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})
	var text strings.Builder
	text.WriteString(lockHeader + "pins:\n")
	for _, p := range l.Pins {
		fmt.Fprintf(&text, "  - name: %s\n    id: %s\n    revision: %d\n    digest: %s\n", scalar(p.Name), scalar(p.ID),
			p.Revision, scalar(p.Digest))
	}
	l.text = text.String()
	return l.file.save(dir)
}
