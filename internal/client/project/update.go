package project

import (
	"context"
	"fmt"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Update moves some pins, or all, to their skills' newest revisions, and pins what those newly require.
// It also pins the skills that a complete lock has kept out.
func (p *Project) Update(ctx context.Context, c *client.Client, refs []string) (changes []Change, _ error) {
	all, err := p.Stale(ctx, c, refs)
	if err != nil {
		return nil, err
	}
	var moved []*client.Summary
	for _, s := range all {
		change := p.updateOne(s)
		changes = append(changes, change)
		if change.Action == "updated" || change.Action == "pinned" {
			moved = append(moved, s.Newest)
			if err := p.followRename(s.Pin, s.Newest); err != nil {
				return nil, err
			}
		}
	}
	inScope := p.Connect(c, nil).Shared().Unpinned()
	for _, s := range moved {
		required, err := p.pinRequirements(ctx, inScope, s)
		if client.IsOutage(err) { // any other failure is the manifest's, which the next command reports
			return nil, err
		}
		changes = append(changes, required...)
	}
	return changes, nil
}

func (p *Project) updateOne(s Stale) Change {
	switch {
	case s.State == New:
		return p.add(s.Newest, "")
	case s.State == Deprecated:
		return Change{"kept", s.Name, s.DeprecationNote()}
	case s.Newest == nil:
		return Change{"kept", s.Name, "no live skill has its place; `skillgraph unpin " + s.Ref() + "` drops the pin"}
	}
	p.Lock.Drop(func(pin *Pin) bool { return pin.ID == s.ID || pin.ID == s.Newest.Id })
	if s.Newest.Required {
		return Change{"unpinned", s.Name, "the pin had no effect, because its collection is required"}
	}
	p.Lock.Pins = append(p.Lock.Pins, pinOf(s.Newest))
	detail := fmt.Sprintf("revision %d to %d", s.Revision, s.Newest.Provenance.Revision)
	if s.Deprecation != nil {
		detail += "; " + s.DeprecationNote()
	}
	return Change{"updated", s.Newest.QualifiedName, detail}
}

// followRename keeps the manifest's name for a pinned skill that was renamed or moved.
func (p *Project) followRename(pin Pin, newest *client.Summary) error {
	if skill.SameName(pin.Name, newest.QualifiedName) {
		return nil
	}
	named, err := p.Manifest.Remove(skill.InSkills, pin.Is)
	if named != nil && err == nil {
		_, err = p.Manifest.Add(skill.InSkills, manifestName(newest))
	}
	return err
}
