package catalog

import (
	"cmp"
	"fmt"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file reads the skills that a scope names or excludes.

// Named returns the ids of the skills that the scope names, even of those that it has to leave out.
func (v *View) Named() []string { return v.namedIDs }

// name adds a named skill. One that is archived or recalled is left out with its slug,
// so that no other skill takes its place unnoticed.
func (b *builder) name(ref string) error {
	if b.barrierOf(ref) != nil { // its pin has the warning
		return nil
	}
	e := cmp.Or(b.partsNamed(ref), b.chosen(ref))
	if e == nil { // a pinned skill may have moved to another collection
		e = b.pins.find(SlugOf(skill.ParseRef(ref).Name))
	}
	if e == nil {
		e = b.namedFormerly(ref)
	}
	switch {
	case e == nil:
		return b.nameMissing(ref)
	case e.IsParts():
		refusal := skill.AsError(skill.ErrParts(e.Collection.Name()))
		return skill.ScopeError(refusal.Code, skill.InSkills, ref, refusal.Message)
	case e.Recall != nil:
		b.barNamed(ref, e.Recall)
	case e.Archived():
		b.reserved[e.slug] = true
		b.warn(skill.InSkills, ref, fmt.Sprintf("%q is archived, so it is left out", e.QualifiedName()))
	default:
		b.addNamed(e)
	}
	b.namedIDs = append(b.namedIDs, e.ID)
	b.watch(e.Location)
	return nil
}

func (b *builder) addNamed(e *Entry) {
	if first := b.named.find(e.slug); first == nil {
		b.named.add(e)
	} else if first.ID != e.ID {
		b.runnersUp[e.slug] = append(b.runnersUp[e.slug], e)
	}
	b.watch(e.Location)
}

// namedFormerly returns the skill whose former name the scope has; nil if there is none.
func (b *builder) namedFormerly(ref string) *Entry {
	e := cmp.Or(b.Renamed(ref), b.formerly([]skill.Location{{}}, SlugOf(ref)))
	if e != nil && e.Live() {
		b.warn(skill.InSkills, ref, fmt.Sprintf("%s is now %q; name it so", skill.Quote(ref), e.QualifiedName()))
	}
	return e
}

// nameMissing fails for a named skill that cannot be found, unless it was purged or may only be withheld.
func (b *builder) nameMissing(ref string) error {
	for _, r := range b.Recalls().All() {
		if ref == r.SkillID || skill.SameName(ref, r.QualifiedName()) ||
			skill.SameName(ref, skill.RefIn(r.Collection.Name(), r.Name).String()) {
			b.barNamed(ref, &r)
			b.namedIDs = append(b.namedIDs, r.SkillID)
			return nil
		}
	}
	if b.leavesOut(skill.InSkills, ref) {
		return nil
	}
	return skill.ScopeError(skill.NotFound, skill.InSkills, ref, skill.AsError(b.hinter().notFound(ref)).Message)
}

func (b *builder) barNamed(ref string, r *skill.Recall) {
	b.bar("", skill.ParseRef(r.QualifiedName()), r.Err())
	b.watch(r.Location)
	b.addWarning(skill.ScopeProblem{Field: skill.InSkills, Value: ref, Message: r.Message(), Code: skill.Recalled})
}

// chosen returns the live or archived skill that a scope's name means.
// A plain name may be in the commons, in the scope or not.
func (b *builder) chosen(ref string) *Entry {
	if e := b.lookUp(ref); e != nil {
		return e
	}
	slug, commons := SlugOf(ref), b.snapshot.layer(skill.Location{})
	for _, location := range b.Locations() { // a locked scope's layers lack their skills
		if l := b.snapshot.layer(location); cmp.Or(l.find(slug), l.recalledAs(slug)) != nil {
			return cmp.Or(l.find(slug), l.recalledAs(slug))
		}
	}
	return cmp.Or(commons.find(slug), b.archived(ref), lastArchived([]*layer{commons}, slug))
}

// exclude hides a plain name in every layer, and COLLECTION:NAME in that collection alone.
func (b *builder) exclude(ref string) {
	if location, _, qualified := b.Split(ref); qualified {
		b.watch(location)
	}
	if e := b.lookUp(ref); e != nil && b.isRequired(e.Location) {
		b.warn(skill.InExclude, ref, fmt.Sprintf("%q cannot be excluded, because its collection is required",
			e.QualifiedName()))
	}
	if e := cmp.Or(b.withID(ref), b.qualified(ref)); e != nil {
		b.excludedIDs[e.ID] = true
		return
	}
	slug := SlugOf(ref)
	b.excluded[slug] = true
	const maxWarnings = 5 // each looks for near names
	if len(b.warnings) < maxWarnings && b.chosen(ref) == nil && b.barrierOf(ref) == nil &&
		len(b.hinter().elsewhere(slug)) == 0 {
		b.warn(skill.InExclude, ref, "this excludes nothing: "+skill.AsError(b.hinter().notFound(ref)).Message)
	}
}

// keepPolicyWhole cancels the exclusion of whatever the skills of required collections require.
// It warns of that, and of a private skill that takes the place of such a requirement.
func (b *builder) keepPolicyWhole() {
	for _, l := range b.layers[:b.requiredLayers] {
		l.requiring.Scan(func(_ string, policy *Entry) bool {
			for _, e := range b.Graph().Requirements(policy) {
				b.keepRequirement(policy, e)
			}
			return true
		})
	}
}

func (b *builder) keepRequirement(policy, e *Entry) {
	switch {
	case b.isRequired(e.Location):
	case e.Owner != "":
		b.warn(skill.InPrivate, e.Name, fmt.Sprintf(
			"your private skill %q takes the place of one that the required skill %q needs; rename or archive it",
			e.Name, policy.QualifiedName()))
	case b.excluded[e.slug] || b.excludedIDs[e.ID]:
		delete(b.excluded, e.slug)
		delete(b.excludedIDs, e.ID)
		b.warn(skill.InExclude, e.slug, fmt.Sprintf("%q cannot be excluded, because the required skill %q needs it",
			e.QualifiedName(), policy.QualifiedName()))
	}
}
