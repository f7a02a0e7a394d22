package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// maxEarlierBytes bounds the weight of the earlier revisions that one scope pins.
	maxEarlierBytes = 32 << 20
	// pinsPerLoad is small enough that a caller's limits are checked every few megabytes.
	pinsPerLoad = 5
)

// A Loader reads skills as they were at some pins' revisions.
// It leaves out those that the viewer may not see, or that do not exist.
type Loader func([]skill.Pin) ([]skill.Skill, error)

// pin fills the layer of pins. Where two have one slug, the first gets it.
func (b *builder) pin(load Loader) error {
	pins := slices.DeleteFunc(slices.Clone(b.scope.Pins), b.setsAside)
	var earlier []skill.Pin
	for _, pin := range pins {
		if head := b.Newest(pin.Skill); head != nil && head.Number == pin.Revision && head.Live() {
			b.pinned[pin.Skill] = head
		} else {
			earlier = append(earlier, pin)
		}
	}
	if err := b.pinEarlier(earlier, load); err != nil {
		return err
	}
	for _, pin := range pins {
		if err := b.checkPin(pin, b.pinned[pin.Skill]); err != nil && pin.Name == "" {
			return err
		} else if err != nil {
			b.barPin(pin, skill.AsError(err).Code, skill.AsError(err).Message)
		}
	}
	b.stackPins(pins)
	return nil
}

// setsAside deals with a pin whose revision need not be read, and reports whether it did.
func (b *builder) setsAside(pin skill.Pin) bool {
	head := b.Newest(pin.Skill)
	if head != nil && head.Live() && b.Collections().At(head.Location).Required {
		if !b.isRequired(head.Location) { // so its collection does not bring it
			b.addNamed(head)
		}
		if head.Number != pin.Revision {
			b.warn(skill.InPins, pin.Skill, fmt.Sprintf(
				"%q cannot be held back, because its collection is required; the newest revision is used",
				head.QualifiedName()))
		}
		return true
	}
	if r := b.Recalls().ofRevision(pin.Skill, pin.Revision); r != nil {
		b.barRecalledPin(pin, r)
		return true
	}
	return head == nil && b.leavesOut(skill.InPins, pin.Skill)
}

// stackPins adds the good pins. A locked scope stands for its named skills and its collections,
// so their order decides between namesakes.
func (b *builder) stackPins(pins []skill.Pin) {
	var good []*Entry
	for _, pin := range pins {
		if e := b.pinned[pin.Skill]; e != nil {
			good = append(good, e)
		}
	}
	var namedIn map[string]string
	if b.locked {
		namedIn = b.collectionsOfNamed()
		locations := b.Locations()
		slices.SortStableFunc(good, func(x, y *Entry) int {
			return slices.Index(locations, x.Location) - slices.Index(locations, y.Location)
		})
	}
	for _, e := range good {
		collection, isNamed := namedIn[e.slug]
		if first := b.pins.find(e.slug); first == nil && (!isNamed || collection == e.Collection.Name()) {
			b.pins.add(e)
		} else if first != e {
			b.runnersUp[e.slug] = append(b.runnersUp[e.slug], e)
		}
		b.watch(e.Location) // it may be moved out of sight
	}
}

// collectionsOfNamed has, by slug, the collection of the first skill that the scope names as COLLECTION:NAME.
func (b *builder) collectionsOfNamed() map[string]string {
	collections := map[string]string{}
	for _, name := range slices.Backward(b.scope.Skills) {
		if location, slug, ok := b.Split(name); ok && b.snapshot.layer(location).find(slug) != nil {
			collections[slug] = location.Collection.Name()
		}
	}
	return collections
}

func (b *builder) barRecalledPin(pin skill.Pin, r *skill.Recall) {
	pin.Name = cmp.Or(pin.Name, r.QualifiedName())
	b.barPin(pin, skill.Recalled, r.Message())
	b.watch(r.Location)
}

