package mirror

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A record says what Skillgraph wrote in a folder. It lies inside the folder, so that one rename replaces both.
type record struct {
	// By is the command that wrote the folder. Each leaves the others' alone.
	By     string `json:"by"`
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// ID and Revision are for counting uses.
	ID       string `json:"id,omitempty"`
	Revision int    `json:"revision,omitempty"`
	// UserOnly says that the folder has each agent's setting for that.
	UserOnly bool `json:"userOnly,omitempty"`
	// Form is syncForm in a synced folder, unless an earlier release wrote it.
	Form int `json:"form,omitempty"`
	// Place is the path that stands for the folder in its SKILL.md; empty if that has none.
	Place  string        `json:"place,omitempty"`
	Layout *skill.Layout `json:"layout,omitempty"`
	Files  []skill.File  `json:"files"`
}

func (r *record) sameSource(other *record) bool {
	return r.Digest == other.Digest && r.Form == other.Form && r.Place == other.Place && r.UserOnly == other.UserOnly
}

// complete reports whether every file is there, and each script can be run. It does not read them.
func (r *record) complete(folder string) bool {
	return !slices.ContainsFunc(r.Files, func(f skill.File) bool {
		info, err := os.Lstat(filepath.Join(folder, f.Path))
		return err != nil || lostRunBit(info, f) || f.Executable && info.Size() != int64(f.Size)
	})
}

// mendScripts gives scripts their run bits and their line endings back.
func (r *record) mendScripts(folder string) (mended bool, err error) {
	for _, f := range r.Files {
		path := filepath.Join(folder, f.Path)
		info, missing := os.Lstat(path)
		if missing != nil || !info.Mode().IsRegular() || !f.Executable {
			continue
		}
		if data, found := original(path, f.Digest); found && info.Size() != int64(f.Size) {
			mended, err = true, errors.Join(err, os.WriteFile(path, data, info.Mode()))
		}
		if readable := info.Mode() & 0o444; lostRunBit(info, f) {
			mended, err = true, errors.Join(err, os.Chmod(path, info.Mode()|readable>>2))
		}
	}
	return mended, err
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
	data, err := os.ReadFile(filepath.Join(folder, skillmd.RecordName))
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
	judge := func(path string) (inspection, string, error) { return f.judge(path, next.By) }
	result := Result{Path: target, Outcome: Created}
	if exists(target) {
		last := readRecord(target, next.By)
		found, obstacle, err := judge(target)
		switch {
		case err != nil:
			return result, err
		case last != nil && last.sameSource(&next) && found.missing == 0:
			mended, err := last.mendScripts(target)
			return Result{Path: target, Outcome: map[bool]Outcome{true: Updated, false: Unchanged}[mended]}, err
		case obstacle != "":
			return Result{target, Kept, obstacle}, nil
		case last != nil:
			result.Outcome = Updated
		}
	}
	next.Files = f.Files
	data, err := json.Marshal(next)
	if err != nil {
		return result, err
	}
	f.Attach(skillmd.RecordName, data, false)
	obstacle, err := f.place(dir, judge)
	if obstacle != "" {
		return Result{target, Kept, obstacle}, err
	}
	return result, err
}

// judge says why a command may not replace what is at a path. It may fill a folder that holds no skill, such as a removal leaves.
func (f *folder) judge(path, by string) (found inspection, obstacle string, err error) {
	last := readRecord(path, by)
	if last == nil && !isLeftover(path) {
		return found, "it was not written by skillgraph " + by + "; move it away to get the registry's", nil
	}
	if found, err = inspect(path, cmp.Or(last, &record{}).Files); err != nil {
		return found, "", err
	}
	if obstacle = f.obstacle(found); obstacle != "" {
		obstacle += "; delete it to get the registry's"
	}
	return found, obstacle, nil
}

func isLeftover(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && !exists(filepath.Join(path, skill.DocumentName)) && !exists(filepath.Join(path, skillmd.RecordName))
}

// obstacle names a file of the user's that writing the folder would replace.
func (f *folder) obstacle(found inspection) string {
	if len(found.edited) > 0 {
		return found.edited[0] + " was edited here"
	}
	for _, theirs := range found.foreign {
		for _, ours := range f.Files {
			if overlap(theirs, ours.Path) {
				return fmt.Sprintf("%s was added here, and the skill now has %s", theirs, ours.Path)
			}
		}
	}
	return ""
}

// overlap reports whether two files cannot both be written on every system.
func overlap(a, b string) bool {
	a, b = strings.ToLower(a)+"/", strings.ToLower(b)+"/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// unmanage removes the files of a record, and the folders that this leaves empty.
// A folder with an edited file stays whole, and is the user's from then on.
func unmanage(target string, last *record) (Result, error) {
	found, err := inspect(target, last.Files)
	if err != nil {
		return Result{}, err
	}
	if len(found.edited) > 0 {
		return Result{target, Kept, found.edited[0] + " was edited here, so the folder is now yours"}, os.Remove(filepath.Join(target, skillmd.RecordName))
	}
	for _, file := range append(found.intact, skillmd.RecordName) {
		if err := os.Remove(filepath.Join(target, file)); err != nil {
			return Result{}, err
		}
		for name := path.Dir(file); name != "."; name = path.Dir(name) {
			_ = os.Remove(filepath.Join(target, name)) // if it is empty
		}
	}
	if found.work() != "" {
		return Result{target, Removed, "files that were added here stay"}, nil
	}
	return Result{Path: target, Outcome: Removed}, os.RemoveAll(target)
}
