package dirsync

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// checkRegistry refuses to remove or replace copies if the registry that answered is not the one that they came from.
// They may be the last copies of their skills, as when a server has come back on an empty database.
func (p *pass) checkRegistry(ctx context.Context) error {
	if p.Force {
		return nil
	}
	copies := records(p.Dir, bySync, anyFolder)
	listed := map[string]client.Summary{}
	for _, s := range p.listed {
		listed[skill.FolderName(s.Name)] = s
	}
	var removed, replaced []*skilldir.Record
	for _, folder := range slices.Sorted(maps.Keys(copies)) {
		switch last, now := copies[folder], listed[folder]; {
		case last.Registry != "" && last.Registry == p.Client.Registry(), last.ID != "" && last.ID == now.Id:
			return nil
		case p.hasLeft(folder):
			removed = append(removed, last)
		case now.Id != "" && last.Digest != now.Provenance.Digest:
			replaced = append(replaced, last)
		}
	}
	if removed == nil && replaced == nil {
		return nil
	}
	if known, err := p.knowsAny(ctx, removed, replaced); known || err != nil {
		return err
	}
	const format = "the skills in %s came from another registry, and not from the one at %s, so nothing was changed. " +
		"If this is the right one, `skillgraph sync --force` replaces them with its own"
	return skill.Errorf(skill.Conflict, format, p.Dir, p.Client.URL())
}

// knowsAny asks the registry for the history of a few copies. The oldest records have a name and no id.
// A name proves little of a copy that would be replaced, since every registry has the built-ins.
func (p *pass) knowsAny(ctx context.Context, removed, replaced []*skilldir.Record) (bool, error) {
	const maxAsked = 5
	if removed == nil {
		removed = replaced
	}
	for _, last := range removed[:min(len(removed), maxAsked)] {
		_, err := client.SkillHistory(ctx, p.Client, p.Client.Scope(), cmp.Or(last.ID, last.Name), 1, nil)
		if !client.HasCode(err, skill.NotFound) {
			return err == nil, err
		}
	}
	return false, nil
}
