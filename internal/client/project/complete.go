package project

import (
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file deals with a complete lock, which keeps out the skills that it has not pinned.

// open returns a client that sees the project's shared skills, and also those that a complete lock keeps out.
func (p *Project) open(c *client.Client) *client.Client {
	return p.Connect(c, nil).Shared().Adjusted(func(s *skill.Scope) { s.Locked = false })
}

// seal makes the lock complete.
func (p *Project) seal() []Change {
	if p.Lock.Complete {
		return nil
	}
	p.Lock.Complete = true
	return []Change{{"sealed", LockName, "a skill that is added later stays out until `skillgraph update`"}}
}

// waiting returns the skills that the manifest chooses, and that a complete lock keeps out.
// It leaves out one whose name a pin has, since the lock cannot hold both.
func (p *Project) waiting(ctx context.Context, c *client.Client) ([]client.Summary, error) {
	if !p.Lock.Complete {
		return nil, nil
	}
	chosen, err := p.open(c).ListAll(ctx, 0, false, true)
	if err != nil {
		return nil, err
	}
	admitted, err := p.Connect(c, nil).Shared().ListAll(ctx, 0, false, true)
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for _, s := range admitted.Nodes {
		taken[s.QualifiedName] = true
	}
	for _, pin := range p.Lock.Pins {
		taken[pin.Name] = true
	}
	return slices.DeleteFunc(chosen.Nodes, func(s client.Summary) bool { return taken[s.QualifiedName] }), nil
}

// admitCollection pins the waiting skills of a collection, and the waiting ones that those require.
func (p *Project) admitCollection(ctx context.Context, c *client.Client, name string) (changes []Change, _ error) {
	waiting, err := p.waiting(ctx, c)
	if err != nil || len(waiting) == 0 {
		return nil, err
	}
	requires := map[string][]string{}
	for s, err := range p.open(c).Nodes(ctx) {
		if err != nil {
			return nil, err
		}
		for _, r := range s.References {
			if r.Required && r.Skill != nil {
				requires[s.QualifiedName] = append(requires[s.QualifiedName], r.Skill.QualifiedName)
			}
		}
	}
	unpinned := map[string]*client.Summary{}
	var wanted []string
	for i, s := range waiting {
		unpinned[s.QualifiedName] = &waiting[i]
		if s.Collection() == name {
			wanted = append(wanted, s.QualifiedName)
		}
	}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		if s := unpinned[wanted[0]]; s != nil {
			delete(unpinned, s.QualifiedName)
			changes = append(changes, p.add(s, ""))
			wanted = append(wanted, requires[s.QualifiedName]...)
		}
	}
	return changes, nil
}

// admitSkill pins a skill that the manifest has just chosen, if the lock is complete.
func (p *Project) admitSkill(ctx context.Context, c *client.Client, s *client.Summary) ([]Change, error) {
	if !p.Lock.Complete || s.Required || s.Archived || p.Lock.ByID(s.Id) != nil {
		return nil, nil
	}
	return p.addWithRequirements(ctx, p.open(c), s)
}

// keepFollowing names in the manifest a skill that has lost its pin, so that a complete lock still lets it in.
// One that is no longer live leaves the project. before is a client in the scope as it was with the pin.
func (p *Project) keepFollowing(ctx context.Context, before *client.Client, pin Pin) ([]Change, error) {
	s, err := findLive(ctx, before, pin.ID)
	if err != nil || s == nil || s.Required {
		return nil, err
	}
	if err := p.followRename(pin, s); err != nil {
		return nil, err
	}
	// A named skill comes before the collections, so a namesake keeps the plain name only if it is named first.
	if holder, _ := client.FindSkill(ctx, before, before.Scope(), s.Slug, false); holder.FindSkill != nil &&
		holder.FindSkill.Id != s.Id && holder.FindSkill.Slug == s.Slug && holder.FindSkill.State == skill.StandingLive {
		if _, err := p.Manifest.Add(skill.InSkills, manifestName(holder.FindSkill)); err != nil {
			return nil, err
		}
	}
	changed, err := p.Manifest.Add(skill.InSkills, manifestName(s))
	if !changed {
		return nil, err
	}
	return []Change{{"added", s.QualifiedName, "to " + ManifestName + ", so it follows the registry"}}, err
}
