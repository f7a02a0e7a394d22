package project

import (
	"cmp"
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

// Use puts a collection or a skill in the scope. A complete lock pins what that brings. c has no scope.
func (p *Project) Use(ctx context.Context, c *client.Client, name string) ([]Change, error) {
	qualified := skill.ParseRef(name).Qualified
	collection, noCollection := client.GetCollection(ctx, c, name)
	switch {
	case qualified || client.HasCode(noCollection, skill.NotFound):
	case noCollection != nil:
		return nil, noCollection
	default:
		change, err := p.useCollection(collection.Collection)
		if err != nil {
			return nil, err
		}
		pinned, err := p.admitCollection(ctx, c, collection.Collection.Name)
		return append([]Change{change}, pinned...), err
	}
	s, err := p.findSkill(ctx, c, name)
	if client.HasCode(err, skill.NotFound) && noCollection != nil && !qualified {
		return nil, fmt.Errorf("%w\nand %s", noCollection, err.Error())
	} else if err != nil {
		return nil, err
	}
	change, err := p.useSkill(s)
	if err != nil {
		return nil, err
	}
	pinned, err := p.admitSkill(ctx, c, s)
	return append([]Change{change}, pinned...), err
}

func (p *Project) useCollection(collection *client.Collection) (Change, error) {
	if collection.Name == skill.CommonsName {
		changed, err := p.Manifest.SetCommons(true)
		return added(changed, skill.CommonsName, "a collection"), err
	}
	changed, err := p.Manifest.Add(skill.InCollections, collection.Name)
	return added(changed, collection.Name, fmt.Sprint("a collection; skills in it: ", collection.Skills.TotalCount)),
		err
}

func (p *Project) useSkill(s *client.Summary) (Change, error) {
	if err := checkApproved(s); err != nil {
		return Change{}, err
	}
	unexcluded, err := p.Manifest.Remove(skill.InExclude, func(have string) bool {
		return skill.SameName(have, manifestName(s)) || skill.SameName(have, s.Slug)
	})
	if err != nil || unexcluded != nil && p.hasCollection(s.Collection()) {
		return Change{"added", s.QualifiedName, "it is no longer excluded"}, err
	}
	changed, err := p.Manifest.Add(skill.InSkills, manifestName(s))
	return added(changed, s.QualifiedName, "a skill"), err
}

// manifestName is how a manifest names a skill.
func manifestName(s *client.Summary) string { return skill.RefIn(s.Collection(), s.Slug).String() }

// Namesakes says which of the project's shared skills go by their qualified names, because another has their own.
// It is nil if the scope cannot be listed, which the next command reports.
func (p *Project) Namesakes(ctx context.Context, c *client.Client) (notes []Change) {
	all, err := p.Connect(c, nil).Shared().ListAll(ctx, 0, false, true)
	if err != nil {
		return nil
	}
	holders := map[string]string{}
	for _, s := range all.Nodes {
		if !s.Aliased() {
			holders[s.Slug] = manifestName(&s)
		}
	}
	for _, s := range all.Nodes {
		if s.Aliased() {
			holder := cmp.Or(holders[s.Slug], "a skill that cannot be delivered")
			notes = append(notes, Change{
				"kept", manifestName(&s),
				fmt.Sprintf("use this full name for it, since %s alone means %s", s.Slug, holder),
			})
		}
	}
	return notes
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

func unpinned(pins []Pin) (changes []Change) {
	for _, pin := range pins {
		changes = append(changes, Change{"unpinned", pin.Name, fmt.Sprint("was revision ", pin.Revision)})
	}
	return changes
}
