package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// recordName is the file in which a folder says what Skillgraph wrote there.
// It lies inside the folder, so that one rename replaces both.
const recordName = ownPrefix + "record.json"

type record struct {
	// By is the command that wrote the folder. Each leaves the other's alone.
	By     string       `json:"by"`
	Name   string       `json:"name"`
	Digest string       `json:"digest"`
	Files  []skill.File `json:"files"`
}

// Outcome is what was done with one folder or file.
type Outcome string

// The outcomes. Kept means left as it is, because replacing it would lose someone's work.
const (
	Created   Outcome = "created"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	Removed   Outcome = "removed"
	Kept      Outcome = "kept"
	Skipped   Outcome = "skipped"
)

// Result is the fate of one path.
type Result struct {
	Path    string  `json:"path"`
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message,omitempty"`
}

// readRecord returns the record of a folder that a command wrote; nil for anything else, a link to such a folder included.
func readRecord(folder, by string) *record {
	var r record
	info, err := os.Lstat(folder)
	if err != nil || !info.IsDir() {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(folder, recordName))
	if err != nil || json.Unmarshal(data, &r) != nil || r.By != by {
		return nil
	}
	for _, f := range r.Files {
		if !filepath.IsLocal(f.Path) {
			return nil
		}
	}
	return &r
}

// manage writes the folder into dir under the record next. It never loses a file that it did not write, or that was edited.
func (f *folder) manage(dir string, next record) (Result, error) {
	target := filepath.Join(dir, f.name)
	result, keep := Result{Path: target, Outcome: Created}, inspection{}
	if exists(target) {
		last := readRecord(target, next.By)
		if last == nil {
			return Result{target, Kept, "it was not written by skillgraph " + next.By + "; move it away to get the registry's"}, nil
		}
		found, err := inspect(target, last.Files)
		switch obstacle := f.obstacle(found); {
		case err != nil:
			return result, err
		case last.Digest == next.Digest && found.missing == 0:
			return Result{Path: target, Outcome: Unchanged}, nil
		case obstacle != "":
			return Result{target, Kept, obstacle + "; delete it to get the registry's"}, nil
		}
		result.Outcome, keep = Updated, found
	}
	next.Files = f.Files
	data, err := json.Marshal(next)
	if err != nil {
		return result, err
	}
	f.Attach(recordName, data, false)
	return result, f.place(dir, keep)
}

// obstacle names a file of the user's that writing the folder would replace.
func (f *folder) obstacle(found inspection) string {
	if len(found.edited) > 0 {
		return found.edited[0] + " was edited here"
	}
	for _, theirs := range found.foreign {
		for _, ours := range f.Files {
			if a, b := strings.ToLower(theirs)+"/", strings.ToLower(ours.Path)+"/"; strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
				return fmt.Sprintf("%s was added here, and the skill now has %s", theirs, ours.Path)
			}
		}
	}
	return ""
}

// unmanage removes the files of a record, and the folders that this leaves empty.
// A folder with an edited file stays whole, and is the user's from then on.
func unmanage(target string, last *record) (Result, error) {
	found, err := inspect(target, last.Files)
	if err != nil {
		return Result{}, err
	}
	if len(found.edited) > 0 {
		return Result{target, Kept, found.edited[0] + " was edited here, so the folder is now yours"}, os.Remove(filepath.Join(target, recordName))
	}
	for _, file := range append(found.intact, recordName) {
		if err := os.Remove(filepath.Join(target, file)); err != nil {
			return Result{}, err
		}
		for name := path.Dir(file); name != "."; name = path.Dir(name) {
			_ = os.Remove(filepath.Join(target, name)) // if it is empty
		}
	}
	if len(found.foreign) > 0 {
		return Result{target, Removed, "files that were added here stay"}, nil
	}
	return Result{Path: target, Outcome: Removed}, os.RemoveAll(target)
}
