package install

import (
	"path/filepath"

	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	entryName = "skillgraph"
	byInstall = "install"
)

// An entrySkill is the folder of the skill that comes with the program, and teaches an agent to use it.
type entrySkill string

func (t Target) entrySkill() entrySkill { return entrySkill(filepath.Join(t.SkillsDir(), entryName)) }

// entryFiles returns this release's files, and their digest.
func entryFiles() (list []delivery.File, digest string) {
	for _, path := range []string{skill.DocumentName, "references/cli.md"} {
		data, _ := files.ReadFile("skill/" + path) // embedded
		list = append(list, delivery.NewFile(path, data))
	}
	content := skill.Content{Files: delivery.Listing(list)}
	return list, content.Identify().Fingerprint()
}

// install writes the skill, unless someone's work is in its way.
func (e entrySkill) install() (skilldir.Result, error) {
	dir, err := safefile.Lock(filepath.Dir(string(e)), safefile.Shared)
	if err != nil {
		return skilldir.Result{}, err
	}
	defer dir.Unlock()
	if err := skilldir.RecoverOne(string(e)); err != nil {
		return skilldir.Result{}, err
	}
	list, digest := entryFiles()
	return skilldir.Manage(string(e), list, skilldir.Record{By: byInstall, Name: entryName, Digest: digest})
}

// uninstall removes what install wrote. It has no result if that wrote nothing.
func (e entrySkill) uninstall() ([]skilldir.Result, error) {
	last := skilldir.ReadRecord(string(e), byInstall)
	if last == nil {
		return nil, nil
	}
	result, err := skilldir.Unmanage(string(e), last)
	return []skilldir.Result{result}, err
}

// isCurrent reports whether the skill is there, and is not that of another release.
func (e entrySkill) isCurrent() bool {
	last := skilldir.ReadRecord(string(e), byInstall)
	_, digest := entryFiles()
	return skilldir.Exists(filepath.Join(string(e), skill.DocumentName)) && (last == nil || last.Digest == digest)
}
