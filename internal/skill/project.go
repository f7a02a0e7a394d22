package skill

import (
	"cmp"
	"fmt"
	"strings"
)

// ProjectID is how a project says which it is.
type ProjectID struct {
	Name string
	// Key is the same in all clones of the project, whatever their names. A client need not send one.
	Key string
}

// String is the same for two that are one project.
func (p ProjectID) String() string { return cmp.Or(p.Key, p.Name) }

// Distinct is the name with enough of the key for a reader to tell it from others of that name.
func (p ProjectID) Distinct() string {
	const digits = 6
	if len(p.Key) < digits {
		return p.Name
	}
	return p.Name + "#" + p.Key[:digits]
}

// ProjectChoice is what a project pinned and named when it was last heard from.
type ProjectChoice struct {
	Project ProjectID
	Day     Day
	Pins    []Pin
	// Named has the ids of the skills that its manifest lists.
	Named []string
}

// ProjectScope is the collections that a project used in one request.
type ProjectScope struct {
	Project ProjectID
	// Collections holds their ids, as JoinIDs writes them.
	Collections string
}

// DatedScope has the last day on which a scope was used.
type DatedScope struct {
	ProjectScope
	Day Day
}

// Taking is how often a project fetched or invoked one revision, and the last day on which it did.
type Taking struct {
	Project         ProjectID
	Skill           string
	Revision, Count int
	Day             Day
}

// DescribeReliance says what a skill is to a project: "named, pinned at revision 2, used 3 times".
func DescribeReliance(named bool, pinned, taken int) string {
	var ways []string
	if named {
		ways = append(ways, "named")
	}
	if pinned > 0 {
		ways = append(ways, fmt.Sprint("pinned at revision ", pinned))
	}
	if taken == 1 {
		ways = append(ways, "used once")
	} else if taken > 1 {
		ways = append(ways, fmt.Sprintf("used %d times", taken))
	}
	return strings.Join(ways, ", ")
}
