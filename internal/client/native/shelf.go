package native

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// maxDepth and maxFolders bound the search of a shelf whose skills may be nested.
const maxDepth, maxFolders = 4, 5000

// A shelf is a folder of skills, with the notes on them. They are only a cache.
type shelf struct {
	harness.Shelf
	notesPath string
	// folders holds the skills by their paths in the shelf.
	folders map[string]*folder
	changed bool
}

func openShelf(ctx context.Context, place harness.Shelf, notesDir string) *shelf {
	s := &shelf{Shelf: place, folders: map[string]*folder{}}
	documents := map[string]fs.FileInfo{}
	s.search(".", 0, documents, new(int))
	if len(documents) == 0 {
		return s
	}
	s.notesPath = filepath.Join(notesDir, "native-"+skill.HashOf(place.Dir, fmt.Sprint(place.Nested)).String())
	var notes map[string]*folder
	if data, err := os.ReadFile(s.notesPath); err != nil || json.Unmarshal(data, &notes) != nil {
		notes = nil
	}
	for name, info := range documents {
		f := notes[name]
		isNew := f == nil || f.DocumentStamp != stamp(info)
		if isNew && ctx.Err() != nil {
			continue
		} else if isNew {
			f = &folder{DocumentStamp: stamp(info)}
		}
		f.shelf, f.Folder = s, filepath.Join(s.Dir, name)
		if isNew {
			f.describe()
			s.changed = true
		}
		s.folders[name] = f
	}
	return s
}

// search adds the SKILL.md files at or under a path in the shelf. It follows links, as the agents do.
func (s *shelf) search(name string, depth int, documents map[string]fs.FileInfo, visited *int) {
	dir := filepath.Join(s.Dir, name)
	if depth > 0 || s.Plugin != "" { // only a plugin can name a skill's own folder
		if info, err := os.Stat(filepath.Join(dir, skill.DocumentName)); err == nil && info.Mode().IsRegular() {
			documents[name] = info
			return
		}
	}
	*visited++
	if depth > 0 && !s.Nested || depth == maxDepth || *visited > maxFolders {
		return
	}
	entries, _ := os.ReadDir(dir) // most shelves are not there
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") && !skillmd.IsLitter(entry.Name()) {
			s.search(filepath.Join(name, entry.Name()), depth+1, documents, visited)
		}
	}
}

// stamp changes when a file does.
func stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%x-%x-%x", info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
}

func (s *shelf) save() {
	if s.changed {
		data, _ := json.Marshal(s.folders) // of plain values
		_ = safefile.Write(s.notesPath, safefile.Cached, data)
		s.changed = false
	}
}
