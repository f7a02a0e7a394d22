package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A layer holds its plugin's parts apart from its skills, so no list, match, reference or plain name leads to them.
// Only their id and COLLECTION:NAME do, with which people read, review and recall them.

// PartsOf returns the live parts of a collection's plugin; nil if it has none.
func (cs Collections) PartsOf(c *skill.Collection) *Entry {
	if !cs.view.Sees(c.Location()) {
		return nil
	}
	return cs.view.snapshot.layer(c.Location()).parts
}

// PluginOf returns what a collection's plugin is made of, given the view that has its skills.
func (v *View) PluginOf(c *skill.Collection) delivery.PluginSource {
	source := delivery.PluginSource{
		Collection: c.Name(), Description: c.Description, ContentDigest: v.ContentDigest(),
		AllowExecutables: c.AllowExecutables,
	}
	if parts := v.Collections().PartsOf(c); parts != nil {
		source.Parts = v.Delivery(parts, skill.CLI)
	}
	return source
}

// partsNamed returns the parts that COLLECTION:NAME means; nil if it means none.
func (v *View) partsNamed(ref string) *Entry {
	if location, slug, ok := v.Split(ref); ok {
		return v.snapshot.layer(location).partsWith(slug)
	}
	return nil
}

func (l *layer) partsWith(slug string) *Entry {
	if l.parts != nil && l.parts.slug == slug {
		return l.parts
	}
	return nil
}

// OnlySkill passes on what a lookup found for an agent, unless that is a plugin's parts.
func OnlySkill(e *Entry, err error) (*Entry, error) {
	if err == nil && e.IsParts() {
		return nil, skill.ErrParts(e.Collection.Name())
	}
	return e, err
}

// subagents returns the names of those in the layer's plugin, in lower case.
func (l *layer) subagents() map[string]bool {
	if l.parts == nil || l.location.Owner != "" {
		return nil
	}
	names := map[string]bool{}
	for _, name := range l.parts.Parts().SubagentNames() {
		names[strings.ToLower(name)] = true
	}
	return names
}

// namedSubagents returns those of some subagents that a skill names.
func (e *Entry) namedSubagents(subagents map[string]bool) []string {
	if len(subagents) == 0 || e.IsParts() {
		return nil
	}
	agent, _ := e.Frontmatter.Object()["agent"].(string)
	return skill.NamedSubagents("agent: "+agent+"\n"+e.Body(), e.slug, subagents)
}

// linkSubagents returns the edit that gives the skills of a layer the subagents that they name. was is the layer
// before an edit, and l the layer after it. It reads every skill only if the subagents have changed.
func (s *Snapshot) linkSubagents(was, l *layer, edit *layerEdit) *layerEdit {
	if was.parts == nil && l.parts == nil {
		return nil
	}
	subagents, candidates := l.subagents(), edit.add
	if was.parts != l.parts && !maps.Equal(was.subagents(), subagents) {
		candidates = l.bySlug.Values()
	}
	edits := map[skill.Location]*layerEdit{}
	for _, e := range candidates {
		if named := e.namedSubagents(subagents); !slices.Equal(named, e.Subagents) {
			linked := *e
			linked.Subagents = named
			s.replace(edits, e.ID, s.definitions.resolve(linked, e.Body()))
		}
	}
	return edits[l.location]
}
