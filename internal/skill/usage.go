package skill

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// UseKind is what was done with a skill.
type UseKind string

// A hook suggests a skill, an agent fetches it, and a person invokes it by its slash command.
const (
	Suggested UseKind = "SUGGESTED"
	Fetched   UseKind = "FETCHED"
	Invoked   UseKind = "INVOKED"
)

// Limits on usage.
const (
	// UsageDays is how long counts are kept.
	UsageDays      = 400
	MaxUseEvents   = 200
	MaxLabelLength = 100
)

// Use says where a request comes from. A request that has one is counted.
type Use struct {
	Agent   string `json:"agent"`
	Project string `json:"project,omitempty"`
	// ProjectKey tells projects with one name apart. It may be empty.
	ProjectKey string `json:"projectKey,omitempty"`
	// Offered names the skills that the conversation has had suggested, and that are not counted again.
	Offered []string `json:"offered,omitempty"`
	// KeepTask says that the project agrees to its prompts being kept.
	KeepTask bool `json:"keepTask,omitempty"`
}

// Validate reports why a use cannot be counted.
func (u *Use) Validate() error {
	for _, label := range []string{u.Agent, u.Project} {
		if !isLine(label) || utf8.RuneCountInString(label) > MaxLabelLength {
			return Errorf(Invalid,
				"the name of an agent or a project is one line of at most %d characters, and %s is not", MaxLabelLength,
				Quote(label))
		}
	}
	const fewest, most = 16, 64
	key := u.ProjectKey
	if key != "" && (len(key) < fewest || len(key) > most || strings.Trim(key, "0123456789abcdef") != "") {
		return Errorf(Invalid, "a project's key is %d to %d lower-case hex digits, and %s is not", fewest, most,
			Quote(key))
	}
	return nil
}

// ProjectID is the zero value outside a project.
func (u *Use) ProjectID() ProjectID {
	if u.Project == "" {
		return ProjectID{}
	}
	return ProjectID{Name: u.Project, Key: u.ProjectKey}
}

// UseEvent is one use, as a client reports it.
type UseEvent struct {
	Kind UseKind `json:"kind"`
	// Skill is an id or a name. Without a revision, it is the one in the scope.
	Skill    string `json:"skill"`
	Revision int    `json:"revision,omitempty"`
}

// Day is a date in UTC, as the days since 1970.
type Day int

const secondsPerDay = 24 * 60 * 60

// DayOf returns the day of an instant.
func DayOf(t time.Time) Day { return Day(t.Unix() / secondsPerDay) }

func (d Day) String() string { return time.Unix(int64(d)*secondsPerDay, 0).UTC().Format(time.DateOnly) }

// Counts is how often each kind of use happened.
type Counts struct{ Suggested, Fetched, Invoked int64 }

// CountOf is one use.
func CountOf(kind UseKind) Counts {
	return map[UseKind]Counts{Suggested: {Suggested: 1}, Fetched: {Fetched: 1}, Invoked: {Invoked: 1}}[kind]
}

// Plus adds two counts.
func (c Counts) Plus(o Counts) Counts {
	return Counts{c.Suggested + o.Suggested, c.Fetched + o.Fetched, c.Invoked + o.Invoked}
}

// Taken is how often the skill's content reached an agent.
func (c Counts) Taken() int64 { return c.Fetched + c.Invoked }

// TallyKey is what uses are counted by. It does not say who.
type TallyKey struct {
	Day      Day
	Skill    string
	Revision int
	Project  ProjectID
	Agent    string
}

// Tally is the counts of one day, skill, revision, project or agent.
type Tally struct {
	Key string
	Counts
}

// Visit says that somebody took a skill. Person is a hash, which differs for each skill.
type Visit struct{ Skill, Person string }

// JoinIDs writes the ids of some collections as one text.
func JoinIDs(ids []CollectionID) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = string(id)
	}
	return strings.Join(texts, " ")
}

// SplitIDs reads what JoinIDs wrote.
func SplitIDs(text string) (ids []CollectionID) {
	for id := range strings.FieldsSeq(text) {
		ids = append(ids, CollectionID(id))
	}
	return ids
}

// KeptTask is a prompt that a project agreed to keep, or a fetch that may have followed one.
type KeptTask struct {
	At time.Time
	// Chain is the same for one person in one project.
	Chain string
	// Text is empty for a fetch, and Skill for a prompt.
	Text, Skill string
	// Matched says that a skill fitted the prompt with confidence.
	Matched bool
	// Collections are those of its scope. Only someone who sees them all may read it.
	Collections []CollectionID
}

// UsageBatch is what a server has counted since it last wrote.
type UsageBatch struct {
	Tallies map[TallyKey]Counts
	Visits  map[Visit]Day
	// Choices is by ProjectID.String.
	Choices map[string]ProjectChoice
	Scopes  map[ProjectScope]Day
	Tasks   []KeptTask
}

// Popularity says how often each skill was taken lately. It is never changed, only replaced.
type Popularity struct{ Taken map[string]int64 }

// DescribeHours words how long something is kept, in days if those are whole.
func DescribeHours(hours int) string {
	n, unit := hours, "hour"
	if hours%24 == 0 {
		n, unit = hours/24, "day"
	}
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", n, unit)
}
