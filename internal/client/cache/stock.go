package cache

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A Stock is the scope's skills that can be delivered without the server.
type Stock struct {
	cache   Cache
	copies  []*stocked
	recalls client.Recalls
	// unread has the keys that were not looked up yet, and found the ids of the copies.
	unread, found map[string]bool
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
// their plain names in the scope. If ctx ends, it returns those that it has found.
func (c Cache) Stock(ctx context.Context, list *List) *Stock {
	x := c.index()
	stock := &Stock{cache: c, unread: x.keys(), recalls: x.knownRecalls().All, found: map[string]bool{}}
	list = cmp.Or(list, &List{})
	if list.Refused {
		return stock
	}
	for i := range list.Skills {
		s := &list.Skills[i]
		qualified := skill.RefIn(cmp.Or(heldOfListed(s).Collection, skill.PrivateName), s.Slug).String()
		for _, ref := range []string{s.Name, qualified} {
			if one := stock.add(ctx, ref); one != nil && one.Id == s.Id {
				one.Name, one.offered = ref, true
				break
			}
		}
	}
	for _, key := range slices.DeleteFunc(slices.Sorted(maps.Keys(stock.unread)), func(key string) bool {
		return !isPlainKey(key)
	}) {
		if one := stock.add(ctx, key); one != nil && !one.Unlisted {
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

// add adds the copy that a name leads to, and returns it; nil if there is none to deliver, or the stock has it.
func (s *Stock) add(ctx context.Context, ref string) *stocked {
	w := Wanted{Ref: ref}
	if !s.unread[w.key()] || ctx.Err() != nil {
		return nil
	}
	delete(s.unread, w.key())
	top, checkedAt := s.cache.index().lookUp(w)
	if top == "" {
		return nil
	}
	one := &stocked{card: readCard(top, s.recalls), checkedAt: checkedAt}
	if one.card == nil || s.found[one.Id] || one.Archived && s.cache.Client.PinOf(one.Id) == nil {
		return nil
	}
	s.found[one.Id] = true
	s.copies = append(s.copies, one)
	return one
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

// rank ranks the stock as the server ranks a scope by words. Unless floor is nil, it replaces the query's.
func (s *Stock) rank(query search.Query, floor *float64) []search.Hit[*stocked] {
	var additions []search.Addition[*stocked]
	for _, one := range s.copies {
		if one.offered {
			name := one.Slug + " " + one.Id
			additions = append(additions, search.Addition[*stocked]{Item: one, Name: name, Terms: one.Terms})
		}
	}
	if floor != nil {
		query.Floor, query.TypedFloor = *floor, false
	}
	return search.Index[*stocked]{}.Edit(nil, additions).Rank(query)
}

// Suggest returns the few skills that are worth a line for what a person typed.
func (s *Stock) Suggest(prompt string) (matches []client.Suggested) {
	query := search.Query{Task: prompt, Limit: skill.MaxSuggestions, Typed: true, TypedFloor: true}
	for _, hit := range s.rank(query, s.cache.Client.Project().Floor) {
		suggestion := client.Suggestion{Listed: hit.Item.Listed}
		matches = append(matches, client.Suggested{Confidence: hit.Confidence, Skill: suggestion})
	}
	return matches
}

// Match returns the best skills for a task, whole. A nil floor stands for the usual one.
func (s *Stock) Match(ctx context.Context, task string, limit int, floor *float64, outage error) []delivery.Match {
	var matches []delivery.Match
	for _, hit := range s.rank(search.Query{Task: task, Limit: limit, Floor: search.DefaultFloor}, floor) {
		if kept, err := s.cache.Offline(ctx, Wanted{Ref: hit.Item.Name}, outage); err == nil {
			matches = append(matches, delivery.Match{Delivery: kept.Delivery, Confidence: hit.Confidence})
		}
	}
	return matches
}
