package delivery

import (
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// StandingNotice tells a reader, in one line, that a skill is no longer simply live. It is empty if it is.
// d is the deprecation of its newest revision, or nil.
func StandingNotice(standing skill.Standing, d *skill.Deprecation) string {
	const tell = " Tell the user before you rely on it."
	switch standing {
	case skill.StandingArchived:
		return "This skill is archived in the registry, and is no longer maintained." + successorOf(d) + tell
	case skill.StandingDeleted:
		return "This skill was deleted from the registry, and is no longer maintained." + tell
	case skill.StandingRecalled:
		return "A later revision of this skill was recalled. This one was not." + tell
	case skill.StandingDeprecated:
		if d.Reason == "" {
			return "This skill is deprecated." + successorOf(d)
		}
		return fmt.Sprintf("This skill is deprecated: %s.%s", strings.TrimSuffix(d.Reason, "."), successorOf(d))
	}
	return ""
}

func successorOf(d *skill.Deprecation) string {
	if d == nil || skill.Slug(d.Successor) == "" {
		return ""
	}
	return fmt.Sprintf(" Use the skill %s instead.", skill.ParseRef(d.Successor).Canonical())
}

// RenameNotice tells a reader who asked for a former name which the skill has now.
func RenameNotice(asked, now string) string {
	return fmt.Sprintf("The skill %s is now %s. Use that name from here on.",
		skill.ParseRef(asked).Canonical(), skill.ParseRef(now).Canonical())
}
