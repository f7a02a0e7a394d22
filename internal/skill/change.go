package skill

import "time"

// Kind is the sort of thing that a change touched.
type Kind string

// The kinds in the change log.
const (
	KindSkill  Kind = "SKILL"
	KindTool   Kind = "TOOL"
	KindRule   Kind = "RULE"
	KindSchema Kind = "SCHEMA"
	KindToken  Kind = "TOKEN"
)

// Action is what a change did.
type Action string

// The actions in the change log and in a skill's history.
const (
	Created    Action = "CREATED"
	Updated    Action = "UPDATED"
	Imported   Action = "IMPORTED"
	Archived   Action = "ARCHIVED"
	Unarchived Action = "UNARCHIVED"
	Deleted    Action = "DELETED"
	Restored   Action = "RESTORED"
	Reset      Action = "RESET"
	Promoted   Action = "PROMOTED"
	Seeded     Action = "SEEDED"
	Revoked    Action = "REVOKED"
)

// Change is one entry of the change log.
type Change struct {
	Position int64
	Kind     Kind
	Action   Action
	// Key identifies the thing: a skill's or token's id, otherwise its name.
	Key   string
	Name  string
	Actor string
	At    time.Time
}

// Revision is a skill as one change left it.
type Revision struct {
	Content
	Number    int
	Action    Action
	Author    string
	CreatedAt time.Time
}

// References is everything that a skill can refer to by name.
type References struct {
	Tools   []Tool
	Rules   []Rule
	Schemas []EntitySchema
}

// Delta brings a snapshot up to Position in the change log.
type Delta struct {
	Position int64
	// Whole says that the delta describes everything, and what came before is to be forgotten.
	Whole bool
	// Skills holds the present state of each skill that changed, deleted ones included.
	Skills []Skill
	// References and Tokens are complete when any of them changed, and otherwise nil.
	References *References
	Tokens     []Token
}

// Seeds is a set of built-ins. Generation rises whenever any of them changes.
type Seeds struct {
	References
	Generation int
	Skills     []Content
}
