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

const (
	pinsKey     = "pins"
	completeKey = "complete"
)

// redoMerge is the advice for a lock that was merged badly.
const redoMerge = "if a merge is under way, `git checkout --merge " + LockName +
	"` brings the conflict back and `skillgraph pin` joins it; otherwise take the file back from version control"

// Lock is a skillgraph.lock.
type Lock struct {
	file
	// Complete says that the whole scope was pinned, so a skill that comes later stays out until it is pinned too.
	Complete bool
	Pins     []Pin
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

func (p *Pin) inScope() skill.Pin {
	return skill.Pin{Skill: p.ID, Revision: p.Revision, Digest: p.Digest, Name: p.Name}
}

// remedy says what to do about a pin that the server refuses with a code, or that has no effect.
func (p *Pin) remedy(code skill.Code) string {
	update, unpin := "`skillgraph update "+p.Ref()+"`", "`skillgraph unpin "+p.Ref()+"` drops the pin"
	if code == skill.Recalled {
		return update + " pins a good revision if there is one, and " + unpin
	}
	return update + " mends it, or " + unpin
}

// means reports whether what a person typed can mean a name in a project's files.
func means(typed, name string) bool {
	ref := skill.ParseRef(name).OrIn(skill.CommonsName)
	return skill.SameName(typed, ref.String()) || skill.SameName(typed, ref.Name) || skill.SameName(typed, name)
}

// collectionOf returns that of a name in a project's files.
func collectionOf(name string) string {
	return skill.ParseRef(name).OrIn(skill.CommonsName).Canonical().Collection
}

// load reads the pins from the text. It refuses any trace of a merge, so that it never reads one side alone.
func (l *Lock) load() error {
	if line := l.firstMarker(); line > 0 {
		if _, err := l.splitConflicts(); err != nil {
			return err
		}
		return l.refuse(line, "it has a conflict from a git merge; `skillgraph pin` joins both sides")
	}
	if err := l.parse(); err != nil {
		return err
	}
	if l.Empty() && !strings.Contains(l.text, pinsKey) && exists(l.Path) { // as a full disk or a stray > leaves it
		return l.refuse(1, "the lock is empty; take it back from version control, or delete it to pin nothing")
	}
	first, second := l.repeated()
	const advice = "is also pinned on line %d; delete one of the two entries"
	switch {
	case first == nil:
		return nil
	case first.ID == second.ID:
		return l.refuse(second.line, "the skill %s "+advice, first.ID, first.line)
	}
	return l.refuse(second.line, "%s "+advice, skill.Quote(first.Name), first.line)
}

// repeated returns two pins that have the same skill or the same name; nil if there are none.
func (l *Lock) repeated() (first, second *Pin) {
	byID, byName := make(map[string]*Pin, len(l.Pins)), make(map[string]*Pin, len(l.Pins))
	for i := range l.Pins {
		pin := &l.Pins[i]
		if earlier := cmp.Or(byID[pin.ID], byName[pin.Name]); earlier != nil {
			return earlier, pin
		}
		byID[pin.ID], byName[pin.Name] = pin, pin
	}
	return nil, nil
}

func (l *Lock) parse() error {
	nodes, err := l.mapping()
	if err != nil {
		return err
	}
	if err := l.checkKeys(nodes); err != nil {
		return err
	}
	for pair := range slices.Chunk(nodes, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Value == completeKey:
			if l.Complete, err = l.flag(completeKey, value); err != nil {
				return err
			}
		case key.Value != pinsKey || value.Kind != yaml.SequenceNode && value.Tag != "!!null":
			return l.refuse(key.Line, "a lock has only %q and the list %q; take the file back from version control",
				completeKey, pinsKey)
		default:
			for _, node := range value.Content {
				if err := l.readPin(node); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkKeys refuses a mapping, given as its keys and values in turn, that has a key twice.
func (l *Lock) checkKeys(nodes []*yaml.Node) error {
	lines := map[string]int{}
	for pair := range slices.Chunk(nodes, 2) {
		key := pair[0]
		if line, given := lines[key.Value]; given {
			return l.refuse(key.Line, "%s is also given on line %d; %s", skill.Brief(key.Value, skill.MaxNameLength),
				line, redoMerge)
		}
		lines[key.Value] = key.Line
	}
	return nil
}

func (l *Lock) readPin(node *yaml.Node) error {
	if err := l.checkKeys(node.Content); err != nil {
		return err
	}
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
		return l.refuse(node.Line, "a pin needs a name, an id, a revision and a digest; %s", redoMerge)
	}
	l.Pins = append(l.Pins, pin)
	return nil
}

// Empty reports whether the lock holds nothing back.
func (l *Lock) Empty() bool { return len(l.Pins) == 0 && !l.Complete }

func (l *Lock) byName(name string) *Pin {
	if at := slices.IndexFunc(l.Pins, func(p Pin) bool { return p.Name == name }); at >= 0 {
		return &l.Pins[at]
	}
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

func (l *Lock) save(dir *safefile.Dir) error {
	if l.Empty() {
		return safefile.Remove(l.Path)
	}
	l.text = l.format()
	return l.file.save(dir)
}

// checkSavable refuses to write a lock that could not be read again.
func (l *Lock) checkSavable() error {
	if first, second := l.repeated(); first != nil {
		return skill.Errorf(skill.Conflict,
			"the skills %s and %s would both be pinned as %s; `skillgraph unpin %[1]s` drops the first", first.ID,
			second.ID, skill.Quote(first.Name))
	}
	return nil
}

// format sorts the pins. Each has lines that never change, between its neighbours' that do, so that git merges
// updates to any two. The line "pins:" parts the first from "complete" in the same way.
func (l *Lock) format() string {
	slices.SortFunc(l.Pins, func(a, b Pin) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})
	var text strings.Builder
	text.WriteString(lockHeader)
	if l.Complete {
		text.WriteString(completeKey + ": true\n")
	}
	text.WriteString(pinsKey + ":\n")
	for _, p := range l.Pins {
		fmt.Fprintf(&text, "  - name: %s\n    id: %s\n    revision: %d\n    digest: %s\n", scalar(p.Name), scalar(p.ID),
			p.Revision, scalar(p.Digest))
	}
	return text.String()
}
