package skill

import "slices"

// State says where a skill stands. This file decides all that follows from one, and the database stores it as text.
type State string

// The states. The zero value is that of a new skill.
const (
	StateLive State = ""
	// StateArchived is a person's decision, which an import does not undo.
	StateArchived State = "ARCHIVED"
	// StatePruned is that of a skill that left its source. An import from there brings it back.
	StatePruned  State = "PRUNED"
	StateDeleted State = "DELETED"
	// StateRecalled is that of a skill that was live until its newest content was recalled. New content revives it.
	StateRecalled State = "RECALLED"
)

// DeletedStates are those in which only a skill's history can be read. A snapshot does not hold it.
var DeletedStates = []State{StateDeleted}

// Live reports whether the skill is listed and matched, and holds its name and its slash command.
func (s State) Live() bool { return s == StateLive }

// Deleted reports whether only the skill's history can be read.
func (s State) Deleted() bool { return slices.Contains(DeletedStates, s) }

// Archived reports whether the skill is out of lists and matches, but can still be found and edited.
func (s State) Archived() bool { return !s.Live() && !s.Deleted() }

// Pruned reports whether the skill was archived only because it left its source.
func (s State) Pruned() bool { return s == StatePruned }

// Recalled reports whether only a recall keeps the skill from being live.
func (s State) Recalled() bool { return s == StateRecalled }

// Following returns the state in which an action leaves a skill.
func (s State) Following(action Action) State {
	switch {
	case action == Deleted:
		return StateDeleted
	case action == Archived:
		return StateArchived
	case action == Pruned && s.Live():
		return StatePruned
	case action == TakenBack && s.Live():
		return StateRecalled
	case s.Recalled() && (action == Updated || action == Lifted):
		return StateLive
	case action == Moved && s.Deleted(), slices.Contains([]Action{Unarchived, Restored, Reset, Imported}, action):
		return StateLive
	}
	return s
}

// Allows reports whether an action can be done to a skill. To any other, a deleted skill does not exist.
func (s State) Allows(action Action) bool {
	return !s.Deleted() || slices.Contains([]Action{Restored, Reset, Moved, Lifted}, action)
}

// Standing is what a reader is told of a skill's state, whichever of its revisions they have.
type Standing string

// The standings.
const (
	StandingLive       Standing = "LIVE"
	StandingDeprecated Standing = "DEPRECATED"
	StandingArchived   Standing = "ARCHIVED"
	StandingDeleted    Standing = "DELETED"
	StandingRecalled   Standing = "RECALLED"
)

// Standing returns that of a skill in this state. deprecated says that its newest content is.
func (s State) Standing(deprecated bool) Standing {
	switch {
	case s.Recalled():
		return StandingRecalled
	case s.Deleted():
		return StandingDeleted
	case s.Archived():
		return StandingArchived
	case deprecated:
		return StandingDeprecated
	}
	return StandingLive
}
