package skill

import "time"

// ReceiptKey is what deliveries are recorded by. One without a skill stands for those that could not be recorded.
type ReceiptKey struct {
	Skill    string
	Revision int
	// User is empty for an anonymous caller, and TokenID for the local user too.
	User, TokenID string
	// Hour counts those since 1970.
	Hour int64
}

// Receipt says that someone was delivered a revision, once or more, within one hour of the clock.
type Receipt struct {
	ReceiptKey
	FirstAt, LastAt time.Time
}
