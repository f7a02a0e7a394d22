package dirsync

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A record says that sync wrote its folder for a skill, or as a delivery.Support.
const (
	bySync    = "sync"
	bySupport = "sync (for other skills)"
)

// records returns those of some folders in dir that a command wrote, by the folder's name.
func records(dir, by string, among func(folder string) bool) map[string]*skilldir.Record {
	return recordsWith(skilldir.ReadRecord, dir, by, among)
}

func recordsWith(
	read func(folder, by string) *skilldir.Record, dir, by string, among func(folder string) bool,
) map[string]*skilldir.Record {
	found := map[string]*skilldir.Record{}
	entries, _ := os.ReadDir(dir) // one that cannot be read has none
	for _, entry := range entries {
		folder := entry.Name()
		if !among(folder) {
			continue
		}
		// A copy under another name is the user's, though it has the record too.
		last := read(filepath.Join(dir, folder), by)
		if last != nil && (skill.FolderName(last.Name) == folder || last.Name == folder) {
			found[folder] = last
		}
	}
	return found
}

func anyFolder(string) bool { return true }

// SyncedFolders returns those that sync wrote, at most two levels below a root.
// With hidden, only those in a hidden folder are looked for.
func SyncedFolders(root string, hidden bool) (dirs []string) {
	patterns := []string{"*", "*/*", "*/*/*"}
	if hidden {
		patterns = []string{".*/skills/*"}
	}
	for _, pattern := range patterns {
		found, _ := fs.Glob(os.DirFS(root), pattern+"/"+skillmd.RecordName) // the pattern is valid
		for _, record := range found {
			folder := filepath.Join(root, path.Dir(record))
			if dir := filepath.Dir(folder); !slices.Contains(dirs, dir) && skilldir.ReadRecord(folder, bySync) != nil {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// UserOnlyIn names the user-only skills that sync wrote in some folders.
func UserOnlyIn(dirs []string) (names []string) {
	for _, dir := range dirs {
		for name, r := range records(dir, bySync, anyFolder) {
			if r.UserOnly {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// RecordOf returns that of a folder which sync wrote; nil for any other.
func RecordOf(folder string) *skilldir.Record {
	folder, _ = filepath.EvalSymlinks(folder) // one that is not there has none
	return skilldir.ReadRecord(folder, bySync)
}

// UseOf describes a use of the skill in a folder, if sync wrote it.
func UseOf(folder string, kind skill.UseKind) (_ skill.UseEvent, synced bool) {
	r := skilldir.ReadRecord(folder, bySync)
	if r == nil {
		return skill.UseEvent{}, false
	}
	return skill.UseEvent{Kind: kind, Skill: cmp.Or(r.ID, r.Name), Revision: r.Revision}, true
}
