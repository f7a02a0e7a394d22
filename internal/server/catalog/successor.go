package catalog

import "github.com/skillgraph/skillgraph/internal/skill"

// offerFor returns what a match gives for a skill that fits the task: the skill, or if it is deprecated its successor.
// It is nil if neither may be offered. A pin from before the deprecation keeps a skill that has no successor here.
func (rk Ranking) offerFor(e *Entry) *Entry {
	const maxSuccessors = 5
	next := e
	for range maxSuccessors {
		if next == nil || next.Deprecation == nil {
			break
		}
		next = rk.successorOf(next)
	}
	switch {
	case next != nil && !next.unlisted:
		return rk.view.listed(next)
	case !e.unlisted:
		return rk.view.listed(e)
	}
	return nil
}

// successorOf returns the live skill that takes the place of a deprecated one, if the scope admits it.
func (rk Ranking) successorOf(e *Entry) *Entry {
	head := rk.view.Newest(e.ID)
	if head == nil || e.Deprecation.Successor == "" {
		return nil
	}
	named := skill.Reference{Kind: skill.KindSkill, Name: e.Deprecation.Successor, Required: true}
	next := rk.view.Graph().target(head, reference{named, named.Keys(), named.Collection()})
	if next == nil || !rk.view.admits(next) {
		return nil
	}
	return next
}
