package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A memory is what one conversation has been told. It never holds a prompt.
// It is only a cache: where it cannot be read or written, the agent is told a thing twice.
type memory struct {
	// Digest is the content digest of the list as the agent knows it; empty before it had the list.
	Digest string `json:"digest"`
	// Mark is the list's mark at that time.
	Mark string `json:"mark"`
	// Listed says that it had the list since it last started.
	Listed bool `json:"listed"`
	// ListedFromCache says that it had only the last known list. ToldOfOutage says that it was told why.
	ListedFromCache bool `json:"listedFromCache,omitempty"`
	ToldOfOutage    bool `json:"toldOfOutage,omitempty"`
	// Matched names the skills that it was offered with confidence, and Hinted the weaker ones.
	Matched []string `json:"matched"`
	Hinted  []string `json:"hinted,omitempty"`
	// Native names the matches that it was not offered, since the agent has them of its own.
	Native []string `json:"native,omitempty"`
	// Scope is the key of the one that the list was of. Told is a hash of the last problem that was told.
	Scope      string           `json:"scope,omitempty"`
	Told       string           `json:"told,omitempty"`
	Recalls    recallMemory     `json:"recalls,omitzero"`
	Compaction compactionMemory `json:"compaction,omitzero"`
	// Start is set until the first prompt.
	Start start `json:"start,omitzero"`

	dir, key string
	loaded   []byte
}

func (m *memory) path() string { return filepath.Join(m.dir, "conversation-"+m.key) }

func (m *memory) load() {
	m.loaded, _ = os.ReadFile(m.path())
	_ = json.Unmarshal(m.loaded, m)
}

// save does not flush, which would cost more than the rest of the hook.
func (m *memory) save() {
	data, _ := json.Marshal(m) // of plain values
	if !bytes.Equal(data, m.loaded) {
		_ = safefile.Write(m.path(), safefile.Cached, data)
	}
}

// enter forgets the list if it was of another scope, and reports whether the conversation had that one.
func (m *memory) enter(scope string) (moved bool) {
	if m.Scope == scope {
		return false
	}
	moved = m.Digest != "" || m.ListedFromCache
	m.ListedFromCache = false
	m.Scope, m.Digest, m.Mark, m.Listed = scope, "", "", false
	m.Matched, m.Hinted = nil, nil
	return moved
}

// tellOnce returns a problem after an opening, unless it is empty or was told last.
func (m *memory) tellOnce(opening, problem string) string {
	told := m.Told
	m.Told = skill.HashOf(problem).String()
	if problem == "" || m.Told == told {
		return ""
	}
	text := opening + skill.Visible(problem)
	return strings.ToValidUTF8(text[:min(len(text), problemLength)], "") + "\n"
}

// restart forgets what a conversation loses by starting in this way.
func (m *memory) restart(source string) {
	m.Listed, m.Told, m.Recalls.Version = false, "", ""
	m.ListedFromCache, m.ToldOfOutage = false, false
	m.Compaction.Bookmark, m.Compaction.Unchecked = nil, false
	switch source {
	case "clear":
		m.Digest, m.Matched, m.Hinted, m.Recalls = "", nil, nil, recallMemory{}
	case "compact":
		m.Matched, m.Hinted = nil, nil
	}
	if m.key[0] == '0' { // one start in sixteen
		m.dropIdle()
	}
}

// conversationKept is how long an idle conversation is remembered.
const conversationKept = 14 * 24 * time.Hour

func (m *memory) dropIdle() {
	entries, _ := os.ReadDir(m.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > conversationKept {
			_ = os.Remove(filepath.Join(m.dir, entry.Name()))
		}
	}
}
