package skill

import "strings"

// MaxCommitMessageBytes bounds the message of a Commit.
const MaxCommitMessageBytes = 4 << 10

// Commit is the last one that changed a skill in git, as the importer reports it. The registry cannot check it.
type Commit struct {
	ID      string `json:"id"`
	Author  string `json:"author"`
	Message string `json:"message"`
}

// Validate reports why the commit cannot be stored.
func (c *Commit) Validate() error {
	switch {
	case len(c.Author) > MaxPathBytes || len(c.Message) > MaxCommitMessageBytes:
		return Errorf(TooLarge, "a commit's author takes at most %d bytes, and its message 4 KiB", MaxPathBytes)
	case !isLine(c.Author) || !IsText(c.Message):
		return Errorf(Invalid, "a commit's author must be one line of text, and its message text")
	}
	return validateCommitID(c.ID)
}

// Bytes is the size of its texts. A nil commit has none.
func (c *Commit) Bytes() int64 {
	if c == nil {
		return 0
	}
	return int64(len(c.ID) + len(c.Author) + len(c.Message))
}

// IsCommitID reports whether a text is the whole id of a commit, by SHA-1 or SHA-256.
func IsCommitID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

func validateCommitID(id string) error {
	if !IsCommitID(id) {
		return Errorf(Invalid, "%s is not the whole id of a commit", Quote(id))
	}
	return nil
}
