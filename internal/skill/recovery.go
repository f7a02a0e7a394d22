package skill

// Recovery is what putting a backup in a database's place did.
type Recovery struct {
	Rows int `json:"rows"`
	// Kept is the file that holds what was replaced; empty if there was nothing.
	Kept string `json:"kept"`
	// Revoked counts the backup's tokens that were revoked again, as they had been since.
	Revoked int `json:"revoked"`
	// Restrictions describes each other setting that was stricter than the backup's, and so was kept.
	Restrictions []string `json:"restrictions"`
	Warnings     []string `json:"warnings"`
}
