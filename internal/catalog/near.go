package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func (v *View) notFound(ref string) error { return notFound("skill", ref, names(v.Skills())) }

func names(entries iter.Seq[*Entry]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for e := range entries {
			if !yield(e.Name) {
				return
			}
		}
	}
}

// notFound quotes a name that matched nothing, and offers up to three near ones.
func notFound(what, name string, candidates iter.Seq[string]) error {
	hint := ""
	if near := nearest(name, candidates); len(near) > 0 {
		hint = "; did you mean " + strings.Join(near, ", ") + "?"
	}
	return skill.Errorf(skill.NotFound, "no %s is named %s%s", what, skill.Quote(name), hint)
}

// nearest returns, quoted, the candidates that are a few slips of the finger from name or that contain it.
func nearest(name string, candidates iter.Seq[string]) []string {
	type scored struct {
		name     string
		distance int
	}
	const most, shortestPart = 3, 3
	wanted := skill.Slug(skill.Shorten(name, skill.MaxNameLength))
	slips := max(2, len(wanted)/4)
	var near []scored
	for candidate := range candidates {
		slug := skill.Slug(candidate)
		part := len(wanted) >= shortestPart && strings.Contains(slug, wanted)
		if part || max(len(slug)-len(wanted), len(wanted)-len(slug)) <= slips {
			if distance := levenshtein.ComputeDistance(wanted, slug); part || distance <= slips {
				near = append(near, scored{candidate, distance})
			}
		}
	}
	slices.SortFunc(near, func(a, b scored) int { return cmp.Or(a.distance-b.distance, strings.Compare(a.name, b.name)) })
	var quoted []string
	for _, n := range near[:min(most, len(near))] {
		quoted = append(quoted, strconv.Quote(n.name))
	}
	return quoted
}
