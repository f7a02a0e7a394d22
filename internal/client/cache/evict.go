package cache

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// An account is all that is cached for one server and token, in every scope and for every audience.
type account struct {
	Disk
	client *client.Client
	name   string
}

func (c Cache) account() account {
	return account{Disk: c.Disk, client: c.Client.In(nil), name: c.Client.Account()}
}

func (a account) dir(root string) string { return filepath.Join(root, a.name) }

// Guard makes the cache give up whatever the server refuses, or stops showing, on any request of c's connection.
// A command in a sandbox or in an outage could not learn of that itself. A failure that is no refusal evicts nothing.
func (d Disk) Guard(c *client.Client) {
	a := Cache{Client: c, Disk: d}.account()
	var reviewed atomic.Bool
	refused := func(ctx context.Context, refusal *client.Error) {
		if refusal.Code == string(skill.Unauthenticated) {
			a.empty()
			return
		}
		if refusal.Code == string(skill.Recalled) {
			_, _ = a.refreshRecalls(ctx) // the refusal is what the caller is told
			return
		}
		// What the refusal names goes first, in case the server cannot be asked about the rest.
		switch problem := refusal.Problem; problem.Field {
		case skill.InCollections:
			a.evictCollections(func(name string) bool { return name == skill.Slug(problem.Value) })
		case skill.InPins:
			a.evict(func(s held) bool { return s.ID == problem.Value })
		}
		// Some commands ask for many names that do not exist.
		if !reviewed.Swap(true) || refusal.InScope && refusal.Problem.Code == "" {
			a.review(ctx, true)
		}
	}
	c.Observe(client.Observer{
		Refused: refused, Listed: func(visible []string) { a.keepOnly(visible, false) },
		NoExecutables: a.evictExecutables,
	})
}

// Review evicts the collections that the caller no longer sees. It is for a refusal that came by another route than
// the client's own requests.
func (c Cache) Review(ctx context.Context) { c.account().review(ctx, true) }

// review asks which collections the caller sees, if the account has a skill of any, and evicts the others.
func (a account) review(ctx context.Context, afterRefusal bool) {
	patience := client.Patience(5 * time.Second)
	inCollection := func(s held) bool { return s.Collection != "" && s.Collection != skill.CommonsName }
	if !slices.ContainsFunc(a.known(), inCollection) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	response, err := client.ListVisibility(ctx, a.client)
	if err != nil {
		return
	}
	var visible []string
	for _, c := range response.Collections {
		visible = append(visible, c.Name)
	}
	a.keepOnly(visible, afterRefusal)
}

// keepOnly evicts the skills of all other collections, and after a refusal those whose collection is not known.
func (a account) keepOnly(visible []string, afterRefusal bool) {
	a.evictCollections(func(name string) bool {
		if name == unknownCollection {
			return afterRefusal
		}
		return !slices.Contains(visible, name)
	})
}

func (a account) evictCollections(gone func(name string) bool) {
	a.evict(func(s held) bool { return s.Collection != "" && gone(s.Collection) })
}

// A stored copy is a tree or a plugin.
type stored struct {
	skills []held
	remove func() error
}

func (a account) copies() (all []stored) {
	for _, root := range a.roots() {
		for _, top := range treesIn(a.dir(root), "*") {
			all = append(all, stored{heldIn(top), func() error { return a.dropTree(top) }})
		}
	}
	return append(all, a.plugins()...)
}

// evict removes every copy that has the text of a skill that is gone, and takes that skill out of every list.
func (a account) evict(gone func(held) bool) {
	for _, path := range a.ownFiles(listKey) {
		a.unlist(path, func(s *client.Listed) bool { return gone(heldOfListed(s)) })
	}
	evicted := false
	for _, c := range a.copies() {
		if slices.ContainsFunc(c.skills, gone) {
			_ = c.remove() // a sandbox may not allow it, and the hook will hear the same
			evicted = true
		}
	}
	if !evicted {
		return
	}
	a.tidy()
	// A library that was cached whole may no longer be, so the next hook is to look again.
	for _, note := range a.ownFiles(libraryKey) {
		_ = os.Remove(note)
	}
}

func (a account) dropTree(top string) error {
	root := filepath.Dir(filepath.Dir(top))
	return locked(root, func() error { return removeTree(top) })
}

// tidy removes the names that lead nowhere, and whatever a killed process left half written or half removed.
func (a account) tidy() {
	for _, root := range a.roots() {
		_ = locked(root, func() error {
			_ = skilldir.Recover(a.dir(root))
			for _, top := range treesIn(a.dir(root), "*") {
				if !skilldir.Exists(filepath.Join(top, manifestName)) {
					_ = os.RemoveAll(top)
				}
			}
			dropDeadNames(a.dir(root))
			return nil
		})
	}
}

// Empty removes all that is cached for the account.
func (c Cache) Empty() { c.account().empty() }

func (a account) empty() {
	for _, root := range a.roots() {
		_ = removeAll(filepath.Join(a.dir(root), namesFolder)) // first, since that is quick and stops it being served
		_ = removeAll(a.dir(root))
	}
	if a.Plugins != "" {
		_ = removeAll(a.dir(a.Plugins))
	}
}

// Confirm asks the server for a skill, and forgets it if the server no longer has it.
func (c Cache) Confirm(ctx context.Context, w Wanted) { _, _ = c.fetch(ctx, w) }

// forget drops a name that the server does not have in the scope.
// Any cached skill that it may mean is evicted from every scope, unless the server still shows that by its id.
func (c Cache) forget(ctx context.Context, w Wanted) {
	x := c.index()
	top, _ := x.lookUp(w)
	x.drop(w.key())
	var named string // the id of the skill that the name led to
	if skills := heldIn(top); skills != nil {
		named = skills[0].ID
	}
	if w.Revision != nil { // the server gives even a deleted skill's, so it was purged or is hidden
		x.evict(func(s held) bool { return s.ID == named && named != "" })
		return
	}

	ids := []string{named}
	ref := skill.ParseRef(w.Ref).Canonical()
	for _, s := range x.known() {
		if s.answersTo(ref) && !w.Archived {
			ids = append(ids, s.ID)
		}
	}
	x.unlist(x.ownPath(listKey), func(s *client.Listed) bool { return !w.Archived && skill.SameName(s.Name, w.Ref) })
	for _, id := range skill.Distinct(ids) {
		now, err := client.FindSkill(ctx, x.client, nil, id, false)
		gone := client.HasCode(err, skill.NotFound) || err == nil && now.FindSkill.Archived
		if gone || err != nil && id == named {
			x.evict(func(s held) bool { return s.ID == id })
		}
	}
}
