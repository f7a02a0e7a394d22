package catalog

import "github.com/skillgraph/skillgraph/internal/skill"

// A barrier stands where a scope would have a skill that it cannot be given. It keeps the skill's name from others.
type barrier struct {
	// collection is the name of the skill's, and err what a fetch gets.
	collection string
	err        error
}

// barrierOf returns the one that an id or a name means; nil if there is none.
func (v *View) barrierOf(ref string) *barrier {
	if b := v.barred[ref]; b != nil {
		return b
	}
	parsed := skill.ParseRef(ref)
	if b := v.barred[SlugOf(parsed.Name)]; b != nil &&
		(!parsed.Qualified || SlugOf(parsed.Collection) == b.collection) {
		return b
	}
	return nil
}

// barsAt reports whether a barrier has the qualified name of a slug at a location.
func (v *View) barsAt(l skill.Location, slug string) bool {
	b := v.barred[slug]
	return b != nil && l.Owner == "" && b.collection == l.Collection.Name()
}

// bar keeps a skill out of the scope, and its name from others. id may be empty.
func (b *builder) bar(id string, name skill.Ref, err error) {
	name = name.OrIn(skill.CommonsName).Canonical()
	blocked := &barrier{collection: name.Collection, err: err}
	for _, key := range []string{id, name.Name} {
		if key != "" && b.barred[key] == nil {
			b.barred[key] = blocked
		}
	}
	b.reserved[name.Name] = true
}
