package dirsync

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Check compares the folder with what a sync would write there, and writes nothing.
// If it is thorough it fetches each skill, and so does not trust the folder's own records.
func (m Mirror) Check(ctx context.Context, thorough bool) (*Synced, error) {
	p, err := m.begin(ctx)
	if err != nil {
		return nil, err
	}
	var expected map[string][]skill.File
	if thorough {
		expected, err = p.expectedFiles(ctx)
		if err != nil {
			return nil, err
		}
	}
	p.noteRecalled(recalledIn(m.Dir, m.Recalls))
	isRecalled := func(folder string) bool {
		return slices.ContainsFunc(p.Recalled, func(c RecalledCopy) bool { return filepath.Base(c.Path) == folder })
	}
	p.noteExtra(bySync, func(folder string) bool { return p.hasLeft(folder) && !isRecalled(folder) },
		"its skill is not among those to sync")
	for _, s := range p.wanted {
		if isRecalled(skill.FolderName(s.Name)) {
			continue
		}
		result, err := p.checkOne(s, expected[s.Id])
		if result.Outcome == skilldir.Outdated && s.State != skill.StandingLive && p.Client.PinOf(s.Id) != nil {
			result, err = p.checkWithoutNotice(ctx, s, result)
		}
		if err != nil {
			return nil, fmt.Errorf("check %q: %w", s.Name, err)
		}
		p.Results = append(p.Results, result)
	}
	return &p.Synced, p.checkSupport()
}

// noteExtra names some of the folders that a command wrote as ones that a sync would remove.
func (p *pass) noteExtra(by string, unwanted func(folder string) bool, why string) {
	for _, folder := range slices.Sorted(maps.Keys(records(p.Dir, by, unwanted))) {
		p.Results = append(p.Results, skilldir.NewResult(filepath.Join(p.Dir, folder), skilldir.Extra, "%s", why))
	}
}

// expectedFiles renders the wanted skills, and returns their files by id.
func (p *pass) expectedFiles(ctx context.Context) (map[string][]skill.File, error) {
	ids := make([]string, len(p.wanted))
	for i, s := range p.wanted {
		ids[i] = s.Id
	}
	expected := map[string][]skill.File{}
	for s, err := range p.Client.FetchEach(ctx, ids, skill.CLI) {
		if err != nil {
			return nil, err
		}
		f, err := p.render(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("check %q: %w", s.Name, err)
		}
		expected[s.Id] = delivery.Listing(f.files)
	}
	return expected, nil
}

// checkOne holds a skill's folder strictly against its expected files.
// If those are nil, it goes by the folder's record.
func (p *pass) checkOne(listed client.Summary, expected []skill.File) (skilldir.Result, error) {
	target := p.folderOf(listed.Name)
	last := skilldir.ReadRecord(target, bySync)
	switch {
	case last == nil && skilldir.Exists(filepath.Join(target, skill.DocumentName)):
		return skilldir.NewResult(target, skilldir.Edited, "it was not written by skillgraph sync"), nil
	case last == nil:
		return skilldir.Result{Path: target, Outcome: skilldir.Missing}, nil
	case last.Digest != listed.Provenance.Digest:
		return skilldir.NewResult(target, skilldir.Outdated,
			"it is not revision %d of %s", listed.Provenance.Revision, listed.QualifiedName), nil
	case expected == nil:
		return compare(target, last.Files, false)
	}
	return compare(target, expected, true)
}

// checkWithoutNotice passes a pinned folder that lacks only the notice that its skill is retired.
// Deprecating or archiving a skill must not fail the checks of a repository in which nothing has changed.
func (p *pass) checkWithoutNotice(
	ctx context.Context, listed client.Summary, outdated skilldir.Result,
) (skilldir.Result, error) {
	response, err := client.GetSkill(ctx, p.Client, p.Client.Scope(), listed.Id, false, string(skill.CLI))
	if err != nil {
		return outdated, err
	}
	response.FindSkill.Notices = nil
	f, err := p.render(ctx, response.FindSkill)
	if err != nil {
		return outdated, err
	}
	result, err := compare(f.target, delivery.Listing(f.files), true)
	if result.Outcome != skilldir.Unchanged {
		return outdated, err
	}
	return result, err
}

// compare holds a folder against its files. If it is strict, the folder may have no others.
func compare(target string, files []skill.File, strict bool) (skilldir.Result, error) {
	if !skilldir.Exists(target) {
		return skilldir.Result{Path: target, Outcome: skilldir.Missing}, nil
	}
	found, err := skilldir.Inspect(target, files)
	switch {
	case err != nil:
		return skilldir.Result{}, err
	case len(found.Edited) > 0:
		return skilldir.NewResult(target, skilldir.Edited, "%s differs from the registry's", found.Edited[0]), nil
	case found.Missing > 0:
		return skilldir.NewResult(target, skilldir.Missing, "it lacks some of its files"), nil
	case len(found.LostRunBit) > 0:
		return skilldir.NewResult(target, skilldir.Edited, "%s has lost its run bit", found.LostRunBit[0]), nil
	case strict && found.Work() != "":
		return skilldir.NewResult(target, skilldir.Edited, "%s is no part of the skill", found.Work()), nil
	}
	return skilldir.Result{Path: target, Outcome: skilldir.Unchanged}, nil
}
