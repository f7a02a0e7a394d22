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
	mark        skill.Mark
	definitions *definitions
	tokens      *tokens
	byID        *entries
	links       links
	// layers is keyed by owner, with the commons under "".
	layers *btree.Map[string, *layer]
	// views caches a *View for each user who has asked.
	views sync.Map
}

// Empty returns the snapshot of a database that was never written.
func Empty() *Snapshot {
	return &Snapshot{
		definitions: newDefinitions(&skill.Definitions{}),
		tokens:      newTokens(nil),
		byID:        &entries{},
		links:       newLinks(),
		layers:      &btree.Map[string, *layer]{},
	}
}

// Mark is the last entry of the change log that the snapshot reflects.
func (s *Snapshot) Mark() skill.Mark { return s.mark }

// Position is the place of that entry.
func (s *Snapshot) Position() int64 { return s.mark.Position }

// Advance returns the snapshot after delta. Readers may use s meanwhile, but
// only one goroutine at a time may advance snapshots of the same lineage.
func (s *Snapshot) Advance(delta skill.Delta) *Snapshot {
	if delta.Whole {
		s = Empty()
	}
	next := &Snapshot{mark: delta.Mark, definitions: s.definitions, tokens: s.tokens}
	next.byID, next.links, next.layers = s.byID.Copy(), s.links.copy(), s.layers.Copy()
	if delta.Tokens != nil {
		next.tokens = newTokens(delta.Tokens)
	}
	changed := make(map[string]*skill.Skill, len(delta.Skills))
	if delta.Definitions != nil {
		next.definitions = newDefinitions(delta.Definitions)
		for e := range s.affectedBy(next.definitions) {
			changed[e.ID] = e.Skill
		}
	}
	for _, sk := range delta.Skills {
		changed[sk.ID] = &sk // a copy, so that one survivor does not keep the whole delta alive
	}
	for owner, edit := range next.replace(changed) {
		l := s.layer(owner).edit(edit.remove, edit.add)
		if delta.Purged {
			l.index = l.index.Compacted()
		}
		next.layers.Set(owner, l)
	}
	return next
}

type layerEdit struct{ remove, add []*Entry }

// replace puts skills in the place of those with their ids, and returns what that does to each owner's layer.
func (s *Snapshot) replace(changed map[string]*skill.Skill) map[string]layerEdit {
	edits := map[string]layerEdit{}
	for id, sk := range changed {
		edit := edits[sk.Owner]
		if old, ok := s.byID.Delete(id); ok {
			s.links.remove(old)
			edit.remove = append(edit.remove, old)
		}
		if !sk.Deleted {
			entry := s.definitions.resolve(sk)
			s.byID.Set(id, entry)
			s.links.add(entry)
			edit.add = append(edit.add, entry)
		}
		edits[sk.Owner] = edit
	}
	return edits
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
