package project

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// State is how a pin stands against the registry.
type State string

// The states of a pin that is not current.
const (
	// Outdated has a newer revision with other content.
	Outdated State = "outdated"
	// Retired is archived or deleted. Its pin still holds.
	Retired State = "retired"
	// Broken cannot be delivered.
	Broken State = "broken"
)

// Stale is a pin that is not current.
type Stale struct {
	Pin
	State State `json:"state"`
	// Newest is the live skill that an update would pin; nil if there is none.
	Newest *client.Summary `json:"newest,omitempty"`
	// Problem says why a pin is broken. Diff is set by WithDiffs.
	Problem string `json:"problem,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

// Stale returns those of some pins, or of all, that are not current. c has no scope.
func (p *Project) Stale(ctx context.Context, c *client.Client, refs []string) ([]Stale, error) {
	pins, err := p.choose(refs)
	if err != nil {
		return nil, err
	}
	live, err := liveIn(ctx, c, pins)
	if err != nil {
		return nil, err
	}
	all := []Stale{}
	for _, pin := range pins {
		if s := live[pin.ID]; s != nil &&
			pinOf(s) == (Pin{Name: pin.Name, ID: pin.ID, Revision: pin.Revision, Digest: pin.Digest}) {
			continue
		}
		stale, err := examine(ctx, c, pin)
		if err != nil {
			return nil, err
		} else if stale.State != "" {
			all = append(all, stale)
		}
	}
	return all, nil
}

// liveIn lists the collections of some pins, which for many is quicker than asking for each.
func liveIn(ctx context.Context, c *client.Client, pins []Pin) (map[string]*client.Summary, error) {
	const few = 10
	live, counts := map[string]*client.Summary{}, map[string]int{}
	for _, pin := range pins {
		collection := collectionOf(pin.Name)
		counts[collection]++
		if counts[collection] != few {
			continue
		}
		list, err := c.In(skill.Alone(collection)).ListAll(ctx, 0, false, true)
		if client.IsOutage(err) {
			return nil, err
		}
		for i := 0; err == nil && i < len(list.Nodes); i++ { // a collection may be gone
			live[list.Nodes[i].Id] = &list.Nodes[i]
		}
	}
	return live, nil
}

// examine leaves the state empty for a pin that is current.
func examine(ctx context.Context, c *client.Client, pin Pin) (Stale, error) {
	stale := Stale{Pin: pin}
	_, problem := client.ListSkills(ctx, c,
		&skill.Scope{Pins: []skill.Pin{{Skill: pin.ID, Revision: pin.Revision, Digest: pin.Digest}}}, 0, nil, false,
		false, nil)
	if refusal, ok := errors.AsType[*client.Error](problem); ok && refusal.InScope {
		stale.State = Broken
		stale.Problem = refusal.Message
	} else if problem != nil {
		return stale, problem
	}
	refs := []string{pin.ID}
	if stale.State == Broken {
		refs = append(refs, pin.Name) // as in a lock from another registry
	}
	for _, ref := range refs {
		response, err := client.FindSkill(ctx, c, &skill.Scope{Private: new(false)}, ref, false)
		if err != nil && !client.HasCode(err, skill.NotFound) {
			return stale, err
		} else if err == nil && !response.FindSkill.Archived && stale.Newest == nil {
			stale.Newest = response.FindSkill
		}
	}
	switch {
	case stale.State == Broken:
	case stale.Newest == nil:
		stale.State = Retired
	case stale.Newest.Provenance.WordsDigest != pin.Digest || stale.Newest.QualifiedName != pin.Name:
		stale.State = Outdated
	}
	return stale, nil
}

// WithDiffs says of each outdated pin what an update would change.
func WithDiffs(ctx context.Context, c *client.Client, all []Stale) error {
	for i, s := range all {
		if s.State != Outdated {
			continue
		}
		response, err := client.SkillDiff(ctx, c, nil, s.ID, &s.Revision, &s.Newest.Provenance.Revision)
		if err != nil {
			return err
		}
		all[i].Diff = response.SkillDiff
	}
	return nil
}

// Update moves some pins, or all, to their skills' newest revisions, and pins what those newly require.
func (p *Project) Update(ctx context.Context, c *client.Client, refs []string) (changes []Change, _ error) {
	all, err := p.Stale(ctx, c, refs)
	if err != nil {
		return nil, err
	}
	for _, s := range all {
		if s.Newest == nil {
			changes = append(changes, Change{
				"kept", s.Name, "no live skill has its place; `skillgraph unpin " + s.Ref() + "` drops the pin",
			})
			continue
		}
		p.Lock.Drop(func(pin *Pin) bool { return pin.ID == s.ID || pin.ID == s.Newest.Id })
		p.Lock.Pins = append(p.Lock.Pins, pinOf(s.Newest))
		changes = append(changes, Change{
			"updated", s.Newest.QualifiedName,
			fmt.Sprintf("revision %d to %d", s.Revision, s.Newest.Provenance.Revision),
		})
		if err := p.followRename(s); err != nil {
			return nil, err
		}
	}
	inScope := p.Connect(c, nil).Shared().Unpinned()
	for _, s := range all {
		if s.Newest == nil {
			continue
		}
		required, err := p.pinRequirements(ctx, inScope, s.Newest)
		if client.IsOutage(err) { // any other failure is the manifest's, which the next command reports
			return nil, err
		}
		changes = append(changes, required...)
	}
	return changes, nil
}

// followRename keeps the manifest's name for a skill that was renamed or moved.
func (p *Project) followRename(s Stale) error {
	if skill.SameName(s.Name, s.Newest.QualifiedName) {
		return nil
	}
	named, err := p.Manifest.Remove(skill.InSkills, s.Is)
	if named != nil && err == nil {
		_, err = p.Manifest.Add(skill.InSkills, skill.RefIn(s.Newest.Collection(), s.Newest.Slug).String())
	}
	return err
}

// Unchosen names the pins that bring a skill which the manifest would not,
// as after a collection was taken out of it by hand.
func (p *Project) Unchosen(ctx context.Context, c *client.Client) (names []string) {
	for _, pin := range p.Lock.Pins {
		if !p.hasCollection(collectionOf(pin.Name)) && !slices.ContainsFunc(p.Manifest.Names(skill.InSkills), pin.Is) {
			names = append(names, pin.Name)
		}
	}
	if names == nil {
		return nil
	}
	chosen, err := p.Connect(c, nil).Shared().Unpinned().ListAll(ctx, 0, false, true) // it has the required skills too
	if err != nil {
		return nil // the manifest's own check reports that
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(chosen.Nodes, func(s client.Summary) bool { return s.QualifiedName == name })
	})
}
