package catalog

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// WithoutHints returns the view with errors that offer no near names. Finding those visits every name.
func (v *View) WithoutHints() *View {
	terse := *v
	terse.noHints = true
	return &terse
}

func (h hinter) notFound(ref string) error {
	if b := h.view.barrierOf(ref); b != nil {
		return b.err
	}
	if e := h.view.archived(ref); e != nil && e.Recall != nil {
		return e.Recall.Err()
	} else if e != nil && (e.Action != skill.Promoted || len(h.elsewhere(e.slug)) == 0) { // or it lives on, shared
		return skill.RemedyUnarchive.Of(e.Qualify(e.slug)).Errorf(skill.NotFound,
			"no live skill is named %s; one is archived", skill.Quote(ref))
	}
	if location, slug, ok := h.view.Split(ref); ok && len(h.elsewhere(slug)) == 0 {
		return h.unknownLike("skill", ref, slug, func(yield func(slug, name string) bool) {
			h.view.snapshot.layer(location).bySlug.Scan(func(slug string, e *Entry) bool {
				return yield(slug, e.QualifiedName())
			})
		})
	}
	name := skill.ParseRef(ref).Name
	switch others := h.elsewhere(SlugOf(name)); {
	case len(others) == 0 || h.view.withSlug(SlugOf(ref)) != nil: // the latter is here, in another spelling
	case name == ref && h.view.locked:
		return skill.Errorf(skill.NotFound,
			"the project's lock has no skill named %s; update the lock, or ask for it with its collection: %s",
			skill.Quote(ref), skill.ListNames(others, len(others)))
	case name == ref:
		return skill.Errorf(skill.NotFound, "no skill here is named %s; ask for it with its collection: %s",
			skill.Quote(ref), skill.ListNames(others, len(others)))
	default:
		return skill.Errorf(skill.NotFound, "no skill is named %s; did you mean %s?", skill.Quote(ref),
			skill.ListNames(others, len(others)))
	}
	return h.unknown("skill", ref, h.candidates)
}

// elsewhere names, each with its collection, the shared skills with a slug that the viewer sees.
func (h hinter) elsewhere(slug string) (names []string) {
	for id := range under(h.view.snapshot.namesakes.holders, slug) {
		if h.view.Sees(skill.Location{Collection: id}) {
			names = append(names, skill.RefIn(id.Name(), slug).String())
		}
	}
	return names
}

// candidates yields the slug and the name of each skill in the view, and then of those in the other collections.
func (h hinter) candidates(yield func(slug, name string) bool) {
	for i, l := range h.view.layers {
		l.bySlug.Scan(func(slug string, e *Entry) bool {
			return h.view.hidden[layerSlug{i, slug}] || yield(slug, e.Name)
		})
	}
	inScope := h.view.Locations()
	for _, c := range h.view.Collections().All() {
		if c.ID != "" && !slices.Contains(inScope, c.Location()) {
			h.view.snapshot.layer(c.Location()).bySlug.Scan(func(slug string, e *Entry) bool {
				return yield(slug, e.QualifiedName())
			})
		}
	}
}

func slugsAndNames(entries iter.Seq[*Entry]) iter.Seq2[string, string] {
	return func(yield func(slug, name string) bool) {
		for e := range entries {
			if !yield(e.slug, e.Name) {
				return
			}
		}
	}
}

// unknown quotes a name that matched nothing, and offers up to three near ones.
func (h hinter) unknown(what, name string, candidates iter.Seq2[string, string]) error {
	return h.unknownLike(what, name, name, candidates)
}

// unknownLike offers the names that are near one part of the name.
func (h hinter) unknownLike(what, name, part string, candidates iter.Seq2[string, string]) error {
	hint := ""
	if !h.view.noHints {
		if near := nearest(part, candidates); len(near) > 0 {
			hint = "; did you mean " + strings.Join(near, ", ") + "?"
		}
	}
	return h.missing(skill.Errorf(skill.NotFound, "no %s is named %s%s", what, skill.Quote(name), hint))
}

type nearName struct {
	name     string
	distance int
}

// nearest returns, quoted, the candidates that are a few typos from name or that contain it.
// Each candidate is a slug and a name.
func nearest(name string, candidates iter.Seq2[string, string]) (quoted []string) {
	const most = 3
	wanted := newTypo(name)
	var near []nearName
	for slug, candidate := range candidates {
		if distance, ok := wanted.distanceTo(slug); ok {
			near = append(near, nearName{candidate, distance})
			slices.SortFunc(near, func(a, b nearName) int {
				return cmp.Or(a.distance-b.distance, strings.Compare(a.name, b.name))
			})
			near = near[:min(most, len(near))]
		}
	}
	for _, n := range near {
		quoted = append(quoted, strconv.Quote(n.name))
	}
	return quoted
}

// A typo is a slug that may be a mistyped one.
type typo struct {
	slug          string
	length, edits int
	letters       uint64
	// work is how many more pairs of characters may be compared.
	work int
}

func newTypo(name string) *typo {
	t := &typo{slug: skill.Slug(skill.Shorten(name, skill.MaxNameLength)), work: 1 << 20}
	t.length, t.letters = lettersOf(t.slug)
	// A short name must keep half of itself, or every other short one is near.
	t.edits = min(max(2, t.length/4), t.length/2)
	return t
}

// lettersOf returns the length of a text, and a bit for each of its characters.
func lettersOf(text string) (length int, letters uint64) {
	for _, r := range text {
		length, letters = length+1, letters|1<<(r%64)
	}
	return length, letters
}

// distanceTo returns the edits that lead to a slug, if that is near.
func (t *typo) distanceTo(slug string) (distance int, near bool) {
	const shortestPart = 3
	length, letters := lettersOf(slug)
	lacking, extra := bits.OnesCount64(t.letters&^letters), bits.OnesCount64(letters&^t.letters)
	if lacking == 0 && len(t.slug) >= shortestPart && strings.Contains(slug, t.slug) {
		return length - t.length, true
	}
	if max(length-t.length, t.length-length, lacking, extra) > t.edits || t.work <= 0 {
		return 0, false
	}
	t.work -= length * t.length
	distance = levenshtein.ComputeDistance(t.slug, slug)
	if distance == 2 && length == t.length && letters == t.letters { // two letters are swapped, which is one slip
		distance = 1
	}
	return distance, distance <= t.edits
}
