package catalog

import (
	"iter"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// affectedBy returns, by id, the skills that may resolve differently after a delta's tools and schemas.
// It finds them through the links and the search index, and so does not visit the library.
func (s *Snapshot) affectedBy(delta *skill.Delta) map[string]*Entry {
	affected := map[string]*Entry{}
	add := func(entries iter.Seq[*Entry]) {
		for e := range entries {
			affected[e.ID], _ = s.byID.Get(e.ID) // an index has the entry as it was first resolved
		}
	}
	for _, tool := range delta.Tools {
		old, known := s.definitions.tools.Get(tool.Name)
		if !known || old.Command() != tool.Command() {
			add(s.links.to(skill.KindTool, tool.Name))
		}
		if !known {
			add(s.mayMention(tool.Name))
		}
	}
	for _, schema := range delta.Schemas {
		add(s.links.to(skill.KindSchema, schema.Name))
	}
	for _, name := range delta.DeletedSchemas {
		add(s.links.to(skill.KindSchema, name))
	}
	if len(delta.Tools)+len(delta.Schemas) > 0 {
		add(s.links.to(pastTheCap, ""))
	}
	return affected
}

// ReviewedUsers returns the reviewed collections in which a live skill would deliver something else
// after a delta's tools and schemas. Like Advance, it must not run beside another Advance.
func (s *Snapshot) ReviewedUsers(delta *skill.Delta) (found []skill.CollectionID) {
	next := s.definitions.after(delta)
	for _, e := range s.affectedBy(delta) {
		if !e.Live() || e.Owner != "" || !s.collections.byID[e.Collection].Review ||
			slices.Contains(found, e.Collection) {
			continue
		}
		if next.resolve(*e, e.Body()).digest != e.digest {
			found = append(found, e.Collection)
		}
	}
	slices.Sort(found)
	return found
}

// Alters reports whether any of some skills would deliver something else after a delta's tools and schemas.
// Like Advance, it must not run beside another Advance.
func (s *Snapshot) Alters(delta *skill.Delta, skills []skill.Skill) bool {
	next := s.definitions.after(delta)
	return slices.ContainsFunc(skills, func(sk skill.Skill) bool {
		e := newEntry(sk, nil)
		return next.resolve(*e, sk.Body).digest != s.definitions.resolve(*e, sk.Body).digest
	})
}

// mayMention yields the skills whose body or rules hold a name.
func (s *Snapshot) mayMention(name string) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for _, e := range s.candidatesFor(name) {
			if strings.Contains(e.Body(), name) && !yield(e) {
				return
			}
		}
		for link := range s.links.ofKind(skill.KindRule) {
			rule := skill.FindRule(link.from.Rules, link.name)
			if rule != nil && strings.Contains(rule.CLI, name) && !yield(link.from) {
				return
			}
		}
	}
}

// candidatesFor returns the skills that have the words of a name.
// For a name such as "do", which no index holds, that is all.
func (s *Snapshot) candidatesFor(name string) (found []*Entry) {
	for _, x := range s.indexes.Values() {
		for _, index := range []search.Index[*Entry]{x.matchable, x.unmatched} {
			holders, ok := index.Holding(name)
			if !ok {
				return s.byID.Values()
			}
			found = slices.AppendSeq(found, holders)
		}
	}
	return found
}
