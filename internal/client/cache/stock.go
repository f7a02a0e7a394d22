package cache

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// commandPrefix starts the key of a slash command that the server has resolved in the scope.
const commandPrefix = ".command-"

func commandKey(typed string) string { return commandPrefix + Wanted{Ref: typed}.key() }

// NoteCommand remembers which skill a slash command runs in the scope, or with nil, that it runs none.
func (c Cache) NoteCommand(typed string, s *client.Skill) {
	x := c.index()
	if s == nil {
		x.drop(commandKey(typed))
	} else {
		x.write(x.ownPath(commandKey(typed)), Wanted{Ref: s.Id}.key())
	}
}

// A Stock is the scope's skills that can be delivered without the server.
type Stock struct {
	cache  Cache
	copies []*stocked
}

// A stocked copy has the name by which get finds it in the scope.
type stocked struct {
	*card
	checkedAt time.Time
	// offered says that a model may be told of it.
	offered bool
}

// Document is empty: the index is given the terms, and ranks by words alone.
func (*stocked) Document() search.Document { return search.Document{} }

// Stock finds the cached skills of the scope's last list, which may be nil, and any others that were fetched by
// their plain names in the scope. ctx bounds the work on the trees of other releases.
func (c Cache) Stock(ctx context.Context, list *List) *Stock {
	x := c.index()
	recalls := x.knownRecalls().All
	keys := x.keys()
	stock := &Stock{cache: c}
	found := map[string]bool{}
	find := func(ref string) *stocked {
		w := Wanted{Ref: ref}
		if !keys[w.key()] {
			return nil
		}
		delete(keys, w.key())
		top, checkedAt := x.lookUp(w)
		if top == "" {
			return nil
		}
		one := readCard(ctx, top, recalls)
		if one == nil || found[one.Id] || one.Archived && c.Client.PinOf(one.Id) == nil {
			return nil
		}
		found[one.Id] = true
		stock.copies = append(stock.copies, &stocked{card: one, checkedAt: checkedAt})
		return stock.copies[len(stock.copies)-1]
	}

	list = cmp.Or(list, &List{})
	for i := range list.Skills {
		s := &list.Skills[i]
		qualified := skill.RefIn(cmp.Or(heldOfListed(s).Collection, skill.PrivateName), s.Slug).String()
		for _, ref := range []string{s.Name, qualified} {
			if one := find(ref); one != nil && one.Id == s.Id {
				one.Name, one.offered = ref, true
				break
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !isPlainKey(key) {
			continue
		}
		if one := find(key); one != nil && !one.Unlisted {
			// A whole list that came later and lacks the skill says that it has left the scope.
			one.offered = list.Total > len(list.Skills) || one.checkedAt.After(list.CheckedAt)
			if !one.offered {
				one.Command = ""
			}
			if skill.FolderName(one.Name) != key { // a former name
				one.Name = key
			}
		}
	}
	return stock
}

// keys returns those that the scope can read.
func (x index) keys() map[string]bool {
	keys := map[string]bool{}
	for _, root := range x.roots() {
		for _, folder := range []string{x.own, x.shared} {
			entries, _ := os.ReadDir(x.path(root, folder, "")) // one that cannot be read has none
			for _, entry := range entries {
				keys[entry.Name()] = true
			}
		}
	}
	return keys
}

// List returns the stock as a list, for a scope that never had the server's.
func (s *Stock) List() *List {
	list := &List{}
	for _, one := range s.copies {
		if one.offered {
			list.Skills = append(list.Skills, one.Listed)
			list.Total++
			if one.checkedAt.After(list.CheckedAt) {
				list.CheckedAt = one.checkedAt
			}
		}
	}
	return list
}

// Suggest ranks the stock for what a person typed, as the server ranks a scope by words.
func (s *Stock) Suggest(prompt string) (matches []client.Suggested) {
	var additions []search.Addition[*stocked]
	for _, one := range s.copies {
		if one.offered {
			additions = append(additions, search.Addition[*stocked]{Item: one, Name: one.Slug + one.Id, Terms: one.Terms})
		}
	}
	query := search.Query{Task: prompt, Limit: skill.MaxSuggestions, Typed: true, TypedFloor: true}
	if floor := s.cache.Client.Project().Floor; floor != nil {
		query.Floor, query.TypedFloor = *floor, false
	}
	for _, hit := range (search.Index[*stocked]{}).Edit(nil, additions).Rank(query) {
		suggestion := client.Suggestion{Listed: hit.Item.Listed}
		matches = append(matches, client.Suggested{Confidence: hit.Confidence, Skill: suggestion})
	}
	return matches
}

// Invoke returns the copy that a slash command runs; nil if the stock has none, or cannot tell which of several.
// It fails for one that was recalled or is damaged.
func (s *Stock) Invoke(ctx context.Context, typed string, outage error) (*Copy, error) {
	x := s.cache.index()
	if skill.Slug(typed) == skill.ReservedCommand || strings.ContainsAny(typed, `/\`) {
		return nil, nil
	}
	id := x.read(commandKey(typed)).text
	if top, _ := x.lookUp(Wanted{Ref: id}); id == "" || top == "" {
		id = s.owner(typed)
	}
	if id == "" {
		return nil, x.checkNotRecalled("", Wanted{Ref: typed})
	}
	now, cancel := context.WithCancel(ctx)
	cancel() // there is no time to wait for a prefetch
	kept, err := s.cache.Offline(now, Wanted{Ref: id}, outage)
	if err != nil || !hasCommand(kept.Command(), kept.Fetched.Provenance.Collection, typed) {
		return nil, err
	}
	return kept, nil
}

// owner returns the id of the one skill that has a command; empty if none or several do.
func (s *Stock) owner(typed string) (id string) {
	for _, one := range s.copies {
		if hasCommand(one.Command, one.Provenance.Collection, typed) {
			if id != "" {
				return ""
			}
			id = one.Id
		}
	}
	return id
}

// hasCommand reports whether what was typed after a slash is a command, alone or after its skill's collection.
func hasCommand(command string, collection *string, typed string) bool {
	qualified := skill.RefIn(*cmp.Or(collection, new(skill.PrivateName)), command)
	return command != "" && (skill.Slug(typed) == command || skill.ParseRef(typed).Canonical() == qualified)
}
