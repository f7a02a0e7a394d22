package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func (v *View) notFound(ref string) error {
	if e := v.lastArchived(skill.Slug(ref)); e != nil {
		return skill.Errorf(skill.NotFound, "no live skill is named %s; one is archived, and `skillgraph unarchive %s` brings it back", skill.Quote(ref), e.slug)
	}
	return notFound("skill", ref, names(v.Skills()))
}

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
	length := utf8.RuneCountInString(wanted)
	slips := min(max(2, length/4), length/2) // a short name must keep half of itself, or every other short one is near
	var near []scored
	for candidate := range candidates {
		slug := skill.Slug(candidate)
		part := len(wanted) >= shortestPart && strings.Contains(slug, wanted)
		if gap := utf8.RuneCountInString(slug) - length; part || max(gap, -gap) <= slips {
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
