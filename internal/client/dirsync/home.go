package dirsync

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
)

// Home is the folder in which sync keeps what belongs to the person and to no synced folder.
type Home string

// asideRoot holds what people had edited in the copies of recalled skills.
func (h Home) asideRoot() string { return filepath.Join(string(h), "set-aside") }

func (h Home) listPath() string { return filepath.Join(string(h), "synced-folders") }

// Folders returns those that were synced on this machine, so that a recall can reach them.
func (h Home) Folders() []string {
	data, _ := os.ReadFile(h.listPath()) // there is none before the first sync
	return splitLines(data)
}

func splitLines(data []byte) []string {
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// remember adds a folder to those, and forgets any that is gone. In a sandbox that may fail, and the sync need not.
func (h Home) remember(dir string) {
	dir, err := filepath.Abs(dir)
	if err != nil || slices.Contains(h.Folders(), dir) {
		return
	}
	_ = safefile.Update(h.listPath(), safefile.Private, func(data []byte) ([]byte, error) {
		kept := slices.DeleteFunc(splitLines(data), func(old string) bool {
			return old == dir || !skilldir.Exists(old)
		})
		return []byte(strings.Join(append(kept, dir), "\n") + "\n"), nil
	})
}
