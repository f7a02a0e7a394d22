package harness

import (
	"bytes"
	"io"
	"os"
)

// MayNotCompact reports whether the event leaves open that a compaction follows.
// Gemini CLI sends it before every request to its model, and only then looks whether the conversation is long enough.
func (h *Harness) MayNotCompact(e *Event) bool { return h == gemini && e.Trigger != "manual" }

// A Bookmark is the place that a conversation's transcript had reached.
type Bookmark struct {
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
}

// Bookmark returns the end of the event's transcript; nil if there is none to read.
func (e *Event) Bookmark() *Bookmark {
	info, err := os.Stat(e.Transcript)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return &Bookmark{Path: e.Transcript, Offset: info.Size()}
}

// CompactedSince reports whether Gemini CLI has written a summary to the transcript after the bookmark.
// It also does if it cannot tell, since a list that is given twice costs less than one that is lost.
func (b *Bookmark) CompactedSince() bool {
	const maxBytes = 16 << 20
	file, err := os.Open(b.Path)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || info.Size() < b.Offset || info.Size() > b.Offset+maxBytes {
		return true
	}
	added, err := io.ReadAll(io.NewSectionReader(file, b.Offset, maxBytes))
	// The summary's tag is the model's to write. The answer to it is Gemini CLI's own.
	return err != nil || bytes.Contains(added, []byte("<state_snapshot>")) ||
		bytes.Contains(added, []byte("Got it. Thanks for the additional context!"))
}