// barPin makes a pin that cannot be served cost the scope that skill alone.
func (b *builder) barPin(pin skill.Pin, code skill.Code, message string) {
	delete(b.pinned, pin.Skill)
	b.bar(pin.Skill, skill.ParseRef(pin.Name), skill.ScopeError(code, skill.InPins, pin.Skill, message))
	b.addWarning(skill.ScopeProblem{Field: skill.InPins, Value: pin.Skill, Message: message, Code: code})
	if head := b.Newest(pin.Skill); head != nil {
		b.watch(head.Location)
	}
}

func (b *builder) checkPin(pin skill.Pin, e *Entry) error {
	refuse := func(code skill.Code, format string, args ...any) error {
		return skill.ScopeError(code, skill.InPins, pin.Skill, fmt.Sprintf(format, args...))
	}
	switch head := b.Newest(pin.Skill); {
	case b.barred[pin.Skill] != nil: // as it was read
	case e == nil && head == nil:
		return refuse(skill.NotFound,
			"no skill that you can see has the pinned id %s; the pin may be from another registry, or the skill may be in a members-only collection",
			skill.Quote(pin.Skill))
	case e == nil:
		return refuse(skill.NotFound, "%q has no revision %d; its newest is %d", head.QualifiedName(), pin.Revision,
			head.Number)
	case e.IsParts():
		return refuse(skill.Invalid, "%s", skill.AsError(skill.ErrParts(e.Collection.Name())).Message)
	case e.Number != pin.Revision:
		return refuse(skill.Invalid, "%q is pinned at two revisions", e.QualifiedName())
	case pin.Digest != "" && pin.Digest != e.WordsDigest():
		return refuse(skill.Conflict,
			"revision %d of %q does not have the pinned digest; the registry may have been restored from a backup",
			pin.Revision, e.QualifiedName())
	}
	return nil
}

// pinEarlier finds the revisions that are not their skills' newest, in memory or else by load.
func (b *builder) pinEarlier(pins []skill.Pin, load Loader) error {
	shared := b.snapshot.revisions
	found, index, missing := shared.find(pins)
	total := b.adopt(found, index)
	for some := range slices.Chunk(missing, pinsPerLoad) {
		skills, err := load(some)
		if err != nil {
			return err
		}
		incomplete := len(skills) < len(some)
		loaded := b.adopt(shared.add(slices.DeleteFunc(skills, b.barsRead)))
		if incomplete && slices.ContainsFunc(some, func(pin skill.Pin) bool { return pin.Name == "" }) {
			return nil // checkPin names the first that is missing, which is among these
		}
		total += loaded
		b.loadedBytes += loaded
		if total > maxEarlierBytes {
			break
		}
	}
	if total > maxEarlierBytes {
		return skill.Errorf(skill.TooLarge,
			"the scope pins more than 32 MiB of earlier revisions; update some of its pins")
	}
	return nil
}

// barsRead bars the pin of a revision that turns out to be purged, or to have been made of recalled content.
func (b *builder) barsRead(s skill.Skill) bool {
	pin := skill.Pin{Skill: s.ID, Name: s.QualifiedName()}
	if r := b.Recalls().Covering(s.ID, s.ContentID); r != nil {
		b.barRecalledPin(pin, r)
	} else if s.Purged() {
		b.barPin(pin, skill.Recalled,
			fmt.Sprintf("revision %d of %q was purged by %s", s.Number, s.QualifiedName(), s.PurgedBy))
	}
	return b.barred[s.ID] != nil
}

// adopt pins some revisions of an index, and returns their size.
func (b *builder) adopt(found []*revision, index search.Index[*Entry]) (bytes int) {
	var keys []string
	for _, r := range found {
		head, _ := b.snapshot.byID.Get(r.base.ID) // nil for a deleted skill, whose place is as the database had it
		if b.Sees(cmp.Or(head, r.base).Location) && !b.barsRead(*r.base.Skill) {
			b.pinned[r.base.ID] = r.entry(b.snapshot, head)
			keys = append(keys, revisionKey(r.base))
			bytes += r.weight
		}
	}
	b.earlier = append(b.earlier, index.Only(nil, keys))
	return bytes
}
