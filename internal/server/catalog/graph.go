package catalog

import (
	"cmp"
	"slices"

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
	// collection is the part before any colon.
	collection string
}

// referencesOf takes those of the analysis, if there is one and no rule can add to them.
func referencesOf(s *skill.Skill, analysis *skill.Analysis) (all []reference) {
	var found []skill.Reference
	if analysis != nil && len(s.Rules) == 0 {
		found = analysis.References
	} else {
		found = s.SkillReferences(s.Rules)
	}
	for _, r := range found {
		all = append(all, reference{r, r.Keys(), r.Collection()})
	}
	return all
}

// References returns the skills that e refers to, each once, in order of appearance.
func (gr Graph) References(e *Entry) []Reference {
	var found []Reference
	for _, r := range e.references {
		target := gr.target(e, r)
		earlier := slices.IndexFunc(found, func(f Reference) bool { return target != nil && f.Skill == target })
		switch {
		case target != nil && e.isOrHides(target):
		case target == nil && r.Tentative && !gr.meantArchived(e, r):
		case earlier >= 0:
			found[earlier].Required = found[earlier].Required || r.Required
		default:
			found = append(found, Reference{Name: r.Name, Required: r.Required, Skill: target})
		}
	}
	return found
}

// ByNeed parts some skills that refer to s into those that require it, and those that only mention it.
func (gr Graph) ByNeed(referrers []*Entry, s *skill.Skill) (requiring, mentioning []*Entry) {
	for _, from := range referrers {
		if gr.requires(from, s) {
			requiring = append(requiring, from)
		} else {
			mentioning = append(mentioning, from)
		}
	}
	return requiring, mentioning
}

// requires goes by the name where a reference leads nowhere, as one to a skill that is not live does.
func (gr Graph) requires(from *Entry, s *skill.Skill) bool {
	return slices.ContainsFunc(gr.References(from), func(r Reference) bool {
		if r.Skill != nil {
			return r.Required && r.Skill.ID == s.ID
		}
		return r.Required && slices.Contains(skill.Reference{Name: r.Name}.Keys(), s.Slug())
	})
}

// Requirements returns the live skills that e requires, and those that they require, nearest first.
func (gr Graph) Requirements(e *Entry) []*Entry {
	found := []*Entry{e}
	for i := 0; i < len(found); i++ {
		for _, r := range found[i].references {
			if !r.Required || len(found) > skill.MaxRequirements {
				continue
			}
			if target := gr.target(found[i], r); target != nil && !e.isOrHides(target) &&
				!slices.Contains(found, target) {
				found = append(found, target)
			}
		}
	}
	return found[1:]
}

// isOrHides reports whether a reference from e to another is one to itself,
// as that of a private copy to its original is.
func (e *Entry) isOrHides(other *Entry) bool {
	return e.ID == other.ID || e.slug == other.slug && e.Collection == other.Collection
}

// target returns the live skill that a reference leads to, by its name or a former one; nil if there is none.
func (gr Graph) target(from *Entry, r reference) *Entry {
	e := gr.named(from, r)
	if e == nil {
		e = gr.renamed(from, r)
	}
	if e != nil && r.Required && !gr.binds(from, e) {
		return nil
	}
	return e
}

// renamed returns the live skill whose former name a reference has; nil if there is none.
func (gr Graph) renamed(from *Entry, r reference) *Entry {
	locations := []skill.Location{from.Location, {}}
	if named, ok := gr.view.Collections().LocationNamed(r.collection); ok {
		locations = []skill.Location{named}
	}
	if e := gr.view.formerly(locations, r.keys[len(r.keys)-1]); e != nil && e.Live() && !r.Tentative {
		return e
	}
	return nil
}

// named returns the live skill that has a reference's name; nil if there is none.
// A skill may have the whole name "ce:review".
// Otherwise that is in the collection "ce", and without such a one it is "review".
func (gr Graph) named(from *Entry, r reference) *Entry {
	name := r.keys[len(r.keys)-1]
	if whole := gr.near(from, r.keys[0]); len(r.keys) == 1 || whole != nil && !gr.view.displaces(whole, r.Name) {
		return whole
	}
	if location, ok := gr.view.Collections().LocationNamed(r.collection); ok {
		if e := gr.view.at(location, name); e != nil || from.Collection != "" {
			return e
		}
	}
	return gr.near(from, name)
}

