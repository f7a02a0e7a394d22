package catalog

import (
	"fmt"
	"maps"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file decides which skill of a scope gets a slug that several have, and what becomes of the others.

// awardSlugs visits each slug that more than one layer may have, or that the scope takes away.
func (b *builder) awardSlugs() {
	slugs := maps.Clone(b.excluded)
	maps.Copy(slugs, b.reserved)
	noteNewest := func(id string) {
		if e := b.Newest(id); e != nil {
			slugs[e.slug] = true
		}
	}
	for id := range b.pinned {
		noteNewest(id)
	}
	for id := range b.excludedIDs {
		noteNewest(id)
	}
	for id := range b.barred {
		noteNewest(id)
	}
	shared := 0
	for _, l := range b.layers {
		if l.picked || l.location.Owner != "" {
			l.bySlug.Scan(func(slug string, _ *Entry) bool { slugs[slug] = true; return true })
			continue
		}
		l.recalled.Scan(func(_ string, e *Entry) bool { slugs[e.slug] = true; return true })
		shared++
		if shared > 1 {
			for slug := range under(b.snapshot.namesakes.contested, string(l.location.Collection)) {
				slugs[slug] = true
			}
		}
	}
	for slug := range slugs {
		b.award(slug)
	}
}

// award gives a slug to the first layer that may have it, and hides it in the others.
// A skill that was chosen, itself or with its collection, stays under its qualified name,
// unless it is the one that a private skill stands in for.
func (b *builder) award(slug string) {
	var winner, overridden *Entry
	var namesakes []*Entry
	taken := false
	for i, l := range b.layers {
		isRequired := i < b.requiredLayers
		taken = taken || !isRequired && b.reserved[slug]
		e, ok := l.bySlug.Get(slug)
		if !ok {
			if gone := l.recalledAs(slug); gone != nil && !taken && gone.Owner == "" && b.pinned[gone.ID] == nil {
				taken = true
				b.bar("", skill.ParseRef(gone.QualifiedName()), gone.Recall.Err())
			}
			continue
		}
		switch {
		case !isRequired && b.drops(l, e) || isSame(e, winner) || isSame(e, overridden):
		case !taken:
			taken, winner = true, e
			continue
		case b.keepsNamesakes:
			namesakes = append(namesakes, e)
		case e.Owner != "":
			b.warnOfHiddenPrivate(e, winner)
		case winner != nil && winner.Owner != "" && overridden == nil:
			overridden = e
		case e.Collection != "" || l.picked:
			namesakes = append(namesakes, e)
		}
		b.hidden[layerSlug{i, slug}] = true
	}
	for _, e := range b.runnersUp[slug] {
		excluded := b.excluded[slug] || b.excludedIDs[e.ID]
		if !excluded && e.Owner == "" && !isSame(e, winner) && b.withID(e.ID) == e {
			b.addAlias(e)
		}
	}
	for _, e := range namesakes { // after those, among which a pin may have the same qualified name
		b.addAlias(e)
	}
}

func isSame(e, other *Entry) bool { return other != nil && e.ID == other.ID }

// drops reports whether the scope leaves a skill out of a layer, whichever others have its slug.
func (b *builder) drops(l *layer, e *Entry) bool {
	return b.excluded[e.slug] || b.excludedIDs[e.ID] || b.barred[e.ID] != nil || l != b.pins && b.pinned[e.ID] != nil
}

func (b *builder) warnOfHiddenPrivate(private, winner *Entry) {
	if winner != nil && b.Collections().At(winner.Location).Required {
		b.warn(skill.InPrivate, private.Name, fmt.Sprintf(
			"your private skill %q is not used, because the required collection %s has its name; rename or archive it",
			private.Name, winner.Collection.Name()))
	}
}

// addAlias lists a skill under its qualified name, unless a pin has that name too.
func (b *builder) addAlias(e *Entry) {
	pin := b.pinnedAt(e.Location, e.slug)
	if b.aliases[e.ID] != nil || b.barsAt(e.Location, e.slug) || pin != nil && pin != e {
		return
	}
	alias := aliasOf(e)
	b.aliases[e.ID] = alias
	b.aliased.byName.Set(alias.alias, alias)
	b.aliased.bySlug.Set(aliasKey(e.Location, e.slug), alias)
	b.aliased.totals = b.aliased.totals.plus(alias.totals())
}

// aliasOf returns a copy of a shared skill that goes by its qualified name.
func aliasOf(e *Entry) *Entry {
	alias := *e
	alias.alias = skill.RefIn(e.Collection.Name(), e.Name).String()
	return &alias
}

// aliasKey stands for the slug of a skill that goes by its qualified name. No slug has a colon.
func aliasKey(l skill.Location, slug string) string {
	return skill.RefIn(l.Collection.Name(), slug).String()
}
