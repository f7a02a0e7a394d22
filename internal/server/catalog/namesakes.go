package catalog

import (
	"iter"
	"strings"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// namesakes finds the shared live skills that have a slug, and for each collection the slugs that another has too.
// With it a view finds what one layer hides of another without visiting their skills.
// Its copies share their nodes until one is written.
type namesakes struct {
	// holders is keyed by slug and then collection, and contested the other way round.
	holders   *btree.Map[string, skill.CollectionID]
	contested *btree.Map[string, string]
}

func newNamesakes() namesakes {
	return namesakes{&btree.Map[string, skill.CollectionID]{}, &btree.Map[string, string]{}}
}

func (n namesakes) copy() namesakes { return namesakes{n.holders.Copy(), n.contested.Copy()} }

func pair[A, B ~string](a A, b B) string { return string(a) + "\x00" + string(b) }

// under yields the values whose keys are pairs that start with first.
func under[V any](m *btree.Map[string, V], first string) iter.Seq[V] {
	return func(yield func(V) bool) {
		prefix := pair(first, "")
		m.Ascend(prefix, func(key string, value V) bool { return strings.HasPrefix(key, prefix) && yield(value) })
	}
}

// update follows an edit. All removals come first, as in a layer.
func (n namesakes) update(l skill.Location, edit *layerEdit) {
	if l.Owner != "" {
		return
	}
	for _, e := range edit.remove {
		if e.Archived() || e.IsParts() {
			continue
		}
		n.holders.Delete(pair(e.slug, l.Collection))
		n.contested.Delete(pair(l.Collection, e.slug))
		if last, alone := n.onlyHolder(e.slug); alone {
			n.contested.Delete(pair(last, e.slug))
		}
	}
	for _, e := range edit.add {
		if e.Archived() || e.IsParts() {
			continue
		}
		if first, alone := n.onlyHolder(e.slug); alone {
			n.contested.Set(pair(first, e.slug), e.slug)
		}
		n.holders.Set(pair(e.slug, l.Collection), l.Collection)
		if _, alone := n.onlyHolder(e.slug); !alone {
			n.contested.Set(pair(l.Collection, e.slug), e.slug)
		}
	}
}

func (n namesakes) onlyHolder(slug string) (holder skill.CollectionID, alone bool) {
	count := 0
	for holder = range under(n.holders, slug) {
		count++
		if count > 1 {
			break
		}
	}
	return holder, count == 1
}
