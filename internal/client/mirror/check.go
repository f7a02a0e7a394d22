package mirror

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// The outcomes of a check, beside Unchanged.
const (
	Missing  Outcome = "missing"
	Outdated Outcome = "outdated"
	Edited   Outcome = "edited"
	Extra    Outcome = "extra"
)

// Check compares the folder with what a sync would write there, and writes nothing.
// If it is thorough it fetches each skill, and so does not trust the folder's own records.
func (m Mirror) Check(ctx context.Context, thorough bool) (*Synced, error) {
	saved, _ := os.ReadFile(lockPath(m.Dir)) // without one, the folder is to hold every skill
	p, err := m.begin(ctx, saved)
	if err != nil {
		return nil, err
	}
	for _, folder := range slices.Sorted(maps.Keys(records(p.Dir, bySync, p.hasLeft))) {
		p.Results = append(p.Results, Result{filepath.Join(p.Dir, folder), Extra, "its skill is not among those to sync"})
	}
	for _, s := range p.wanted {
		result, err := p.checkOne(ctx, s, thorough)
		if err != nil {
			return nil, fmt.Errorf("check %q: %w", s.Name, err)
		}
		p.Results = append(p.Results, result)
	}
	return &p.Synced, p.checkSupport()
}

func (p *pass) checkOne(ctx context.Context, listed client.Summary, thorough bool) (Result, error) {
	name := skill.FolderName(listed.Name)
	target := filepath.Join(p.Dir, name)
	last := readRecord(target, bySync)
	switch {
	case last == nil && exists(filepath.Join(target, skill.DocumentName)):
		return Result{target, Edited, "it was not written by skillgraph sync"}, nil
	case last == nil:
		return Result{Path: target, Outcome: Missing}, nil
	case last.Digest != listed.Provenance.Digest:
		return Result{target, Outdated, fmt.Sprintf("it is not revision %d of %s", listed.Provenance.Revision, listed.QualifiedName)}, nil
	}
	files := last.Files
	if thorough && last.Form == syncForm {
		response, err := client.GetSkill(ctx, p.Client, p.Client.Scope(), listed.Id, false, string(skill.CLI))
		if err != nil {
			return Result{}, err
		}
		f, _, err := p.render(ctx, response.FindSkill)
		if err != nil {
			return Result{}, err
		}
		files = f.Files
	}
	return compare(target, files, thorough)
}

// compare holds a folder against its files. If it is strict, the folder may have no others.
func compare(target string, files []skill.File, strict bool) (Result, error) {
	if !exists(target) {
		return Result{Path: target, Outcome: Missing}, nil
	}
	cannotRun := slices.IndexFunc(files, func(f skill.File) bool {
		info, err := os.Lstat(filepath.Join(target, f.Path))
		return err == nil && lostRunBit(info, f)
	})
	switch found, err := inspect(target, files); {
	case err != nil:
		return Result{}, err
	case len(found.edited) > 0:
		return Result{target, Edited, found.edited[0] + " differs from the registry's"}, nil
	case found.missing > 0:
		return Result{target, Missing, "it lacks some of its files"}, nil
	case cannotRun >= 0:
		return Result{target, Edited, files[cannotRun].Path + " has lost its run bit"}, nil
	case strict && found.work() != "":
		return Result{target, Edited, found.work() + " is no part of the skill"}, nil
	}
	return Result{Path: target, Outcome: Unchanged}, nil
}

// SyncedFolders returns those that sync wrote, at most two levels below a root. With hidden, only those in a hidden folder are looked for.
func SyncedFolders(root string, hidden bool) (dirs []string) {
	patterns := []string{"*", "*/*", "*/*/*"}
	if hidden {
		patterns = []string{".*/skills/*"}
	}
	for _, pattern := range patterns {
		found, _ := fs.Glob(os.DirFS(root), pattern+"/"+skillmd.RecordName) // the pattern is valid
		for _, record := range found {
			if folder := filepath.Join(root, path.Dir(record)); !slices.Contains(dirs, filepath.Dir(folder)) && readRecord(folder, bySync) != nil {
				dirs = append(dirs, filepath.Dir(folder))
			}
		}
	}
	return dirs
}