// near looks for a slug in a skill's own collection, then in the scope, then in the commons.
// A private skill hides one of the commons.
func (gr Graph) near(from *Entry, slug string) *Entry {
	own := gr.view.at(skill.Location{Collection: from.Collection}, slug)
	if own != nil && from.Collection != "" {
		return own
	}
	inScope := gr.view.withSlugOrFolder(slug)
	switch {
	case own == nil && (gr.view.barred[slug] != nil || gr.view.snapshot.layer(from.Location).recalledAs(slug) != nil):
		return nil // no other skill takes the place of one that was taken back
	case from.Collection != "":
		return cmp.Or(inScope, gr.view.at(skill.Location{}, slug))
	case inScope != nil && (inScope.Collection == "" || from.Owner != ""):
		return inScope
	}
	return cmp.Or(own, inScope) // its own is the commons
}

func (gr Graph) meantArchived(from *Entry, r reference) bool {
	layers := append(slices.Clone(gr.view.layers), gr.view.snapshot.layer(from.Location))
	return gr.view.archived(r.Name) != nil || slices.ContainsFunc(r.keys, func(slug string) bool {
		return lastArchived(layers, slug) != nil
	})
}

// ReferencedBy returns the live skills that refer to e, in order of name.
// For a skill that is not live, they are those that name it in vain.
func (gr Graph) ReferencedBy(e *Entry) []*Entry {
	newest := gr.view.withID(e.ID)
	if newest == nil || newest.Archived() {
		e = cmp.Or(newest, e)
		return gr.Dependents(e.Location, e.slug)
	}
	var found []*Entry
	for _, slug := range slices.AppendSeq([]string{newest.slug}, under(gr.view.snapshot.formerNames.bySkill, e.ID)) {
		found = append(found, gr.referring(slug, func(from *Entry, r reference) bool {
			return from.ID != e.ID && gr.target(from, r) == newest
		})...)
	}
	return slices.Compact(sortByName(found))
}

// Dependents returns the live skills that refer to a slug that a location once had, and that no skill has for them.
func (gr Graph) Dependents(location skill.Location, slug string) []*Entry {
	return gr.referring(slug, func(from *Entry, r reference) bool {
		couldMean := location.Collection == "" || from.Collection == location.Collection ||
			r.collection == location.Collection.Name()
		return couldMean && gr.named(from, r) == nil
	})
}

func (gr Graph) referring(slug string, means func(from *Entry, r reference) bool) []*Entry {
	return slices.DeleteFunc(gr.Using(skill.KindSkill, slug), func(from *Entry) bool {
		return !slices.ContainsFunc(from.references, func(r reference) bool {
			return slices.Contains(r.keys, slug) && means(from, r)
		})
	})
}

// Using returns the live skills, of every collection that the viewer sees, that use the name of a tool, rule or schema,
// in order of name.
func (gr Graph) Using(kind skill.Kind, name string) []*Entry {
	var found []*Entry
	for e := range gr.view.snapshot.links.to(kind, name) {
		if gr.shows(e) {
			found = append(found, e)
		}
	}
	return sortByName(found)
}

// ToolUsage is Using for every tool that a live skill mentions, and for every name on a whitelist, known or not.
func (gr Graph) ToolUsage() map[string][]*Entry {
	usage := map[string][]*Entry{}
	for link := range gr.view.snapshot.links.ofKind(skill.KindTool) {
		if gr.shows(link.from) {
			usage[link.name] = append(usage[link.name], link.from)
		}
	}
	for _, users := range usage {
		sortByName(users)
	}
	return usage
}

// ToolsOf returns the registry's tools that e lists or names, archived ones too, sorted by name.
func (d Dictionary) ToolsOf(e *Entry) []skill.Tool {
	var tools []skill.Tool
	for _, name := range e.tools {
		if tool, ok := d.view.snapshot.definitions.tools.Get(name); ok {
			tools = append(tools, tool)
		}
	}
	return tools
}

// shows reports whether e is a live skill that the viewer sees, and that no private one hides.
func (gr Graph) shows(e *Entry) bool {
	if !e.Live() || !gr.view.Sees(e.Location) {
		return false
	}
	winner := gr.view.withSlug(e.slug)
	return e.Location != (skill.Location{}) || winner == nil || winner.Owner == ""
}

// Names returns the names of some skills.
func Names(entries []*Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.QualifiedName())
	}
	return names
}

// graphKey orders skills by slug, so that capitals do not come first, and gives namesakes their own places.
func (e *Entry) graphKey() string { return pair(pair(e.slug, e.Collection), e.ID) }

// sortByName sorts by graphKey, without making the keys.
func sortByName(entries []*Entry) []*Entry {
	slices.SortFunc(entries, func(a, b *Entry) int {
		return cmp.Or(cmp.Compare(a.slug, b.slug), cmp.Compare(a.Collection, b.Collection), cmp.Compare(a.ID, b.ID))
	})
	return entries
}
