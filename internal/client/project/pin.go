package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func pinOf(s *client.Summary) Pin {
	return Pin{Name: s.QualifiedName, ID: s.Id, Revision: s.Provenance.Revision, Digest: s.Provenance.WordsDigest}
}

// Pin pins some skills, with those that they require. Without names it pins the whole scope, and seals the lock.
// A skill that is pinned already stays so, unless a revision is given.
// Private skills are never pinned, since nobody else could get them. c has no scope.
func (p *Project) Pin(ctx context.Context, c *client.Client, refs []string, revision *int) ([]Change, error) {
	changes, err := p.pin(ctx, p.open(c), refs, revision)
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
		isNew := func(change Change) bool { return change.Action == "pinned" && change.Name == s.By.QualifiedName }
		if slices.ContainsFunc(pinned, isNew) && p.Lock.byName(s.Required.QualifiedName) == nil {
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
		return p.pinAll(ctx, c)
	}
	for _, ref := range refs {
		s, err := p.toPin(ctx, c, ref, revision)
		if err != nil {
			return nil, err
		}
		if s.Required {
			return nil, requiredError{s.QualifiedName, s.Collection(), "pinned"}
		}
		if revision != nil {
			p.Lock.Drop(func(pin *Pin) bool { return pin.ID == s.Id })
			c = p.open(c) // without the old pin, which may be refused
		}
		pinned, err := p.addWithRequirements(ctx, c, s)
		if err != nil {
			return nil, err
		}
		changes = append(changes, pinned...)
	}
	return changes, nil
}

func (p *Project) pinAll(ctx context.Context, c *client.Client) (changes []Change, _ error) {
	list, err := c.ListAll(ctx, 0, false, true)
	if err != nil {
		return nil, err
	}
	var required []string
	for i, s := range list.Nodes {
		if s.Required {
			required = append(required, s.Collection())
		} else {
			changes = append(changes, p.add(&list.Nodes[i], ""))
		}
	}
	for _, name := range skill.Distinct(required) {
		changes = append(changes, Change{"skipped", name, "a required collection, whose skills always follow the registry"})
	}
	return append(changes, p.seal()...), nil
}

func (p *Project) addWithRequirements(ctx context.Context, c *client.Client, s *client.Summary) ([]Change, error) {
	change := p.add(s, "")
	required, err := p.pinRequirements(ctx, c, s)
	return append([]Change{change}, required...), err
}

func (p *Project) toPin(
	ctx context.Context, c *client.Client, ref string, revision *int,
) (s *client.Summary, err error) {
	if revision != nil {
		response, failure := client.FindRevision(ctx, c, c.Scope(), ref, *revision)
		if bad, ok := errors.AsType[*client.Error](failure); ok && bad.Problem.Field == skill.InPins {
			response, failure = client.FindRevision(ctx, c, nil, bad.Problem.Value, *revision) // to replace a bad pin
		}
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
	case s.Collection() != "" && s.IsParts():
		return nil, skill.ErrParts(s.Collection())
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
	if p.Lock.byName(s.QualifiedName) != nil {
		return Change{"skipped", s.QualifiedName, "another skill is pinned under this name; unpin that one first"}
	}
	p.Lock.Pins = append(p.Lock.Pins, pinOf(s))
	return Change{"pinned", s.QualifiedName, fmt.Sprint("revision ", s.Provenance.Revision, why)}
}

// pinRequirements passes over one whose name means another skill in the scope, since its pin would take that name.
// In a complete lock it would not, if the manifest has its collection.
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
		if required.Required || p.Lock.ByID(required.Id) != nil ||
			slices.ContainsFunc(p.Manifest.Names(skill.InExclude), excludes) {
			continue
		}
		holder, _ := client.FindSkill(ctx, c, c.Scope(), required.Slug, false)
		nameIsFree := holder.FindSkill == nil || holder.FindSkill.Id == required.Id
		if nameIsFree || p.Lock.Complete && p.hasCollection(required.Collection()) {
			changes = append(changes, p.add(&required, ", which "+s.Name+" requires"))
		}
	}
	return changes, nil
}

// Unpin drops some pins, or the whole lock. It needs a server only to keep a skill in a project whose lock is complete.
func (p *Project) Unpin(ctx context.Context, c *client.Client, refs []string) ([]Change, error) {
	chosen, err := choose(p.Lock.Pins, refs)
	if err != nil {
		return nil, err
	}
	before := p.Connect(c, nil).Shared()
	changes := unpinned(p.Lock.Drop(func(pin *Pin) bool { return slices.Contains(chosen, *pin) }))
	if !p.Lock.Complete {
		return changes, nil
	}
	if len(refs) == 0 {
		p.Lock.Complete = false
		return append(changes, Change{"removed", LockName, "new skills enter the project again"}), nil
	}
	for _, pin := range chosen {
		kept, err := p.keepFollowing(ctx, before, pin)
		if err != nil {
			return nil, err
		}
		changes = append(changes, kept...)
	}
	return changes, nil
}

// choose returns the pins that some names mean; all, if there are none.
func choose(pins []Pin, refs []string) ([]Pin, error) {
	for _, ref := range refs {
		if !slices.ContainsFunc(pins, func(pin Pin) bool { return pin.Is(ref) }) {
			var names []string
			for _, pin := range pins {
				names = append(names, pin.Name)
			}
			return nil, skill.Errorf(skill.NotFound, "%s is not pinned; the pins are: %s", skill.Quote(ref),
				cmp.Or(skill.ListNames(names, len(names)), "none"))
		}
	}
	return slices.DeleteFunc(slices.Clone(pins), func(pin Pin) bool {
		return len(refs) > 0 && !slices.ContainsFunc(refs, pin.Is)
	}), nil
}
