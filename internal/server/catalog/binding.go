package catalog

import (
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// binds reports whether a requirement may lead to the skill that has its name now.
//
// A requirement is bound when its skill is approved or pinned. Otherwise any editor could bring a skill into a
// reviewed or pinned project, by giving it the name of a package that one there lists as a dependency.
func (gr Graph) binds(from, target *Entry) bool {
	v := gr.view
	if target.Owner != "" || !target.NamedAt.After(from.CreatedAt) || skill.IsProposalID(from.ID) {
		return true
	}
	if v.pinned[from.ID] != nil && !v.has(target) {
		return false
	}
	home, other := v.Collections().At(from.Location), v.Collections().At(target.Location)
	if from.Owner != "" || !home.Review || other == home {
		return true
	}
	approvedAt := later(from.CreatedAt, home.ReviewedAt)
	return !target.NamedAt.After(approvedAt) || other.Review && !other.ReviewedAt.After(approvedAt)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
