package skill

import "time"

// Revision is a skill as one change left it. It fixes all the words that a fetch delivers.
type Revision struct {
	Content
	ContentID ContentID
	// Rules holds the texts, at that time, of the rules that the body names, sorted by id.
	Rules []Rule

	Number    int
	Action    Action
	Origin    Origin
	Author    string
	CreatedAt time.Time
	// PurgedBy is who erased the revision's words; empty if nobody did. A purged revision has only the skill's name.
	PurgedBy string
}

// Purged reports whether the revision's words were erased.
func (r *Revision) Purged() bool { return r.PurgedBy != "" }
