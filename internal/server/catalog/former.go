package catalog

import (
	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// formerNames has the id of the last skill that gave up each slug at each location. Its copies share their nodes.
type formerNames struct {
	// bySkill has the slugs, by a skill's id and then the slug.
	byName, bySkill *btree.Map[string, string]
}

func newFormerNames() formerNames {
	return formerNames{&btree.Map[string, string]{}, &btree.Map[string, string]{}}
}

func (f formerNames) after(given []skill.FormerName) formerNames {
	if len(given) == 0 {
		return f
	}
	next := formerNames{f.byName.Copy(), f.bySkill.Copy()}
	for _, one := range given {
		slug := skill.Slug(one.Name)
		next.byName.Set(pair(keyOf(one.Location), slug), one.SkillID)
		next.bySkill.Set(pair(one.SkillID, slug), slug)
	}
	return next
}

// formerly returns the skill that gave up a slug at the first of some locations where one did; nil if there is none.
// A name stops leading there once another skill has taken it, even if that is archived since.
func (v *View) formerly(locations []skill.Location, slug string) *Entry {
	for _, location := range locations {
		l := v.snapshot.layer(location)
		if l.find(slug) != nil || lastArchived([]*layer{l}, slug) != nil {
			return nil
		}
		if id, ok := v.snapshot.formerNames.byName.Get(pair(keyOf(location), slug)); ok {
			if e := v.withID(id); e != nil && !e.IsParts() {
				return e
			}
		}
	}
	return nil
}

// Renamed returns the skill, in any state, that ref is a former name of; nil if there is none.
func (v *View) Renamed(ref string) *Entry {
	if location, slug, qualified := v.Split(ref); qualified {
		return v.formerly([]skill.Location{location}, slug)
	}
	slug := SlugOf(ref)
	if e := v.formerly(v.Locations(), slug); e != nil && v.barred[slug] == nil && v.admits(e) {
		return e
	}
	for _, id := range v.namedIDs { // whose collections the scope need not have
		if e := v.withID(id); e != nil && v.barred[slug] == nil && v.formerly([]skill.Location{e.Location}, slug) == e {
			return e
		}
	}
	return nil
}

// orRenamed gives a reader the live skill that ref is a former name of, in place of the error that there is none.
func (v *View) orRenamed(ref string, notFound error) (*Entry, error) {
	e := v.Renamed(ref)
	switch {
	case e == nil || !skill.Is(notFound, skill.NotFound):
		return nil, notFound
	case e.Recall != nil:
		return nil, e.Recall.Err()
	case !e.Live():
		return nil, notFound
	}
	found := *e
	found.askedAs = ref
	return &found, nil
}

// Follow is Find for a reader, whom a former name leads to the skill too. A write must name the skill as it is.
func (v *View) Follow(ref string) (*Entry, error) {
	e, err := v.Find(ref)
	if err != nil {
		return v.orRenamed(ref, err)
	}
	return e, nil
}
