package importer

import (
	"cmp"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// minLikeness is the share of its text that a skill keeps when it is renamed and its folder is too.
	minLikeness = 0.6
	// maxCompared bounds the skills that are fetched to be compared.
	maxCompared = 200
)

// mayReplace reports whether a new name could be that of a skill that seems to have left.
func (c *candidate) mayReplace(s client.Summary) bool {
	return c.replaces == "" && c.from != nil && !c.IsParts() && !s.IsParts() &&
		skill.SameRepository(c.from.URL, s.Provenance.Source.Url)
}

// pairByFolder takes a new name in the folder of a skill that has left for that skill's.
func (p *plan) pairByFolder() {
	p.left = slices.DeleteFunc(p.left, func(s client.Summary) bool {
		for _, c := range p.fresh {
			if c.mayReplace(s) && c.from.Path == s.Provenance.Source.Path {
				c.replaces = s.Id
				return true
			}
		}
		return false
	})
}

// toCompare returns the skills whose bodies pairByText needs.
func (p *plan) toCompare() (skills []client.Summary) {
	for _, s := range p.left[:min(len(p.left), maxCompared)] {
		if slices.ContainsFunc(p.fresh, func(c *candidate) bool { return c.mayReplace(s) }) {
			skills = append(skills, s)
		}
	}
	return skills
}

// pairByText takes a new name for that of the most alike skill that has left. bodies has theirs by id.
func (p *plan) pairByText(bodies map[string]string) {
	type pairing struct {
		renamed  *candidate
		old      client.Summary
		likeness float64
	}
	var pairings []pairing
	lines := map[*candidate]map[string]bool{}
	for _, s := range p.toCompare() {
		old := skill.Lines(s.Description, bodies[s.Id])
		for _, c := range p.fresh {
			if lines[c] == nil {
				lines[c] = skill.Lines(c.Description, c.Body)
			}
			if like := skill.Likeness(old, lines[c]); like >= minLikeness {
				pairings = append(pairings, pairing{c, s, like})
			}
		}
	}
	slices.SortStableFunc(pairings, func(a, b pairing) int { return cmp.Compare(b.likeness, a.likeness) })
	paired := map[string]bool{}
	for _, pair := range pairings {
		if !paired[pair.old.Id] && pair.renamed.mayReplace(pair.old) {
			pair.renamed.replaces = pair.old.Id
			paired[pair.old.Id] = true
		}
	}
	p.left = slices.DeleteFunc(p.left, func(s client.Summary) bool { return paired[s.Id] })
}
