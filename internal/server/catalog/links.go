package catalog

import (
	"cmp"
	"iter"
	"strings"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A link says that a skill uses a name. Nothing need have that name.
type link struct {
	kind skill.Kind
	name string
	from *Entry
}

// pastTheCap is the kind of a link from a skill that lists more names than it has links for.
const pastTheCap skill.Kind = "more"

// links finds the skills that use a name, in any layer, archived or not.
// Its copies share their nodes until one is written.
type links struct{ tree *btree.BTreeG[link] }

func newLinks() links {
	less := func(a, b link) bool {
		if order := cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.name, b.name)); order != 0 {
			return order < 0
		}
		return b.from != nil && (a.from == nil || a.from.ID < b.from.ID)
	}
	return links{btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})}
}

func (l links) copy() links { return links{l.tree.Copy()} }

func (l links) add(e *Entry) {
	for _, link := range e.links() {
		l.tree.Set(link)
	}
}

func (l links) remove(e *Entry) {
	for _, link := range e.links() {
		l.tree.Delete(link)
	}
}

// to yields the skills that use a name.
func (l links) to(kind skill.Kind, name string) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		l.tree.Ascend(link{kind: kind, name: name}, func(next link) bool {
			return next.kind == kind && next.name == name && yield(next.from)
		})
	}
}

// ofKind yields the links to every name of a kind, in order of name.
func (l links) ofKind(kind skill.Kind) iter.Seq[link] {
	return func(yield func(link) bool) {
		l.tree.Ascend(link{kind: kind}, func(next link) bool { return next.kind == kind && yield(next) })
	}
}

func (e *Entry) links() (all []link) {
	add := func(kind skill.Kind, names []string) {
		for _, name := range names {
			all = append(all, link{kind, name, e})
		}
	}
	add(skill.KindTool, e.tools)
	add(skill.KindTool, capped(e.ListedTools()))
	add(skill.KindRule, e.RuleMarkers)
	add(skill.KindSchema, capped(e.AppliesTo))
	if max(len(e.ToolWhitelist), len(e.AppliesTo)) > skill.MaxReferences {
		all = append(all, link{kind: pastTheCap, from: e})
	}
	for _, schema := range e.Schemas {
		all = append(all, link{skill.KindSchema, schema.Name, e})
	}
	for _, r := range e.references {
		add(skill.KindSkill, r.keys)
	}
	return all
}

// capped bounds the links that one skill makes to names that nothing has.
func capped(names []string) []string { return names[:min(len(names), skill.MaxReferences)] }
