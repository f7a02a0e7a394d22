package catalog

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Filtered returns all the skills that a list with some options has, best fit first and then in order of slug.
func (v *View) Filtered(o ListOptions) ([]*Entry, error) {
	found, _, err := v.filter(o)
	return found, err
}

// filter also returns the key that they are sorted by.
func (v *View) filter(o ListOptions) (found []*Entry, key func(*Entry) string, _ error) {
	if len(o.Filter.Name) > 4*skill.MaxNameLength {
		return nil, nil, skill.Errorf(skill.TooLarge,
			"the name to find is longer than any name; the limit is %d characters", skill.MaxNameLength)
	}
	name := o.Filter.Name
	if ref := skill.ParseRef(name); ref.Qualified {
		if c := v.Collections().lookUp(skill.Slug(ref.Collection)); c != nil {
			v, name = v.Collections().View(c), ref.Name
		}
	}
	candidates := func(yield func(*Entry) bool) {
		for e := range v.all(o.Archived, "") {
			shown := o.IncludeUserOnly || !e.unlisted || o.Filter.UserOnly != nil
			if shown && o.Filter.Passes(e.Skill) && !yield(e) {
				return
			}
		}
	}
	keys := newNameQuery(name).keys(candidates)
	found = make([]*Entry, 0, len(keys))
	for e := range keys {
		found = append(found, e)
	}
	slices.SortFunc(found, func(a, b *Entry) int { return strings.Compare(keys[a], keys[b]) })
	return found, func(e *Entry) string { return keys[e] }, nil
}
