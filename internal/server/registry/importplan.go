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
	// edited says that the conflict is an edit that was made in the registry.
	edited bool
}

// planImport compares a candidate with the skill that it would replace, which has no id if it is new. It is pure.
// offering says that the caller does not speak for the candidate's source.
func planImport(current *skill.Skill, c candidate, options ImportOptions, offering bool) importStep {
	hasBetterSource := c.From != nil && c.From.Unpublished() && current.Source != nil && !current.Source.Unpublished()
	if offering || hasBetterSource {
		c.From = nil
	}
	step := importStep{same: holds(current, c, options), from: c.From}
	if !step.same && !offering {
		step.conflict, step.edited = importConflict(current, c)
		step.remedy = skill.RemedyForce
		if isForeign(current, c.From) {
			step.remedy = skill.RemedyOwnCollection
		}
	}
	return step
}

// holds reports whether importing a candidate would leave a skill as it is.
func holds(current *skill.Skill, c candidate, options ImportOptions) bool {
	revives := current.Pruned() || current.Archived() && (options.Force || options.Propose)
	return current.ContentID == c.id && !revives
}

// isPatched reports whether an imported skill was edited in the registry since.
func isPatched(sk *skill.Skill) bool { return sk.Imported != "" && sk.Imported != sk.ContentID }

// isForeign reports whether a skill came from another repository than an import does. One without a source is anyone's.
func isForeign(sk *skill.Skill, from *skill.Sourced) bool {
	return sk.Source != nil && from != nil && sk.Source.Unpublished() == from.Unpublished() &&
		!skill.SameRepository(sk.Source.URL, from.URL)
}

// importConflict says why an import should not replace a skill, and whether that is because someone edited it.
// The reason is empty if the skill is new, or holds what an import from that source brought last.
func importConflict(current *skill.Skill, c candidate) (reason string, edited bool) {
	switch from := c.From; {
	case current.ID == "":
		return "", false
	case current.Slug() == c.Slug() && signsOf(current.Name) != signsOf(c.Name):
		return fmt.Sprintf("%q and %q have the same slug, %q, so one should be renamed", c.Name,
			current.QualifiedName(), c.Slug()), false
	case isForeign(current, from):
		return fmt.Sprintf("%q came from %s, and this one is from %s", current.QualifiedName(), current.Source.URL,
			from.URL), false
	case current.Recalled(): // whoever wrote that content, it is not worth keeping
		return "", false
	case current.Archived() && !current.Pruned():
		return fmt.Sprintf("%q was archived in the registry by %s", current.Name, current.Author), false
	case current.Imported == current.ContentID:
		return "", false
	case current.Origin == skill.BuiltIn:
		return fmt.Sprintf("%q is a built-in skill and this one differs", current.Name), false
	}
	return fmt.Sprintf("%q was edited in the registry or promoted (revision %d, by %s) and this one differs",
		current.Name, current.Number, current.Author), true
}

// signsOf counts what tells C, C++ and C# apart, which a slug does not.
func signsOf(name string) [2]int { return [2]int{strings.Count(name, "+"), strings.Count(name, "#")} }
