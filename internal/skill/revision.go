package skill

import "time"

// Revision is a skill as one change left it. It fixes all the content that a fetch delivers.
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
	// Approver is who approved the author's proposal; empty if it was written directly.
	Approver string
	// Commit is the one in the skill's source that the content came from; empty if none.
	Commit string
	// PurgedBy is who erased the revision's content; empty if nobody did. A purged revision has only the skill's name.
	PurgedBy string
	// Recall is set, where a reader is to be shown the revision, if its content was recalled.
	Recall *Recall
}

// Purged reports whether the revision's content was erased.
func (r *Revision) Purged() bool { return r.PurgedBy != "" }

// WordsDigest covers all that the revision fixes: its content, with its files, and its rules' texts.
// Lock files hold it: never change it.
func (r *Revision) WordsDigest() string {
	covered := string(r.ContentID)
	for _, rule := range r.Rules {
		covered += "\n" + rule.Fingerprint()
	}
	return Digest([]byte(covered))
}

// Withhold leaves the revision only what names it.
func (r *Revision) Withhold() {
	r.Content = Content{Name: r.Name, UserFacing: r.UserFacing, UserOnly: r.UserOnly, Slash: r.Slash}
	r.Rules = nil
}

// Blank reports whether the revision has no content to show: it is that of no skill, or was purged, or is withheld.
func (r *Revision) Blank() bool { return r.Description == "" }
