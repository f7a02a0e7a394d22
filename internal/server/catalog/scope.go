package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/skillgraph/skillgraph/internal/server/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Scoped returns what someone sees in a scope, which may be nil.
// load is called for pinned revisions that are not in memory.
func (s *Snapshot) Scoped(viewer skill.Viewer, scope *skill.Scope, load Loader) (*View, error) {
	if scope.IsDefault() {
		return s.View(viewer), nil
	}
	if err := scope.Validate(); err != nil {
		return nil, err
	}
	key := viewKey{s.standIn(viewer), scope.Key()}
	if view := s.scoped.get(key); view != nil {
		return view, nil
	}
	b := newBuilder(s, key.viewer, scope)
	view, err := b.build(load)
	if err == nil {
		s.scoped.put(key, view, b.bytes())
	}
	return view, err
}

// A builder makes the view of a scope. That costs about the number of its layers, its pins and names,
// the slugs that its collections share with others, and its skills that require others.
type builder struct {
	*View
	scope *skill.Scope
	// required is the layer of the skills that the scope's skills require.
	required *layer
	// excluded has slugs that no layer shows, and excludedIDs skills that none does.
	excluded, excludedIDs map[string]bool
	// earlier indexes the pinned revisions that are not their skills' newest,
	// and loadedBytes counts those that were read for it.
	earlier     []search.Index[*Entry]
	loadedBytes int
}

func newBuilder(s *Snapshot, viewer skill.Viewer, scope *skill.Scope) *builder {
	view := &View{
		snapshot: s, viewer: viewer, pinned: map[string]*Entry{}, pins: newPicked(), named: newPicked(),
		Stack: &Stack{hidden: map[layerSlug]bool{}},
	}
	return &builder{
		View: view, scope: scope, required: newPicked(), excluded: map[string]bool{}, excludedIDs: map[string]bool{},
	}
}

func (b *builder) build(load Loader) (*View, error) {
	if err := b.pin(load); err != nil {
		return nil, err
	}
	if err := b.stack(); err != nil {
		return nil, err
	}
	for _, name := range b.scope.Skills {
		if err := b.name(name); err != nil {
			return nil, err
		}
	}
	for _, name := range b.scope.Exclude {
		b.exclude(name)
	}
	b.hide()
	if skill.Allows(b.scope.Required) {
		b.addRequired()
	}
	b.sum()
	view, earlier := b.View, b.earlier
	view.index = sync.OnceValue(func() search.Index[*Entry] { return view.Ranking().join(earlier) })
	return view, nil
}

// stack puts the layers in order: pins, private, named skills, the collections, the commons, and what those require.
func (b *builder) stack() error {
	b.layers = []*layer{b.pins}
	if skill.Allows(b.scope.Private) && b.viewer.Owner() != "" {
		b.addLayer(skill.Location{Owner: b.viewer.User})
	}
	b.layers = append(b.layers, b.named)
	for _, name := range b.scope.Collections {
		c, err := b.Collections().Named(name)
		if err == nil {
			b.addLayer(c.Location())
		} else if !b.leavesOut(skill.InCollections, name) {
			return skill.ScopeError(skill.NotFound, skill.InCollections, name, skill.AsError(err).Message)
		}
	}
	if skill.Allows(b.scope.Commons) {
		b.addLayer(skill.Location{})
	}
	b.layers = append(b.layers, b.required)
	return nil
}

func (b *builder) addLayer(location skill.Location) {
	if !slices.ContainsFunc(b.layers, func(l *layer) bool { return !l.picked && l.location == location }) {
		b.layers = append(b.layers, b.snapshot.layer(location))
		b.watch(location)
	}
}

func (b *builder) watch(location skill.Location) {
	if !slices.Contains(b.watched, location) {
		b.watched = append(b.watched, location)
	}
}

// name adds a named skill. One that is archived is left out with its slug,
// so that no other skill takes its place unnoticed.
func (b *builder) name(ref string) error {
	e := b.chosen(ref)
	if e == nil { // a pinned skill may have moved to another collection
		e = b.pins.find(SlugOf(skill.ParseRef(ref).Name))
	}
	switch {
	case e == nil && b.leavesOut(skill.InSkills, ref):
		return nil
	case e == nil:
		return skill.ScopeError(skill.NotFound, skill.InSkills, ref, skill.AsError(b.hinter().notFound(ref)).Message)
	case e.Archived():
		b.excluded[e.slug] = true
		b.warn(skill.InSkills, ref, fmt.Sprintf("%q is archived, so it is left out", e.QualifiedName()))
	case b.named.find(e.slug) == nil:
		b.named.add(e)
	case b.named.find(e.slug).ID != e.ID:
		b.warn(skill.InSkills, ref,
			fmt.Sprintf("%q is hidden by %q, which is named before it", e.QualifiedName(),
				b.named.find(e.slug).QualifiedName()))
	}
	b.watch(e.Location)
	return nil
}

