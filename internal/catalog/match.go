package catalog

import (
	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Match is a skill that fits a task.
type Match = search.Hit[*Entry]

// MatchOptions says which matches are wanted.
type MatchOptions struct {
	Task  string
	First int
	// MinConfidence is the floor; nil means the default one.
	MinConfidence *float64
}

// Validate reports why the options cannot be served.
func (o MatchOptions) Validate() error {
	if floor := o.MinConfidence; floor != nil && !(0 <= *floor && *floor <= 1) {
		return skill.Errorf(skill.Invalid, "the least confidence must lie between 0 and 1, not %v", *floor)
	}
	return CheckCount(o.First, skill.MaxMatches)
}

// Match ranks the view's skills for a task, best first. The options must be valid.
func (v *View) Match(options MatchOptions) []Match {
	query := search.Query{Task: options.Task, Limit: options.First, Floor: search.DefaultFloor}
	if options.MinConfidence != nil {
		query.Floor = *options.MinConfidence
	}
	return v.index().Rank(query)
}
