package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/lazy"
)

// A merge is two locks that are to become one.
type merge struct {
	ours, theirs *Lock
	// base is nil if it is not known.
	base *ancestor
}

// An ancestor is what a join needs of the lock that both sides started from.
type ancestor struct {
	// revisions has each pin's, by its skill's id. One that cannot be told is 0.
	revisions map[string]int
	complete  bool
}

var (
	pinnedRevision = lazy.Regexp(`(?m)(?:^|[-{,]) *id: *"?([^\s",}]+)"?(?:,?\s*revision: *(\d+))?`)
	completeLine   = lazy.Regexp(`(?m)^` + completeKey + `: *true`)
)

// scanAncestor does not parse the text, since the base of a zdiff3 conflict, or of two merges, need not be YAML.
func scanAncestor(text string) *ancestor {
	base := &ancestor{revisions: map[string]int{}, complete: completeLine().MatchString(text)}
	for _, found := range pinnedRevision().FindAllStringSubmatch(text, -1) {
		revision, _ := strconv.Atoi(found[2])
		base.revisions[found[1]] = max(base.revisions[found[1]], revision)
	}
	return base
}

// join makes one lock of the two sides of a conflict, and says what it took from which.
func (l *Lock) join(ctx context.Context) ([]Change, error) {
	m, err := l.readMerge(ctx)
	if err != nil {
		return nil, err
	}
	l.Complete = m.ours.Complete || m.theirs.Complete
	if m.base != nil && m.base.complete {
		l.Complete = m.ours.Complete && m.theirs.Complete
	}
	summary := Change{"joined", LockName, "both sides of the conflict; `git add` it"}
	if m.base == nil {
		summary.Detail += ". Git no longer has their base, so a pin that only one side has is kept"
	}
	changes := []Change{summary}
	ours, theirs := highestByID(m.ours.Pins), highestByID(m.theirs.Pins)
	ids := slices.Concat(slices.Collect(maps.Keys(ours)), slices.Collect(maps.Keys(theirs)))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		pin, change := m.choose(ours[id], theirs[id])
		if pin != nil {
			l.Pins = append(l.Pins, *pin)
		}
		if change != nil {
			changes = append(changes, *change)
		}
	}
	return append(changes, l.dropNamesakes(m)...), nil
}

// readMerge prefers git's index to the markers. Git merges by lines, so outside the markers it may have given
// a pin of one side the digest of another's.
func (l *Lock) readMerge(ctx context.Context) (m merge, _ error) {
	marked, err := l.splitConflicts()
	if err != nil {
		return m, err
	}
	m, err = l.parseSides(marked)
	staged := source.UnmergedVersions(ctx, l.Path)
	if staged == nil {
		return m, err
	}
	exact, unreadable := l.parseSides(versions{staged.Base, staged.Ours, staged.Theirs, true})
	if unreadable != nil {
		return m, err
	}
	if err == nil { // pins that were typed in since the merge stay
		for _, pin := range slices.Concat(m.ours.Pins, m.theirs.Pins) {
			if !strings.Contains(staged.Ours, pin.ID) && !strings.Contains(staged.Theirs, pin.ID) {
				exact.ours.Pins = append(exact.ours.Pins, pin)
			}
		}
	}
	return exact, nil
}

func (l *Lock) parseSides(v versions) (m merge, _ error) {
	m.ours = &Lock{file: file{Path: l.Path, text: v.ours}}
	m.theirs = &Lock{file: file{Path: l.Path, text: v.theirs}}
	if v.hasBase {
		m.base = scanAncestor(v.base)
	}
	if err := m.ours.parse(); err != nil {
		return m, err
	}
	return m, m.theirs.parse()
}

// highestByID allows for a skill that a side has twice, as when the other side renamed it.
func highestByID(pins []Pin) map[string]*Pin {
	byID := map[string]*Pin{}
	for i, pin := range pins {
		if byID[pin.ID] == nil || comparePins(pin, *byID[pin.ID]) > 0 {
			byID[pin.ID] = &pins[i]
		}
	}
	return byID
}

// comparePins orders the pins of one skill, so that a merge and a rebase end alike.
func comparePins(a, b Pin) int {
	return cmp.Or(a.Revision-b.Revision, strings.Compare(a.Name, b.Name), strings.Compare(a.Digest, b.Digest))
}

// before returns the revision that a skill was pinned at before the sides parted.
func (m merge) before(id string) (revision int, pinned bool) {
	if m.base != nil {
		revision, pinned = m.base.revisions[id]
	}
	return revision, pinned
}

// choose returns a skill's pin in the joined lock, or nil, and what to say if the sides disagreed.
// One of its arguments may be nil.
func (m merge) choose(ours, theirs *Pin) (*Pin, *Change) {
	either := cmp.Or(ours, theirs)
	before, wasPinned := m.before(either.ID)
	if ours == nil || theirs == nil {
		if wasPinned {
			return nil, &Change{"unpinned", either.Name, "one side removed it"}
		}
		return either, nil
	}
	low, high := ours, theirs
	if comparePins(*low, *high) > 0 {
		low, high = high, low
	}
	switch {
	case low.Revision == high.Revision:
		return high, nil
	case high.Revision == before:
		return low, &Change{
			"chose", low.Name, fmt.Sprintf("revision %d, since one side went back from %d", low.Revision, before),
		}
	}
	return high, &Change{
		"chose", high.Name, fmt.Sprintf("revision %d, the higher; the other side has %d", high.Revision, low.Revision),
	}
}

// dropNamesakes leaves one pin of each name, where the sides pinned different skills under it.
// One that is new since the base wins, and then ours.
func (l *Lock) dropNamesakes(m merge) (changes []Change) {
	rank := func(pin Pin) (rank int) {
		if _, old := m.before(pin.ID); !old {
			rank += 2
		}
		if m.ours.ByID(pin.ID) != nil {
			rank++
		}
		return rank
	}
	winners := map[string]Pin{}
	for _, pin := range l.Pins {
		if other, taken := winners[pin.Name]; !taken || rank(pin) > rank(other) {
			winners[pin.Name] = pin
		}
	}
	for _, lost := range l.Drop(func(pin *Pin) bool { return winners[pin.Name].ID != pin.ID }) {
		changes = append(changes, Change{"chose", lost.Name, fmt.Sprintf(
			"the skill %s; the other side has %s under that name", winners[lost.Name].ID, lost.ID)})
	}
	return changes
}
