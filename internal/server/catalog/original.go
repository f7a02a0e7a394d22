package catalog

import (
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Original returns a skill at a revision that a content seems to be an edit of,
// rather than of the skill that it is named after.
// It is nil if there is none.
func (v *View) Original(c *skill.Content, revision int, named *Entry) *Entry {
	const maxCandidates = 5
	lines := skill.Lines(c.Description, c.Body)
	best := named.sharedBytes(lines)
	var original *Entry
	candidates := v.Ranking().Match(MatchOptions{
		Task: c.Description + "\n" + c.Body, First: maxCandidates, MinConfidence: new(0.0),
	})
	for e := range v.Skills() { // a user-only skill is never matched
		if e.UserOnly && e.Description == c.Description && len(candidates) < 2*maxCandidates {
			candidates = append(candidates, Match{Item: e})
		}
	}
	for _, m := range candidates {
		if shared := m.Item.sharedBytes(lines); m.Item.Number == revision && shared > best {
			original, best = m.Item, shared
		}
	}
	return original
}

// sharedBytes measures those of some lines that the skill has too.
func (e *Entry) sharedBytes(lines map[string]bool) int {
	return skill.SharedBytes(skill.Lines(e.Description, e.Instructions(skill.Agent)), lines)
}
