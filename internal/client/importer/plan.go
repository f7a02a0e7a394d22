package importer

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// coverage is the part of some sources that an import read.
type coverage struct {
	sources []skill.Source
	// plugins has the names of the only one that was read; nil if all were.
	plugins []string
}

// covers reports whether a place lies in what was read, so that a skill from there would have been found.
func (c coverage) covers(place *skill.Sourced) bool {
	if place == nil || c.plugins != nil && !slices.Contains(c.plugins, place.Plugin) {
		return false
	}
	return slices.ContainsFunc(c.sources, func(read skill.Source) bool {
		_, inside := skill.Within(cmp.Or(read.Dir, "."), place.Path)
		return inside && skill.SameRepository(read.URL, place.URL)
	})
}

// A reading is all that a plan knows of the files that an import read.
type reading struct {
	coverage
	force, keepCommands, commandsForNew bool
	// unread has the folders whose skills were refused, or are not checked out. Those have not left.
	unread map[string]bool
	// holdsSkill reports whether a folder on disk has a SKILL.md.
	holdsSkill func(folder string) bool
	// branchOf names the branch that a source has checked out; empty if none.
	branchOf func(skill.Source) string
}

// A plan is what an import is to do in one collection, as far as that depends on the source as a whole.
// What becomes of each skill that is sent is the registry's decision. Making a plan does no I/O of its own.
type plan struct {
	send     []*candidate
	refused  []refusal
	warnings []skillmd.Finding
	// fresh has the candidates whose names are new to the collection.
	fresh []*candidate
	// left has the stored skills that came from these sources, and are no longer in them.
	left []client.Summary
}

type refusal struct {
	name string
	skillmd.Finding
}

// newPlan compares candidates with the live skills of their collection.
func newPlan(r reading, candidates []*candidate, stored []client.Summary) *plan {
	p := &plan{}
	p.keepRefs(r, candidates, stored)
	unmatched := map[string]client.Summary{}
	for _, s := range stored {
		unmatched[s.Slug] = s
	}
	for _, c := range candidates {
		s, known := unmatched[c.Slug()]
		delete(unmatched, c.Slug())
		if !known {
			p.fresh = append(p.fresh, c)
		}
		wantsCommand := r.keepCommands && s.UserFacing || r.commandsForNew && !known
		if c.LacksCommand && wantsCommand {
			c.UserFacing = true
		}
		if was := s.Provenance.Source.Sourced(); !r.force && r.hasRival(c, was) {
			p.refuseRival(c, was)
			continue
		}
		p.send = append(p.send, c)
	}
	for _, s := range stored {
		was := s.Provenance.Source.Sourced()
		if _, missing := unmatched[s.Slug]; missing && r.covers(was) && !r.unread[was.Path] {
			p.left = append(p.left, s)
		}
	}
	p.pairByFolder()
	return p
}

// keepRefs keeps the ref that a pull follows when a checkout is imported, and says so if that is of another branch.
// It also says so when a URL changes the ref.
func (p *plan) keepRefs(r reading, candidates []*candidate, stored []client.Summary) {
	recorded := map[string]string{} // by the URL that was read
	for _, s := range stored {
		was := s.Provenance.Source.Sourced()
		if !r.covers(was) {
			continue
		}
		at := slices.IndexFunc(r.sources, func(read skill.Source) bool {
			return skill.SameRepository(read.URL, was.URL)
		})
		recorded[r.sources[at].URL] = was.Ref
	}
	const unnamed = "the default branch"
	for _, c := range candidates {
		if c.from == nil {
			continue
		}
		ref, known := recorded[c.from.URL]
		switch {
		case !known || ref == c.from.Ref:
		case c.fetched:
			p.warnOnce(c.from.URL, "a pull followed %s, and will now follow %s", cmp.Or(ref, unnamed),
				cmp.Or(c.from.Ref, unnamed))
		default:
			if branch := r.branchOf(c.from.Source); branch != "" && branch != ref {
				p.warnOnce(c.from.URL, "this checkout is of %s, but a pull still follows %s; "+
					"to change that, import the URL with #%[1]s", branch, cmp.Or(ref, unnamed))
			}
			c.from.Ref = ref
		}
	}
}

func (p *plan) warnOnce(where, format string, args ...any) {
	warning := skillmd.Finding{File: where, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(p.warnings, warning) {
		p.warnings = append(p.warnings, warning)
	}
}

// hasRival reports whether a candidate's namesake came from another folder of its repository, and is still there.
func (r reading) hasRival(c *candidate, was *skill.Sourced) bool {
	if c.from == nil || was == nil || !skill.SameRepository(was.URL, c.from.URL) {
		return false
	}
	elsewhere := was.Path != c.from.Path && fs.ValidPath(was.Path) && !r.covers(was)
	return elsewhere && r.holdsSkill(filepath.Join(c.root, was.Path))
}

func (p *plan) refuseRival(c *candidate, was *skill.Sourced) {
	message := fmt.Sprintf("%q came from %s in %s, and this one is from %s; ", c.Name, was.Path, was.URL, c.from.Path) +
		"import it into a collection of its own with --collection, or --force replaces it"
	p.refused = append(p.refused, refusal{
		c.Name, skillmd.Finding{File: c.file, Message: message, Code: skill.Conflict},
	})
}
