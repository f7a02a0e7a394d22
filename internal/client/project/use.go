package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Connect returns a client in the project's scope. warn may be nil.
func (p *Project) Connect(c *client.Client, warn func(string)) *client.Client {
	if p == nil {
		return c
	}
	return c.With(client.Selection{Scope: p.Scope(), Explain: p.Explain, Warn: warn, Project: p.Settings()})
}

// A Change is one edit of a project.
type Change struct {
	// Action is what was done, as a past participle.
	Action string `json:"action"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
}

// Use puts a collection or a skill in the scope. c has no scope.
func (p *Project) Use(ctx context.Context, c *client.Client, name string) (Change, error) {
	m := p.Manifest
	qualified := skill.ParseRef(name).Qualified
	collection, noCollection := client.GetCollection(ctx, c, name)
	switch {
	case qualified || client.HasCode(noCollection, skill.NotFound):
	case noCollection != nil:
		return Change{}, noCollection
	case collection.Collection.Name == skill.CommonsName:
		changed, err := m.SetCommons(true)
		return added(changed, skill.CommonsName, "a collection"), err
	default:
		changed, err := m.Add(skill.InCollections, collection.Collection.Name)
		return added(changed, collection.Collection.Name,
			fmt.Sprintf("a collection; skills in it: %d", collection.Collection.Skills.TotalCount)), err
	}
	s, err := p.findSkill(ctx, c, name)
	if client.HasCode(err, skill.NotFound) && noCollection != nil && !qualified {
		return Change{}, fmt.Errorf("%w\nand %s", noCollection, err.Error())
	} else if err != nil {
		return Change{}, err
	}
	if err := checkApproved(s); err != nil {
		return Change{}, err
	}
	ref := skill.RefIn(s.Collection(), s.Slug).String()
	unexcluded, err := m.Remove(skill.InExclude, func(have string) bool {
		return skill.SameName(have, ref) || skill.SameName(have, s.Slug)
	})
	if err != nil || unexcluded != nil && p.hasCollection(s.Collection()) {
		return Change{"added", s.QualifiedName, "it is no longer excluded"}, err
	}
	changed, err := m.Add(skill.InSkills, ref)
	return added(changed, s.QualifiedName, "a skill"+p.hiddenBy(ref, s.Slug)), err
}

// hiddenBy remarks on a skill that the manifest names before ref, and that has the same slug.
func (p *Project) hiddenBy(ref, slug string) string {
	named := p.Manifest.Names(skill.InSkills)
	first := slices.IndexFunc(named, func(have string) bool { return means(slug, have) })
	if first < 0 || skill.SameName(named[first], ref) || !skill.ParseRef(named[first]).Qualified {
		return ""
	}
	return fmt.Sprintf("; %s has its name and wins, until `skillgraph unuse %[1]s`",
		skill.ParseRef(named[first]).Canonical())
}

func added(changed bool, name, detail string) Change {
	if changed {
		return Change{"added", name, detail}
	}
	return Change{"unchanged", name, detail}
}

func (p *Project) hasCollection(name string) bool {
	return name == skill.CommonsName && p.Manifest.Commons() ||
		slices.ContainsFunc(p.Manifest.Names(skill.InCollections), func(have string) bool {
			return skill.SameName(have, name)
		})
}

// findSkill looks for a shared skill in the project's collections and the commons,
// and then in any one collection that has the name.
func (p *Project) findSkill(ctx context.Context, c *client.Client, ref string) (*client.Summary, error) {
	all, err := client.CountCollections(ctx, c)
	if err != nil {
		return nil, err
	}
	var chosen, others []string
	for _, collection := range all.Collections {
		if p.hasCollection(collection.Name) && collection.Name != skill.CommonsName {
			chosen = append(chosen, collection.Name)
		} else if collection.Name != skill.CommonsName {
			others = append(others, collection.Name)
		}
	}
	response, notFound := client.FindSkill(ctx, c, &skill.Scope{Collections: chosen, Private: new(false)}, ref, false)
	if notFound == nil && response.FindSkill.Collection() == "" {
		return nil, skill.Errorf(skill.Invalid,
			"%q is private, so nobody else could get it; your private skills are in every scope",
			response.FindSkill.Name)
	} else if !client.HasCode(notFound, skill.NotFound) || skill.ParseRef(ref).Qualified {
		return response.FindSkill, notFound
	}
	var found []*client.Summary
	for _, collection := range others {
		if response, err := client.FindSkill(ctx, c, nil, skill.RefIn(collection, ref).String(), false); err == nil {
			found = append(found, response.FindSkill)
		}
	}
	if len(found) != 1 {
		return nil, notFound // it names them
	}
	return found[0], nil
}

// Unuse takes a collection or a skill out of the scope, with its pins. A name that the manifest lists needs no server.
func (p *Project) Unuse(ctx context.Context, c *client.Client, name string) (changes []Change, _ error) {
	m := p.Manifest
	if skill.SameName(name, skill.CommonsName) {
		if _, err := m.SetCommons(false); err != nil {
			return nil, err
		}
	}
	collections, err := m.Remove(skill.InCollections, func(have string) bool { return skill.SameName(have, name) })
	if err != nil {
		return nil, err
	}
	if collections != nil || skill.SameName(name, skill.CommonsName) {
		return append([]Change{{"removed", skill.Slug(name), "a collection"}},
			p.unpinCollection(skill.Slug(name))...), nil
	}
	skills, err := m.Remove(skill.InSkills, func(have string) bool { return means(name, have) })
	if err != nil {
		return nil, err
	}
	for _, removed := range skills {
		changes = append(changes, Change{"removed", removed, "a skill"})
	}
	changes = append(changes, unpinned(p.Lock.Drop(func(pin *Pin) bool { return pin.Is(name) }))...)
	excluded, err := p.exclude(ctx, c, name)
	if err != nil && changes != nil { // it was listed, and nothing else is known to bring it
		return changes, nil
	}
	return append(changes, excluded...), err
}

// exclude leaves out a skill that the scope's collections bring.
func (p *Project) exclude(ctx context.Context, c *client.Client, name string) ([]Change, error) {
	inScope := p.Connect(c, nil).Shared()
	response, err := client.FindSkill(ctx, inScope, inScope.Scope(), name, false)
	if err != nil {
		return nil, err
	}
	s := response.FindSkill
	if same, err := client.FindSkill(ctx, inScope, inScope.Scope(), s.Slug, false); err != nil ||
		same.FindSkill.Id != s.Id {
		return nil, skill.Errorf(skill.NotFound, "%q is not among this project's skills", s.QualifiedName)
	}
	_, err = p.Manifest.Add(skill.InExclude, skill.ParseRef(name).Canonical().String())
	return []Change{{"excluded", s.QualifiedName, ""}}, err
}

// unpinCollection drops the pins of a collection's skills, but for those that the manifest names.
func (p *Project) unpinCollection(collection string) []Change {
	return unpinned(p.Lock.Drop(func(pin *Pin) bool {
		return collectionOf(pin.Name) == collection && !slices.ContainsFunc(p.Manifest.Names(skill.InSkills), pin.Is)
	}))
}

func unpinned(pins []Pin) (changes []Change) {
	for _, pin := range pins {
		changes = append(changes, Change{"unpinned", pin.Name, fmt.Sprint("was revision ", pin.Revision)})
	}
	return changes
}
