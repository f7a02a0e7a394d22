package skillmd

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// IndexName is the file at the top of an export of all collections.
const IndexName = "skillgraph-export.json"

// An Index lists the folders of such an export.
type Index struct {
	Collections []Exported `json:"collections"`
}

// Exported is a collection, the commons or the private layer. Its folder has its name.
type Exported struct {
	Name        string           `json:"name"`
	Description string           `json:"description,omitempty"`
	Visibility  skill.Visibility `json:"visibility,omitempty"`
}

// mixesCollections refuses to search such an export as one tree, which would publish its private skills.
const mixesCollections = "it is an export of several collections, which are not to be mixed; " +
	"import this folder alone, from disk and without --collection or --private, or name one of the folders in it"

// ReadIndex returns that of a folder; nil if there is none.
func ReadIndex(dir string) (*Index, error) {
	file := filepath.Join(dir, IndexName)
	if _, err := os.Lstat(file); err != nil {
		return nil, nil //nolint:nilerr // dir may also be a file or a URL, and the import reports any other trouble
	}
	data, err := os.ReadFile(file)
	index := &Index{}
	if err == nil {
		err = json.Unmarshal(data, index)
	}
	if err != nil {
		return nil, unreadable(file, err)
	}
	for _, c := range index.Collections {
		if c.Name == "" || c.Name != skill.Slug(c.Name) {
			return nil, refusal(skill.Invalid, file, 0, skill.Quote(c.Name)+" is not the name of a collection")
		}
	}
	return index, nil
}

// HasContent reports whether the folder of a collection is there, and is not empty.
func (c Exported) HasContent(dir string) bool {
	entries, err := os.ReadDir(filepath.Join(dir, c.Name))
	return len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}
