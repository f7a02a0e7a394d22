package catalog

import (
	"slices"
	"sync"

	"github.com/skillgraph/skillgraph/internal/search"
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
	key := viewKey{s.standIn(viewer), scope.Key(), scope.NamesKey()}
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
	// needed is the layer of the skills that the scope's skills require, and aliased that of View.aliases.
	needed, aliased *layer
	// requiredLayers counts the first layers, which are those of required collections.
	requiredLayers int
	// keepsNamesakes lists every skill that loses its slug to another, whatever its layer.
	keepsNamesakes bool
	// reserved has the slugs of chosen skills that the scope cannot have. No other skill gets one.
	reserved map[string]bool
	// runnersUp has, by slug, the pinned and named skills that came after another with theirs.
	runnersUp map[string][]*Entry
	// earlier indexes the pinned revisions that are not their skills' newest,
	// and loadedBytes counts those that were read for it.
	earlier     []search.Index[*Entry]
	loadedBytes int
}

func newBuilder(s *Snapshot, viewer skill.Viewer, scope *skill.Scope) *builder {
	view := &View{
		snapshot: s, viewer: viewer, pinned: map[string]*Entry{}, pins: newPicked(), named: newPicked(),
		aliases: map[string]*Entry{}, barred: map[string]*barrier{}, locked: scope.Locked,
		excluded: map[string]bool{}, excludedIDs: map[string]bool{}, Stack: &Stack{hidden: map[layerSlug]bool{}},
	}
	view.recallsVersion = sync.OnceValue(view.Recalls().sum)
	return &builder{
		View: view, scope: scope, needed: newPicked(), aliased: newPicked(),
		reserved: map[string]bool{}, runnersUp: map[string][]*Entry{},
	}
}

func (b *builder) build(load Loader) (*View, error) {
	if err := b.stack(); err != nil {
		return nil, err
	}
	if err := b.pin(load); err != nil {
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
	b.keepPolicyWhole()
	b.awardSlugs()
	if skill.Allows(b.scope.Required) {
		b.addNeeded()
	}
	b.sum()
	view, earlier := b.View, b.earlier
	view.index = sync.OnceValue(func() search.Index[*Entry] { return view.Ranking().join(earlier) })
	return view, nil
}

// stack puts the layers in order: the required collections, pins, private, named skills, the other collections,
// the commons, and what those require.
func (b *builder) stack() error {
	for _, id := range b.snapshot.collections.required {
		if location := (skill.Location{Collection: id}); b.scope.AddsRequiredCollections() && b.Sees(location) {
			b.addLayer(location)
		}
	}
	b.requiredLayers = len(b.layers)
	b.layers = append(b.layers, b.pins)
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
	b.layers = append(b.layers, b.needed, b.aliased)
	return nil
}

func (b *builder) addLayer(location skill.Location) {
	if slices.ContainsFunc(b.layers, func(l *layer) bool { return !l.picked && l.location == location }) {
		return
	}
	l := b.snapshot.layer(location)
	if b.locked && location.Owner == "" && !b.isRequired(location) {
		l = l.withoutLive()
	}
	b.layers = append(b.layers, l)
	b.watch(location)
}

// isRequired reports whether the skills at a location are in the scope whatever it says.
func (b *builder) isRequired(l skill.Location) bool {
	return b.scope.AddsRequiredCollections() && slices.Contains(b.snapshot.collections.required, l.Collection)
}

func (b *builder) watch(location skill.Location) {
	if !slices.Contains(b.watched, location) {
		b.watched = append(b.watched, location)
	}
}

func (b *builder) warn(field, value, message string) {
	b.addWarning(skill.ScopeProblem{Field: field, Value: value, Message: message})
}

func (b *builder) addWarning(problem skill.ScopeProblem) {
	const most = 20
	if len(b.warnings) < most {
		b.warnings = append(b.warnings, problem)
	}
}

// addNeeded adds the skills that those of the scope require, where their slugs are free.
// What the commons and the private layer require stays outside, as it does without a scope. A pin does not change that.
// A locked scope has pinned what its pins require.
func (b *builder) addNeeded() {
	var waiting []*Entry
	for i, l := range b.layers {
		if l.picked || l.location.Collection != "" {
			l.requiring.Scan(func(slug string, e *Entry) bool {
				onlyPinned := l == b.pins && (b.locked || e.Location == skill.Location{} && b.named.find(slug) == nil)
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
			if e != nil && !b.drops(b.needed, e) && !b.reserved[e.slug] && b.withSlug(e.slug) == nil {
				b.needed.add(e)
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
	if b.snapshot.mandatedAt.Position > b.mark.Position {
		b.mark = b.snapshot.mandatedAt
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
	picked := b.pins.totals.count + b.named.totals.count + b.needed.totals.count + 2*len(b.aliases) + len(b.barred)
	return perView + perLayer*(len(b.layers)+len(b.watched)) + perWarning*len(b.warnings) +
		perSkill*(picked+len(b.hidden)) + b.loadedBytes
}
