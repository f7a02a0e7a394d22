package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func pinOf(s *client.Summary) Pin {
	return Pin{Name: s.QualifiedName, ID: s.Id, Revision: s.Provenance.Revision, Digest: s.Provenance.WordsDigest}
}

// Pin pins some skills, or the whole scope, with those that they require.
// A skill that is pinned already stays so, unless a revision is given.
// Private skills are never pinned, since nobody else could get them. c has no scope.
func (p *Project) Pin(ctx context.Context, c *client.Client, refs []string, revision *int) ([]Change, error) {
	changes, err := p.pin(ctx, p.Connect(c, nil).Shared(), refs, revision)
	if err != nil {
		return nil, err
	}
	all, err := client.ListCollections(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, collection := range all.Collections {
		if collection.Visibility != string(skill.Members) || p.hasCollection(collection.Name) {
			continue
		}
		for i, change := range changes {
			if change.Action == "pinned" && collectionOf(change.Name) == collection.Name {
				changes[i].Detail += "; only the members of " + collection.Name + " can use this lock"
			}
		}
	}
	live, err := p.unpinnable(ctx, p.Connect(c, nil).Shared(), changes)
	return append(changes, live...), err
}

// unpinnable names the skills that some of those just pinned require, and that the lock cannot hold.
func (p *Project) unpinnable(ctx context.Context, c *client.Client, pinned []Change) (live []Change, _ error) {
	strays, err := c.Strays(ctx)
	for _, s := range strays {
		if slices.ContainsFunc(pinned,
			func(change Change) bool { return change.Action == "pinned" && change.Name == s.By.QualifiedName }) {
			live = append(live, Change{
				"skipped", s.Required.QualifiedName,
				s.By.Name + " requires it, but it is not in the scope or another skill has its name here, so it stays live",
			})
		}
	}
	return live, err
}

func (p *Project) pin(ctx context.Context, c *client.Client, refs []string, revision *int) (changes []Change, _ error) {
	if len(refs) == 0 {
		list, err := c.ListAll(ctx, 0, false, true)
		if err != nil {
			return nil, err
		}
		for i := range list.Nodes {
			changes = append(changes, p.add(&list.Nodes[i], ""))
		}
		return changes, nil
	}
	for _, ref := range refs {
		s, err := p.toPin(ctx, c, ref, revision)
		if err != nil {
			return nil, err
		}
		if revision != nil {
			p.Lock.Drop(func(pin *Pin) bool { return pin.ID == s.Id })
		}
		changes = append(changes, p.add(s, ""))
		required, err := p.pinRequirements(ctx, c, s)
		if err != nil {
			return nil, err
		}
		changes = append(changes, required...)
	}
	return changes, nil
}

func (p *Project) toPin(
	ctx context.Context, c *client.Client, ref string, revision *int,
) (s *client.Summary, err error) {
	if revision != nil {
		response, failure := client.FindRevision(ctx, c, c.Scope(), ref, *revision)
		s, err = response.FindSkill, failure
	} else {
		response, failure := client.FindSkill(ctx, c, c.Scope(), ref, false)
		s, err = response.FindSkill, failure
	}
	switch {
	case client.HasCode(err, skill.NotFound):
		if own, _ := client.FindSkill(ctx, c, nil, skill.RefIn(skill.PrivateName, ref).String(),
			false); own.FindSkill == nil {
			return nil, err
		}
	case err != nil:
		return nil, err
	case s.Collection() != "":
		return s, checkApproved(s)
	}
	return nil, skill.Errorf(skill.Invalid, "%s is private, so nobody else could get it; promote it first",
		skill.Quote(ref))
}

// checkApproved refuses a proposal, which the server finds by its id for its author and reviewers alone.
func checkApproved(s *client.Summary) error {
	if skill.IsProposalID(s.Id) {
		return skill.Errorf(skill.Invalid,
			"%s is a proposal, which no project can have until it is approved; `skillgraph get %[1]s` lets you try it",
			s.Id)
	}
	return nil
}

func (p *Project) add(s *client.Summary, why string) Change {
	if pin := p.Lock.ByID(s.Id); pin != nil {
		return Change{"unchanged", pin.Name, fmt.Sprint("revision ", pin.Revision)}
	}
	p.Lock.Pins = append(p.Lock.Pins, pinOf(s))
	return Change{"pinned", s.QualifiedName, fmt.Sprint("revision ", s.Provenance.Revision, why)}
}

// pinRequirements passes over one whose name means another skill in the scope, since its pin would hide that.
func (p *Project) pinRequirements(
	ctx context.Context, c *client.Client, s *client.Summary,
) (changes []Change, _ error) {
	response, err := client.GetRequirements(ctx, c, c.Scope(), s.Id)
	if client.HasCode(err, skill.NotFound) { // it is deleted
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, required := range response.FindSkill.Requirements {
		excludes := func(name string) bool { return means(name, required.QualifiedName) }
		if p.Lock.ByID(required.Id) != nil || slices.ContainsFunc(p.Manifest.Names(skill.InExclude), excludes) {
			continue
		}
		if holder, _ := client.FindSkill(ctx, c, c.Scope(), required.Slug, false); holder.FindSkill == nil ||
			holder.FindSkill.Id == required.Id {
			changes = append(changes, p.add(&required, ", which "+s.Name+" requires"))
		}
	}
	return changes, nil
}

// Unpin drops some pins, or all. It needs no server.
func (p *Project) Unpin(refs []string) ([]Change, error) {
	chosen, err := p.choose(refs)
	if err != nil {
		return nil, err
	}
	return unpinned(p.Lock.Drop(func(pin *Pin) bool { return slices.Contains(chosen, *pin) })), nil
}

// choose returns the pins that some names mean; all, if there are none.
func (p *Project) choose(refs []string) ([]Pin, error) {
	for _, ref := range refs {
		if !slices.ContainsFunc(p.Lock.Pins, func(pin Pin) bool { return pin.Is(ref) }) {
			var names []string
			for _, pin := range p.Lock.Pins {
				names = append(names, pin.Name)
			}
			return nil, skill.Errorf(skill.NotFound, "%s is not pinned; the pins are: %s", skill.Quote(ref),
				cmp.Or(skill.ListNames(names, len(names)), "none"))
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Lock.Pins), func(pin Pin) bool {
		return len(refs) > 0 && !slices.ContainsFunc(refs, pin.Is)
	}), nil
}
