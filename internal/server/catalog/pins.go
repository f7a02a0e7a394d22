package catalog

import (
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/search"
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

// pin fills the layer of pins. Where two have one slug, the first wins.
func (b *builder) pin(load Loader) error {
	var earlier []skill.Pin
	pins := b.scope.Pins
	if b.viewer.Withheld {
		pins = slices.DeleteFunc(slices.Clone(pins), func(pin skill.Pin) bool {
			return b.Newest(pin.Skill) == nil && b.leavesOut(skill.InPins, pin.Skill)
		})
	}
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
		e := b.pinned[pin.Skill]
		if err := b.checkPin(pin, e); err != nil {
			return err
		}
		if b.pins.find(e.slug) == nil {
			b.pins.add(e)
		}
		b.watch(e.Location) // it may be moved out of sight
	}
	return nil
}

func (b *builder) checkPin(pin skill.Pin, e *Entry) error {
	refuse := func(code skill.Code, format string, args ...any) error {
		return skill.ScopeError(code, skill.InPins, pin.Skill, fmt.Sprintf(format, args...))
	}
	switch head := b.Newest(pin.Skill); {
	case e == nil && head == nil:
		return refuse(skill.NotFound,
			"no skill that you can see has the pinned id %s; the pin may be from another registry, or the skill may be for members whom you are not among",
			skill.Quote(pin.Skill))
	case e == nil:
		return refuse(skill.NotFound, "%q has no revision %d; its newest is %d", head.QualifiedName(), pin.Revision,
			head.Number)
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
		if at := slices.IndexFunc(skills, func(s skill.Skill) bool { return s.Purged() }); at >= 0 {
			s := &skills[at]
			return skill.ScopeError(skill.NotFound, skill.InPins, s.ID,
				fmt.Sprintf("revision %d of %q was purged by %s", s.Number, s.QualifiedName(), s.PurgedBy))
		}
		loaded := b.adopt(shared.add(skills))
		if len(skills) < len(some) {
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

// adopt pins some revisions of an index, and returns their size.
func (b *builder) adopt(found []*revision, index search.Index[*Entry]) (bytes int) {
	var keys []string
	for _, r := range found {
		keys = append(keys, revisionKey(r.base))
		now := r.base.Skill // as the database had it, for a deleted skill
		if head, ok := b.snapshot.byID.Get(r.base.ID); ok {
			now = head.Skill
		}
		if b.Sees(now.Location) {
			b.pinned[r.base.ID] = r.entry(b.snapshot.definitions, now)
			bytes += r.weight
		}
	}
	b.earlier = append(b.earlier, index.Only(nil, keys))
	return bytes
}
