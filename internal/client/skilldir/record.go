package skilldir

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A Record says what Skillgraph wrote in a folder that it manages.
// It lies inside the folder, so that one rename replaces both.
type Record struct {
	// By is the command that wrote the folder. Each leaves the others' alone.
	By     string `json:"by"`
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// ID and Revision are for counting uses, and for finding what was recalled.
	ID       string `json:"id,omitempty"`
	Revision int    `json:"revision,omitempty"`
	// Registry is the identity of the one that the skill came from, if that is known.
	Registry string `json:"registry,omitempty"`
	// UserOnly says that the folder has each agent's setting for that.
	UserOnly bool `json:"userOnly,omitempty"`
	// Form counts the ways in which the command has rendered a skill. A folder of another form is written again.
	Form int `json:"form,omitempty"`
	// Place is the path that stands for the folder in its SKILL.md; empty if that has none.
	Place  string        `json:"place,omitempty"`
	Layout *skill.Layout `json:"layout,omitempty"`
	Files  []skill.File  `json:"files"`
}

// formerRecordName holds the record of a folder that was left to the user, so that a recall still finds it.
const formerRecordName = skillmd.WorkingPrefix + "former-record.json"

// ReadRecord returns that of a folder which a command wrote; nil for anything else, a link to such a folder included.
func ReadRecord(folder, by string) *Record { return readRecord(folder, skillmd.RecordName, by) }

// ReadLastRecord is ReadRecord, also for a folder that Unmanage has left to the user.
func ReadLastRecord(folder, by string) *Record {
	return cmp.Or(ReadRecord(folder, by), readRecord(folder, formerRecordName, by))
}

func readRecord(folder, name, by string) *Record {
	info, err := os.Lstat(folder)
	if err != nil || !info.IsDir() {
		return nil
	}
	var r Record
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil || json.Unmarshal(data, &r) != nil || r.By != by {
		return nil
	}
	if slices.ContainsFunc(r.Files, func(f skill.File) bool { return !filepath.IsLocal(f.Path) }) {
		return nil
	}
	return &r
}

func (r *Record) sameSource(other *Record) bool {
	return r.Digest == other.Digest && r.Form == other.Form && r.Place == other.Place && r.UserOnly == other.UserOnly
}

// Complete reports whether every file is in a folder, and each script can be run. It does not read them.
func (r *Record) Complete(folder string) bool {
	return !slices.ContainsFunc(r.Files, func(f skill.File) bool {
		info, err := os.Lstat(filepath.Join(folder, f.Path))
		return err != nil || lostRunBit(info, f) || f.Executable && info.Size() != int64(f.Size)
	})
}

// mendScripts gives scripts their run bits and their line endings back.
func (r *Record) mendScripts(folder string) (Outcome, error) {
	outcome := Unchanged
	for _, f := range r.Files {
		path := filepath.Join(folder, f.Path)
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || !f.Executable {
			continue
		}
		if data, found := ReadOriginal(path, f.Digest); found && info.Size() != int64(f.Size) {
			outcome = Updated
			if err := safefile.Write(path, safefile.Shared, data); err != nil {
				return outcome, err
			}
		}
		if lostRunBit(info, f) {
			outcome = Updated
			readable := info.Mode() & 0o444
			if err := os.Chmod(path, info.Mode()|readable>>2); err != nil {
				return outcome, err
			}
		}
	}
	return outcome, nil
}

// Manage writes files, which have their bytes, to target under a record.
// It never loses a file that it did not write, or that was edited.
func Manage(target string, files []delivery.File, next Record) (Result, error) {
	judge := func(path string) (Inspection, string, error) { return judgeManaged(path, files, next.By) }
	result := Result{Path: target, Outcome: Created}
	if Exists(target) {
		last := ReadRecord(target, next.By)
		found, obstacle, err := judge(target)
		switch {
		case err != nil:
			return result, err
		case last != nil && last.sameSource(&next) && found.Missing == 0:
			result.Outcome, err = last.mendScripts(target)
			return result, err
		case obstacle != "":
			return Result{target, Kept, obstacle}, nil
		case last != nil:
			result.Outcome = Updated
		}
	}
	next.Files = delivery.Listing(files)
	record, _ := json.Marshal(next) // of plain values
	withRecord := append(slices.Clip(files), delivery.NewFile(skillmd.RecordName, record))
	obstacle, err := Write(target, withRecord, Options{Judge: judge})
	if obstacle != "" {
		return Result{target, Kept, obstacle}, err
	}
	return result, err
}

// judgeManaged says why a command may not replace what is at a path with files.
// It may fill a folder that holds no skill, such as a removal leaves.
func judgeManaged(path string, files []delivery.File, by string) (found Inspection, obstacle string, err error) {
	const advice = "; delete it to get the registry's"
	var written []skill.File
	if last := ReadRecord(path, by); last != nil {
		written = last.Files
	} else if !isLeftover(path) {
		return found, "it was not written by skillgraph " + by + "; move it away to get the registry's", nil
	}
	found, err = Inspect(path, written)
	if err != nil {
		return found, "", err
	}
	if len(found.Edited) > 0 {
		return found, found.Edited[0] + " was edited here" + advice, nil
	}
	for _, theirs := range found.Foreign {
		if ours, clash := InTheWay(theirs, files); clash {
			return found, fmt.Sprintf("%s was added here, and the skill now has %s%s", theirs, ours, advice), nil
		}
	}
	return found, "", nil
}

func isLeftover(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() &&
		!Exists(filepath.Join(path, skill.DocumentName)) && !Exists(filepath.Join(path, skillmd.RecordName))
}

// Unmanage removes the files of a record, and the folders that this leaves empty.
// A folder with an edited file stays whole, and is the user's from then on.
func Unmanage(target string, last *Record) (Result, error) {
	found, err := Inspect(target, last.Files)
	if err != nil {
		return Result{}, err
	}
	if len(found.Edited) > 0 {
		record := filepath.Join(target, skillmd.RecordName)
		if last.ID == "" { // it is no skill that could be recalled
			err = os.Remove(record)
		} else {
			err = os.Rename(record, filepath.Join(target, formerRecordName))
		}
		return Result{target, Kept, found.Edited[0] + " was edited here, so the folder is now yours"}, err
	}
	for _, file := range append(found.Intact, skillmd.RecordName) {
		if err := os.Remove(filepath.Join(target, file)); err != nil {
			return Result{}, err
		}
		for name := path.Dir(file); name != "."; name = path.Dir(name) {
			_ = os.Remove(filepath.Join(target, name)) // if it is empty
		}
	}
	if found.Work() != "" {
		return Result{target, Removed, "files that were added here stay"}, nil
	}
	return Result{Path: target, Outcome: Removed}, os.RemoveAll(target)
}
