package skill

import "fmt"

// Remedy is what a caller can do about an error or a remark. The registry's messages hold no command or flag,
// since they also reach GraphQL, MCP and the console. The command line words each remedy in its own terms.
type Remedy struct {
	Kind RemedyKind `json:"kind"`
	// Subject is the name or the id of what the remedy acts on, if it needs one.
	Subject string `json:"subject,omitempty"`
}

// RemedyKind says which.
type RemedyKind string

// The kinds of remedy.
const (
	RemedyLogIn             RemedyKind = "LOG_IN"
	RemedyForce             RemedyKind = "FORCE"
	RemedyOwnCollection     RemedyKind = "OWN_COLLECTION"
	RemedyPrefer            RemedyKind = "PREFER"
	RemedyProposeAgain      RemedyKind = "PROPOSE_AGAIN"
	RemedyPropose           RemedyKind = "PROPOSE"
	RemedyProposeDefinition RemedyKind = "PROPOSE_DEFINITION"
	RemedyPromote           RemedyKind = "PROMOTE"
	RemedyMove              RemedyKind = "MOVE"
	RemedyUnarchive         RemedyKind = "UNARCHIVE"
	RemedyLift              RemedyKind = "LIFT"
	RemedyFreeSpace         RemedyKind = "FREE_SPACE"
	RemedyRemoveExamples    RemedyKind = "REMOVE_EXAMPLES"
	RemedyNarrowToken       RemedyKind = "NARROW_TOKEN"
	RemedyEnableUser        RemedyKind = "ENABLE_USER"
	RemedyNameIssuer        RemedyKind = "NAME_ISSUER"
	RemedyShowProposal      RemedyKind = "SHOW_PROPOSAL"
	RemedyShowHistory       RemedyKind = "SHOW_HISTORY"
	RemedyShowExamples      RemedyKind = "SHOW_EXAMPLES"
	// The subject of RemedyList is what to list: collection, proposal, token, user or webhook.
	RemedyList RemedyKind = "LIST"
)

// Of returns the remedy for a subject.
func (k RemedyKind) Of(subject string) Remedy { return Remedy{Kind: k, Subject: subject} }

// Errorf is Remedy.Errorf for a remedy that needs no subject.
func (k RemedyKind) Errorf(code Code, format string, args ...any) error {
	return k.Of("").Errorf(code, format, args...)
}

// Errorf returns an Error that has the remedy.
func (r Remedy) Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Remedy: &r}
}
