package skill

import "time"

// MaxReportLength bounds a report's text, in characters.
const MaxReportLength = 500

// Report is someone's word that a revision of a skill did not work. It is for the skill's maintainers alone.
type Report struct {
	ID      string
	SkillID string
	// Name and Location are the skill's, as they are now.
	Name string
	Location
	Revision int
	// Text is one line, with credentials masked.
	Text      string
	Author    string
	CreatedAt time.Time
}

// SkillName finds the report's skill from anywhere.
func (r *Report) SkillName() string { return r.Qualify(r.Name) }

// IsReportID reports whether a reference is to a report. No skill's id or slug has this form.
func IsReportID(ref string) bool { return isID("rp_", ref) }

// ReportEvent is the making of a report.
type ReportEvent struct {
	// Mark is its entry in the change log.
	Mark
	// Report is nil if it has been closed or purged since.
	Report *Report
}
