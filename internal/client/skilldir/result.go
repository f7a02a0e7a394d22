package skilldir

import "fmt"

// Outcome is what was done with one folder or file.
type Outcome string

// The outcomes. Kept means left as it is, because replacing it would lose someone's work.
const (
	Created   Outcome = "created"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	Removed   Outcome = "removed"
	Kept      Outcome = "kept"
	Skipped   Outcome = "skipped"
)

// The outcomes of a check, beside Unchanged.
const (
	Missing  Outcome = "missing"
	Outdated Outcome = "outdated"
	Edited   Outcome = "edited"
	Extra    Outcome = "extra"
	Recalled Outcome = "recalled"
)

// Result is the fate of one path.
type Result struct {
	Path    string  `json:"path"`
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message,omitempty"`
}

// NewResult returns one whose message is formatted.
func NewResult(path string, outcome Outcome, format string, args ...any) Result {
	return Result{Path: path, Outcome: outcome, Message: fmt.Sprintf(format, args...)}
}
