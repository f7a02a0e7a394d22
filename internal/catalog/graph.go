package catalog

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Reference is a skill's reference to another, as one view resolves it.
type Reference struct {
	Name     string
	Required bool
	// Skill is nil if no live skill in the view has the name.
	Skill *Entry
}

// A reference is what a skill wrote, with the slugs that it may mean.
type reference struct {
	skill.Reference
	keys []string
}

func referencesOf(s *skill.Skill) (all []reference) {
	for _, r := range s.SkillReferences(s.Rules) {
		all = append(all, reference{r, r.Keys()})
	}
	return all
}

// References returns the skills that e refers to, each once, in order of appearance.
func (v *View) References(e *Entry) []Reference {
	var found []Reference
	for _, r := range e.references {
		target := v.target(r)
		earlier := slices.IndexFunc(found, func(f Reference) bool { return target != nil && f.Skill == target })
		switch {
		case target != nil && target.slug == e.slug:
		case target == nil && r.Tentative && !slices.ContainsFunc(r.keys, v.hasArchived):
		case earlier >= 0:
			found[earlier].Required = found[earlier].Required || r.Required
		default:
			found = append(found, Reference{Name: r.Name, Required: r.Required, Skill: target})
		}
	}
	return found
}

// Requirements returns the live skills that e requires, and those that they require, nearest first.
func (v *View) Requirements(e *Entry) []*Entry {
	found := []*Entry{e}
	for i := 0; i < len(found); i++ {
		for _, r := range found[i].references {
			if !r.Required || len(found) > skill.MaxRequirements {
				continue
			}
			if target := v.target(r); target != nil && target.slug != e.slug && !slices.Contains(found, target) {
				found = append(found, target)
			}
		}
	}
	return found[1:]
}

func (v *View) target(r reference) *Entry {
	for _, slug := range r.keys {
		if e := v.withSlugOrFolder(slug); e != nil {
			return e
		}
	}
	return nil
}

func (v *View) hasArchived(slug string) bool { return v.lastArchived(slug) != nil }

// ReferencedBy returns the live skills that refer to e, in order of name.
// For a skill that is not live, they are those that name it in vain.
func (v *View) ReferencedBy(e *Entry) []*Entry {
	if newest := v.withID(e.ID); newest != nil {
		e = newest
	}
	if live := v.withSlug(e.slug); live != nil && live.ID != e.ID {
		return nil // the name means that one
	}
	return v.referringTo(e.slug)
}

// Dependents returns the live skills that refer to a slug that no live skill has.
func (v *View) Dependents(slug string) []*Entry {
	if v.withSlug(slug) != nil {
		return nil
	}
	return v.referringTo(slug)
}

func (v *View) referringTo(slug string) []*Entry {
	target := v.withSlug(slug)
	means := func(r reference) bool { return slices.Contains(r.keys, slug) && v.target(r) == target }
	return slices.DeleteFunc(v.Using(skill.KindSkill, slug), func(e *Entry) bool {
		return e == target || !slices.ContainsFunc(e.references, means)
	})
}

// Using returns the live skills that use the name of a tool, rule or schema, in order of name.
func (v *View) Using(kind skill.Kind, name string) []*Entry {
	var found []*Entry
	for e := range v.snapshot.links.to(kind, name) {
		if v.shows(e) {
			found = append(found, e)
		}
	}
	return sortByName(found)
}

// ToolUsage is Using for every tool that a live skill mentions, and for every name on a whitelist, known or not.
func (v *View) ToolUsage() map[string][]*Entry {
	usage := map[string][]*Entry{}
	for link := range v.snapshot.links.ofKind(skill.KindTool) {
		if v.shows(link.from) {
			usage[link.name] = append(usage[link.name], link.from)
		}
	}
	for _, users := range usage {
		sortByName(users)
	}
	return usage
}

// ToolsOf returns the registry's tools that e lists or names, archived ones too, sorted by name.
func (v *View) ToolsOf(e *Entry) []skill.Tool {
	var tools []skill.Tool
	for _, name := range e.tools {
		if tool, ok := v.snapshot.definitions.tools.Get(name); ok {
			tools = append(tools, tool)
		}
	}
	return tools
}

// shows reports whether e is among the view's live skills.
func (v *View) shows(e *Entry) bool { return e.Live() && e.VisibleTo(v.user) && !v.shadowed(e) }

// Names returns the names of some skills.
func Names(entries []*Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}

func sortByName(entries []*Entry) []*Entry {
	slices.SortFunc(entries, func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}
