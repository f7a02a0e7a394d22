package importer

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// leastLikeness is the share of its text that a skill keeps when it is renamed and its folder is too.
	leastLikeness = 0.6
	// mostCompared bounds the skills that are fetched to be compared.
	mostCompared = 200
)

// linkRenames pairs new names with skills that seem to have left: first by their folders, and then by their text. It returns the unpaired skills.
func (im *Importer) linkRenames(ctx context.Context, fresh []*candidate, left []client.Summary) ([]client.Summary, error) {
	paired := map[string]bool{}
	sameSource := func(c *candidate, s client.Summary) bool {
		return c.replaces == "" && !paired[s.Id] && c.from != nil && skill.SameRepository(c.from.URL, s.Provenance.Source.Url)
	}
	for _, s := range left {
		if at := slices.IndexFunc(fresh, func(c *candidate) bool {
			return c.from != nil && c.from.Path == s.Provenance.Source.Path && sameSource(c, s)
		}); at >= 0 {
			fresh[at].replaces, paired[s.Id] = s.Id, true
		}
	}
	type pairing struct {
		c        *candidate
		s        client.Summary
		likeness float64
	}
	var pairings []pairing
	lines := map[*candidate]map[string]bool{}
	for _, s := range left[:min(len(left), mostCompared)] {
		if !slices.ContainsFunc(fresh, func(c *candidate) bool { return sameSource(c, s) }) {
			continue
		}
		response, err := client.GetSkill(ctx, im.Client, nil, s.Id, false, string(skill.CLI))
		if err != nil {
			return nil, err
		}
		old := skill.Lines(s.Description, response.FindSkill.Body)
		for _, c := range fresh {
			if lines[c] == nil {
				lines[c] = skill.Lines(c.Description, c.Body)
			}
			if like := likeness(old, lines[c]); like >= leastLikeness {
				pairings = append(pairings, pairing{c, s, like})
			}
		}
	}
	slices.SortStableFunc(pairings, func(a, b pairing) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, p := range pairings {
		if sameSource(p.c, p.s) {
			p.c.replaces, paired[p.s.Id] = p.s.Id, true
		}
	}
	return slices.DeleteFunc(left, func(s client.Summary) bool { return paired[s.Id] }), nil
}

// likeness is the share of the longer of two texts that lies in lines which both have.
func likeness(a, b map[string]bool) float64 {
	return float64(skill.SharedBytes(a, b)) / float64(max(1, skill.SharedBytes(a, a), skill.SharedBytes(b, b)))
}