// chosen returns the live or archived skill that a scope's name means.
// A plain name may be in the commons, in the scope or not.
func (b *builder) chosen(ref string) *Entry {
	commons := b.snapshot.layer(skill.Location{})
	return cmp.Or(b.lookUp(ref), commons.find(SlugOf(ref)), b.archived(ref),
		lastArchived([]*layer{commons}, SlugOf(ref)))
}

// exclude hides a plain name in every layer, and COLLECTION:NAME in that collection alone.
func (b *builder) exclude(ref string) {
	if location, _, qualified := b.Split(ref); qualified {
		b.watch(location)
	}
	if e := cmp.Or(b.withID(ref), b.qualified(ref)); e != nil {
		b.excludedIDs[e.ID] = true
		return
	}
	slug := SlugOf(ref)
	b.excluded[slug] = true
	const maxWarnings = 5 // each looks for near names
	if len(b.warnings) < maxWarnings && b.chosen(ref) == nil && len(b.hinter().elsewhere(slug)) == 0 {
		b.warn(skill.InExclude, ref, "this excludes nothing: "+skill.AsError(b.hinter().notFound(ref)).Message)
	}
}

func (b *builder) warn(field, value, message string) {
	const most = 20
	if len(b.warnings) < most {
		b.warnings = append(b.warnings, skill.ScopeProblem{Field: field, Value: value, Message: message})
	}
}

// hide finds the skills that lose their slugs.
func (b *builder) hide() {
	slugs := maps.Clone(b.excluded)
	for _, id := range slices.Concat(slices.Collect(maps.Keys(b.pinned)), slices.Collect(maps.Keys(b.excludedIDs))) {
		if e := b.Newest(id); e != nil {
			slugs[e.slug] = true
		}
	}
	shared := 0
	for _, l := range b.layers {
		if l.picked || l.location.Owner != "" {
			l.bySlug.Scan(func(slug string, _ *Entry) bool { slugs[slug] = true; return true })
			continue
		}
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
func (b *builder) award(slug string) {
	taken := b.excluded[slug]
	for i, l := range b.layers {
		switch e, ok := l.bySlug.Get(slug); {
		case !ok:
		case taken || b.excludedIDs[e.ID] || l != b.pins && b.pinned[e.ID] != nil:
			b.hidden[layerSlug{i, slug}] = true
		default:
			taken = true
		}
	}
}

// addRequired adds the skills that those of the scope require, where their slugs are free.
// What the commons and the private layer require stays outside, as it does without a scope. A pin does not change that.
func (b *builder) addRequired() {
	var waiting []*Entry
	for i, l := range b.layers {
		if l.picked || l.location.Collection != "" {
			l.requiring.Scan(func(slug string, e *Entry) bool {
				onlyPinned := l == b.pins && e.Location == (skill.Location{}) && b.named.find(slug) == nil
				if !b.hidden[layerSlug{i, slug}] && !onlyPinned {
					waiting = append(waiting, e)
				}
				return true
			})
		}
	}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		for _, r := range waiting[0].references {
			if !r.Required {
				continue
			}
			e := b.Graph().target(waiting[0], r)
			b.watchFor(waiting[0], r, e)
			if e != nil && !b.excluded[e.slug] && !b.excludedIDs[e.ID] && b.withSlug(e.slug) == nil &&
				b.pinned[e.ID] == nil {
				b.required.add(e)
				waiting = append(waiting, e)
			}
		}
	}
}

// watchFor watches each location in which a reference may find its skill. target is the one that it finds now, or nil.
func (b *builder) watchFor(from *Entry, r reference, target *Entry) {
	b.watch(from.Location)
	named, qualified := b.Collections().LocationNamed(r.collection)
	if qualified {
		b.watch(named)
	}
	if target == nil || target.Location == (skill.Location{}) {
		b.watch(skill.Location{})
	}
}

// sum works out the totals, the version and the mark.
func (b *builder) sum() {
	for _, l := range b.layers {
		b.totals = b.totals.plus(l.totals)
	}
	for lost := range b.hidden {
		e, _ := b.layers[lost.layer].bySlug.Get(lost.slug)
		b.totals = b.totals.minus(e.totals())
	}
	// Hashed again, so that versions cannot be subtracted from one another.
	b.version = skill.HashOf(b.totals.version.String()).String()[:16]
	b.digest = skill.HashOf(b.totals.digest.String()).String()[:16]
	if len(b.pinned) > 0 {
		b.mark = b.snapshot.definedAt
	}
	for _, location := range b.watched {
		if mark := b.snapshot.layer(location).mark; mark.Position > b.mark.Position {
			b.mark = mark
		}
	}
}

// bytes is about the memory that the view keeps alive.
func (b *builder) bytes() int {
	const perView, perLayer, perWarning, perSkill = 8 << 10, 64, 1 << 10, 300 // layers and indexes are shared
	picked := b.pins.totals.count + b.named.totals.count + b.required.totals.count
	return perView + perLayer*(len(b.layers)+len(b.watched)) + perWarning*len(b.warnings) +
		perSkill*(picked+len(b.hidden)) + b.loadedBytes
}
