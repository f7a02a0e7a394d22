package project

import (
	"context"
	"errors"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A requiredError refuses to drop or to pin what an admin has put in every project.
type requiredError struct{ name, collection, verb string }

func (e requiredError) Error() string {
	return skill.Quote(e.name) + " cannot be " + e.verb + ", because " + e.reason()
}

func (e requiredError) Unwrap() error { return &skill.Error{Code: skill.Forbidden, Message: e.Error()} }

func (e requiredError) reason() string {
	return "an admin has made the collection " + e.collection + " required in every project"
}

// Unuse takes a collection or a skill out of the scope, with its pins. A name that the manifest lists needs no server.
func (p *Project) Unuse(ctx context.Context, c *client.Client, name string) ([]Change, error) {
	listed, err := p.Manifest.Remove(skill.InCollections, func(have string) bool { return skill.SameName(have, name) })
	if err != nil {
		return nil, err
	}
	if listed == nil && !skill.SameName(name, skill.CommonsName) {
		return p.unuseSkill(ctx, c, name)
	}
	name = skill.Slug(name)
	removed := Change{"removed", name, "a collection"}
	if required := checkOptional(ctx, c, name); required != nil && listed == nil {
		return nil, *required
	} else if required != nil {
		removed.Detail = "only its line; its skills stay, because " + required.reason()
	}
	if name == skill.CommonsName {
		_, err = p.Manifest.SetCommons(false)
	}
	return append([]Change{removed}, p.unpinCollection(name)...), err
}

// checkOptional is nil unless the server says that a collection is required.
func checkOptional(ctx context.Context, c *client.Client, name string) *requiredError {
	response, err := client.GetCollection(ctx, c, name)
	if err != nil || !response.Collection.Required {
		return nil //nolint:nilerr // a collection that is gone or hidden must still be removable
	}
	return &requiredError{response.Collection.Name, response.Collection.Name, "dropped"}
}

func (p *Project) unuseSkill(ctx context.Context, c *client.Client, name string) (changes []Change, _ error) {
	listed, err := p.Manifest.Remove(skill.InSkills, func(have string) bool { return means(name, have) })
	if err != nil {
		return nil, err
	}
	for _, removed := range listed {
		changes = append(changes, Change{"removed", removed, "a skill"})
	}
	changes = append(changes, unpinned(p.Lock.Drop(func(pin *Pin) bool { return pin.Is(name) }))...)
	excluded, err := p.exclude(ctx, c, name)
	required, isRequired := errors.AsType[requiredError](err)
	switch {
	case err == nil:
		return append(changes, excluded), nil
	case isRequired && listed != nil:
		return append(changes, Change{"kept", required.name, "it stays, because " + required.reason()}), nil
	case isRequired:
		return nil, err
	case changes != nil: // it was listed, and nothing else is known to bring it
		return changes, nil
	}
	if required := checkOptional(ctx, c, name); required != nil {
		return nil, *required
	}
	return nil, err
}

// exclude leaves out a skill that the scope's collections bring, or would at the next update.
func (p *Project) exclude(ctx context.Context, c *client.Client, name string) (Change, error) {
	c = p.open(c)
	response, err := client.FindSkill(ctx, c, c.Scope(), name, false)
	if err != nil {
		return Change{}, err
	}
	s := response.FindSkill
	if s.Required {
		return Change{}, requiredError{s.QualifiedName, s.Collection(), "dropped"}
	}
	all, err := c.ListAll(ctx, 0, false, true)
	if err != nil {
		return Change{}, err
	}
	if !slices.ContainsFunc(all.Nodes, func(have client.Summary) bool { return have.Id == s.Id }) {
		return Change{}, skill.Errorf(skill.NotFound, "%q is not among this project's skills", s.QualifiedName)
	}
	ref := skill.ParseRef(name).Canonical()
	if !ref.Qualified && ref.Name != s.Slug && !ref.IsID() { // a former name excludes nothing
		ref = skill.ParseRef(manifestName(s))
	}
	_, err = p.Manifest.Add(skill.InExclude, ref.String())
	return Change{"excluded", s.QualifiedName, ""}, err
}

// unpinCollection drops the pins of a collection's skills, but for those that the manifest names.
func (p *Project) unpinCollection(collection string) []Change {
	return unpinned(p.Lock.Drop(func(pin *Pin) bool {
		return collectionOf(pin.Name) == collection && !slices.ContainsFunc(p.Manifest.Names(skill.InSkills), pin.Is)
	}))
}
