package catalog

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Shift is an example whose best match a proposal would change.
type Shift struct {
	Task string
	// Skill has the example. Winner would come first for it; nil if none would.
	Skill, Winner *Entry
}

// Shifts is what a proposal does to the examples.
type Shifts struct {
	// Broken are the skill's own that would no longer find it first.
	// Taken are those of others that would find it first if they had not been taught, as a task like them may.
	Broken, Taken []Shift
	// Partial says that there were too many to check them all.
	Partial bool
}

// trialBytes bounds the text that is read again to find shifts. Each ranking counts as rankingBytes.
const trialBytes, rankingBytes = 6 << 20, 1 << 10

// A trial ranks examples before and after a proposal.
type trial struct {
	current, proposed *Entry
	before, after     search.Index[*Entry]
	room              int
}

// Shifts tries the view's examples with proposed in the place of current, which is nil for a new skill.
func (rk Ranking) Shifts(current, proposed *Entry) (shifts Shifts) {
	t := trial{current: current, proposed: proposed, before: rk.view.index(), after: rk.view.index(), room: trialBytes}
	for _, replaced := range []*Entry{current, rk.view.withSlug(proposed.slug)} {
		if replaced != nil && replaced.indexName() != proposed.indexName() {
			t.after = t.after.Without([]string{replaced.indexName()})
		}
	}
	if proposed.matchable() {
		t.after = t.after.Replacing(additionOf(proposed, ""))
	}
	for _, task := range proposed.Examples {
		if current != nil && current.Has(task) && isSame(current, t.first(t.before, task)) {
			if winner := t.first(t.after, task); winner != proposed && t.room >= 0 {
				shifts.Broken = append(shifts.Broken, Shift{task, current, winner})
			}
		}
	}
	for e := range rk.view.all(false, "") {
		if e != current && e.Name != proposed.Name {
			shifts.Taken = append(shifts.Taken, t.takenFrom(e)...)
		}
	}
	shifts.Partial = t.room < 0
	return shifts
}

func (t *trial) takenFrom(e *Entry) (taken []Shift) {
	for _, task := range e.Examples {
		if t.room -= rankingBytes; t.room < 0 || !e.matchable() {
			break
		}
		near := t.after.Rank(search.Query{Task: task, Limit: 3})
		if !slices.ContainsFunc(near, func(m Match) bool { return m.Item == t.proposed }) ||
			t.winner(t.after, e, task) != t.proposed {
			continue
		}
		if was := t.winner(t.before, e, task); (t.current == nil || was == nil || was.ID != t.current.ID) &&
			t.room >= 0 {
			taken = append(taken, Shift{task, e, t.proposed})
		}
	}
	return taken
}

// winner is first for one of owner's examples, with that example left out.
func (t *trial) winner(index search.Index[*Entry], owner *Entry, task string) *Entry {
	if t.room -= owner.body.size; t.room < 0 {
		return nil
	}
	return t.first(untaught(index, owner, task), task)
}

// first returns the best match for a task; nil if there is none, or no room to look.
func (t *trial) first(index search.Index[*Entry], task string) *Entry {
	if t.room -= rankingBytes; t.room < 0 {
		return nil
	}
	if hits := index.Rank(search.Query{Task: task, Limit: 1}); len(hits) > 0 {
		return hits[0].Item
	}
	return nil
}

// untaught returns an index in which a skill lacks one example.
func untaught(index search.Index[*Entry], e *Entry, task string) search.Index[*Entry] {
	if !e.matchable() || !e.Has(task) {
		return index
	}
	return index.Replacing(additionOf(e, task))
}

func additionOf(e *Entry, leftOut string) search.Addition[*Entry] {
	document := e.Document()
	document.Examples = slices.DeleteFunc(slices.Clone(e.Examples), func(task string) bool {
		return strings.EqualFold(task, leftOut)
	})
	return search.Addition[*Entry]{Item: e, Name: e.indexName(), Terms: termsOf(&document)}
}

// Taught returns a copy of the entry that has other examples.
func (e *Entry) Taught(teaching skill.Teaching) *Entry {
	copied, taught := *e, *e.Skill
	taught.Teaching, copied.Skill = teaching, &taught
	return &copied
}

// NeedsExamples reports whether the skill can be matched, and no model has written examples for its content.
func (e *Entry) NeedsExamples() bool {
	return e.matchable() && !e.Superseded && !e.Generated.IsFrom(e.ContentID)
}
