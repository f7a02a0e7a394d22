package registry

import (
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// An importStep is what an import is to do with one skill.
type importStep struct {
	// same says that the skill has the content already, and needs no revision.
	same bool
	// from is the source to record; nil to leave the skill's as it is.
	from *skill.Sourced
	// conflict says why the skill should not be replaced unasked, and remedy what to do about it.
	conflict string
	remedy   skill.RemedyKind
}

// planImport compares a candidate with the skill that it would replace, which has no id if it is new. It is pure.
// offering says that the caller does not speak for the candidate's source.
func planImport(current *skill.Skill, c candidate, options ImportOptions, offering bool) importStep {
	hasBetterSource := c.From != nil && c.From.Unpublished() && current.Source != nil && !current.Source.Unpublished()
	if offering || hasBetterSource {
		c.From = nil
	}
	revives := current.Pruned() || current.Archived() && (options.Force || options.Propose)
	step := importStep{same: current.ContentID == c.id && !revives, from: c.From}
	if !step.same && !offering {
		step.conflict = importConflict(current, c)
		step.remedy = skill.RemedyForce
		if isForeign(current, c.From) {
			step.remedy = skill.RemedyOwnCollection
		}
	}
	return step
}

// isForeign reports whether a skill came from another repository than an import does. One without a source is anyone's.
func isForeign(sk *skill.Skill, from *skill.Sourced) bool {
	return sk.Source != nil && from != nil && sk.Source.Unpublished() == from.Unpublished() &&
		!skill.SameRepository(sk.Source.URL, from.URL)
}

// importConflict says why an import should not replace a skill.
// The reason is empty if the skill is new, or holds what an import from that source brought last.
func importConflict(current *skill.Skill, c candidate) string {
	switch from := c.From; {
	case current.ID == "":
		return ""
	case current.Slug() == c.Slug() && signsOf(current.Name) != signsOf(c.Name):
		return fmt.Sprintf("%q and %q have the same slug, %q, so one should be renamed", c.Name,
			current.QualifiedName(), c.Slug())
	case isForeign(current, from):
		return fmt.Sprintf("%q came from %s, and this one is from %s", current.QualifiedName(), current.Source.URL,
			from.URL)
	case current.State.Recalled(): // whoever wrote that content, it is not worth keeping
		return ""
	case current.Archived() && !current.Pruned():
		return fmt.Sprintf("%q was archived in the registry by %s", current.Name, current.Author)
	case current.Imported == current.ContentID:
		return ""
	case current.Origin == skill.BuiltIn:
		return fmt.Sprintf("%q is a built-in skill and this one differs", current.Name)
	}
	return fmt.Sprintf("%q was edited in the registry or promoted (revision %d, by %s) and this one differs",
		current.Name, current.Number, current.Author)
}

// signsOf counts what tells C, C++ and C# apart, which a slug does not.
func signsOf(name string) [2]int { return [2]int{strings.Count(name, "+"), strings.Count(name, "#")} }
