package hook

import "github.com/skillgraph/skillgraph/internal/client/harness"

// compactionMemory is for a harness that announces compactions which may not happen.
type compactionMemory struct {
	// Bookmark is where the transcript ended at the first such event since the last prompt.
	Bookmark *harness.Bookmark `json:"bookmark,omitempty"`
	// Unchecked says that one came without a transcript. Prompts counts the prompts that followed such an event.
	Unchecked bool `json:"unchecked,omitempty"`
	Prompts   int  `json:"prompts,omitempty"`
}

// noteCompaction has the next prompt bring the list again. The event itself cannot add text.
func (r *reply) noteCompaction(e *harness.Event) {
	switch m := &r.memory.Compaction; {
	case !r.Harness.MayNotCompact(e):
		r.memory.restart("compact")
	case m.Bookmark == nil:
		m.Bookmark = e.Bookmark()
		m.Unchecked = m.Bookmark == nil
	}
}

// wasCompacted settles the events since the last prompt. Without a transcript, it says yes every few prompts.
func (m *compactionMemory) wasCompacted() (compacted bool) {
	const promptsBetweenLists = 10
	if m.Bookmark != nil {
		compacted = m.Bookmark.CompactedSince()
	} else if m.Unchecked {
		compacted = m.Prompts%promptsBetweenLists == 0
		m.Prompts++
	}
	m.Bookmark, m.Unchecked = nil, false
	return compacted
}
