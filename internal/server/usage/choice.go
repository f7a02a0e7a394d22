package usage

import (
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// choiceOf returns what the scope in use pins and names. The pins are as they were sent,
// since a view leaves out the very ones that a project has yet to move from.
func (c Counter) choiceOf(project skill.ProjectID) skill.ProjectChoice {
	choice := skill.ProjectChoice{Project: project}
	scope := c.session.Scope()
	if scope == nil {
		return choice
	}
	choice.Pins = make([]skill.Pin, 0, len(scope.Pins))
	for _, pin := range scope.Pins {
		if (skill.Ref{Name: pin.Skill}).IsID() {
			choice.Pins = append(choice.Pins, skill.Pin{Skill: pin.Skill, Revision: pin.Revision})
		}
	}
	for _, id := range c.session.View().Named() {
		choice.Named = append(choice.Named, unhidden(c.session.View(), id))
	}
	return choice
}

// unhidden returns the id of the shared skill that a private one hides, and any other id as it is.
// A private skill takes a name for one person, and not for their project.
func unhidden(view *catalog.View, id string) string {
	if private := view.Newest(id); private != nil && private.Owner != "" {
		for _, location := range append(view.Locations(), skill.Location{}) {
			if e := view.Holding(location, private.Slug()); e != nil && e.Owner == "" {
				return e.ID
			}
		}
	}
	return id
}
