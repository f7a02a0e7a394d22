package dirsync

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A RecalledCopy is a folder that sync wrote, and whose content was recalled since.
type RecalledCopy struct {
	Path   string
	Recall *client.Recall
	// Removed says that the folder is gone. Aside is then where its edited and added files are; empty if it had none.
	Removed bool
	Aside   string

	record *skilldir.Record
}

// recalledIn returns the copies in a folder of skills. It reads only the records that have a recalled name.
func recalledIn(dir string, recalls client.Recalls) (copies []RecalledCopy) {
	folders := map[string]bool{}
	for _, r := range recalls {
		for _, name := range r.Names {
			folders[skill.FolderName(name)] = true
		}
	}
	if len(folders) == 0 {
		return nil
	}
	found := recordsWith(skilldir.ReadLastRecord, dir, bySync, func(folder string) bool { return folders[folder] })
	for _, folder := range slices.Sorted(maps.Keys(found)) {
		if r := recalls.Covering(found[folder].ID, found[folder].Revision); r != nil {
			copies = append(copies, RecalledCopy{Path: filepath.Join(dir, folder), Recall: r, record: found[folder]})
		}
	}
	return copies
}

// withdraw removes the copies in a folder of skills, which the caller has locked.
func (h Home) withdraw(dir string, recalls client.Recalls) (copies []RecalledCopy, err error) {
	copies = recalledIn(dir, recalls)
	for i := range copies {
		c := &copies[i]
		if c.Aside, err = skilldir.Withdraw(c.Path, c.record, h.asideRoot()); err != nil {
			return copies, err
		}
		c.Removed = true
	}
	return copies, nil
}

// DropRecalled returns the recalled copies in a folder of skills, and removes them if it can.
// In a git work tree it leaves them: a change there is the person's to make and to commit.
func (h Home) DropRecalled(dir string, recalls client.Recalls) []RecalledCopy {
	copies := recalledIn(dir, recalls)
	if copies == nil || siteOf(dir).inGit {
		return copies
	}
	locked, err := safefile.Lock(dir, safefile.Shared)
	if err != nil {
		return copies
	}
	defer locked.Unlock()
	copies, _ = h.withdraw(dir, recalls)                // the caller is told which are left
	_ = (&pass{Mirror: Mirror{Dir: dir}}).syncSupport() // which may hold their files too
	return copies
}

// Result says what became of the copy.
func (c RecalledCopy) Result() skilldir.Result {
	switch {
	case !c.Removed:
		return skilldir.NewResult(c.Path, skilldir.Recalled, "%s", c.Recall.Message)
	case c.Aside != "":
		return skilldir.NewResult(c.Path, skilldir.Removed, "%s; what you changed there is now in %s",
			c.Recall.Message, c.Aside)
	}
	return skilldir.NewResult(c.Path, skilldir.Removed, "%s", c.Recall.Message)
}
