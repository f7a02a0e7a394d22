package publish

import (
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// The guards keep the promises of review and of a managed collection, even if a caller has forgotten to ask.

// settingsAt returns the collection of a location. A private layer has the settings of none.
func (p Tx) settingsAt(l skill.Location) (_ *skill.Collection, err error) {
	if l.Owner != "" {
		return &skill.Collection{}, nil
	}
	if p.settings[l.Collection] == nil {
		p.settings[l.Collection], err = p.Collections.Get(l.Collection)
	}
	return p.settings[l.Collection], err
}

// IsReviewed reports whether the skills at a location are under review.
func (p Tx) IsReviewed(l skill.Location) (bool, error) {
	c, err := p.settingsAt(l)
	return err == nil && c.UnderReview(), err
}

// guardReview lets only an approval, or the collection's manager, change a reviewed skill.
func (p Tx) guardReview(locations ...skill.Location) error {
	if p.approved != nil {
		return nil
	}
	for _, l := range locations {
		c, err := p.settingsAt(l)
		if err != nil {
			return err
		}
		if c.UnderReview() && c.ManagedBy != p.Actor() {
			return access.ErrReviewed(l)
		}
	}
	return nil
}

// guardManaged lets only the manager change what git holds of a skill. That also stops the approval of a proposal
// from before the collection was managed.
func (p Tx) guardManaged(current, next *skill.Skill, action skill.Action) error {
	if action == skill.RuleChanged || action == skill.Lifted || replacesRecalled(current, action) {
		return nil
	}
	author := p.Actor()
	if p.approved != nil {
		author = p.approved.Author
	}
	for _, l := range []skill.Location{current.Location, next.Location} {
		c, err := p.settingsAt(l)
		if err != nil {
			return err
		}
		if c.ClosedTo(author) {
			return skill.ErrManaged(c.Name(), c.ManagedBy, current.Sourced().Where())
		}
	}
	return nil
}

func replacesRecalled(current *skill.Skill, action skill.Action) bool {
	return action == skill.Restored && current.Recalled()
}
