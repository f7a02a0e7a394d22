// Package catalog is an immutable snapshot of the registry: lookup, layers,
// rendering, tool commands, versions and slash commands.
//
// Advancing a snapshot shares all that did not change with the one before, so
// an edit costs about the same in a large library as in a small one.
package catalog

import (
	"sync"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Snapshot is the registry at one position of the change log.
type Snapshot struct {
	position   int64
	references *references
	tokens     *tokens
	byID       *entries
	// layers is keyed by owner, with the commons under "".
	layers *btree.Map[string, *layer]
	// views caches a *View for each user who has asked.
	views sync.Map
}

// Empty returns the snapshot of a database that was never written.
func Empty() *Snapshot {
	return &Snapshot{
		references: newReferences(&skill.References{}),
		tokens:     newTokens(nil),
		byID:       &entries{},
		layers:     &btree.Map[string, *layer]{},
	}
}

// Position is the last entry of the change log that the snapshot reflects.
func (s *Snapshot) Position() int64 { return s.position }

// Advance returns the snapshot after delta. Readers may use s meanwhile, but
// only one goroutine at a time may advance snapshots of the same lineage.
func (s *Snapshot) Advance(delta skill.Delta) *Snapshot {
	if delta.Whole {
		s = Empty()
	}
	next := &Snapshot{position: delta.Position, references: s.references, tokens: s.tokens, byID: s.byID.Copy(), layers: s.layers.Copy()}
	if delta.Tokens != nil {
		next.tokens = newTokens(delta.Tokens)
	}
	changed := make(map[string]*skill.Skill, len(delta.Skills))
	if delta.References != nil {
		next.references = newReferences(delta.References)
		stale := next.references.differences(s.references)
		s.byID.Scan(func(id string, e *Entry) bool {
			if stale.touch(e) {
				changed[id] = e.Skill
			}
			return true
		})
	}
	for _, sk := range delta.Skills {
		changed[sk.ID] = &sk // a copy, so that one survivor does not keep the whole delta alive
	}

	type edit struct{ remove, add []*Entry }
	edits := map[string]edit{}
	for id, sk := range changed {
		e := edits[sk.Owner]
		if old, ok := next.byID.Delete(id); ok {
			e.remove = append(e.remove, old)
		}
		if !sk.Deleted {
			entry := next.references.resolve(sk)
			next.byID.Set(id, entry)
			e.add = append(e.add, entry)
		}
		edits[sk.Owner] = e
	}
	for owner, e := range edits {
		next.layers.Set(owner, s.layer(owner).edit(e.remove, e.add))
	}
	return next
}

func (s *Snapshot) layer(owner string) *layer {
	if l, ok := s.layers.Get(owner); ok {
		return l
	}
	return newLayer()
}

// View returns what user sees: the commons under their own private skills. The empty user sees the commons alone.
func (s *Snapshot) View(user string) *View {
	if _, ok := s.layers.Get(user); !ok {
		user = ""
	}
	view, ok := s.views.Load(user)
	if !ok {
		view, _ = s.views.LoadOrStore(user, newView(s, user))
	}
	return view.(*View)
}

type tokens struct {
	all    []skill.Token
	byHash map[string]*skill.Token
}

func newTokens(all []skill.Token) *tokens {
	t := &tokens{all: all, byHash: make(map[string]*skill.Token, len(all))}
	for i := range all {
		t.byHash[all[i].Hash] = &all[i]
	}
	return t
}

// Tokens returns every token ever made, oldest first.
func (s *Snapshot) Tokens() []skill.Token { return s.tokens.all }

// Token returns the token whose secret has a hash, or nil.
func (s *Snapshot) Token(hash string) *skill.Token { return s.tokens.byHash[hash] }
