package cache

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// recallsName holds an account's Recalls.
const recallsName = ".recalls"

// Recalls is the registry's, as this machine last heard them.
type Recalls struct {
	Version string         `json:"version"`
	All     client.Recalls `json:"all"`
	// Held has the keys of those of which the machine had a copy, so that any conversation here may have read it.
	Held []string `json:"held,omitempty"`
}

func (a account) knownRecalls() (known Recalls) {
	_ = readJSON(filepath.Join(a.dir(a.Root), recallsName), &known) // there are none until the first is heard of
	return known
}

// saveRecalls may fail in a sandbox. The server is then asked again.
func (a account) saveRecalls(known Recalls) {
	data, _ := json.Marshal(known) // of plain values
	_ = a.writeNote(filepath.Join(a.dir(a.Root), recallsName), string(data))
}

// KnownRecallsVersion is that of the recalls that this machine heard last; empty if it never heard any.
func (c Cache) KnownRecallsVersion() string { return c.account().knownRecalls().Version }

// RecallsAt returns the recalls that have a version. If those are news, it asks for them, and drops their copies.
func (c Cache) RecallsAt(ctx context.Context, version string) (Recalls, error) {
	if known := c.account().knownRecalls(); known.Version == version {
		return known, nil
	}
	return c.RefreshRecalls(ctx)
}

// RefreshRecalls asks for the recalls, and drops every cached copy of what they took back.
func (c Cache) RefreshRecalls(ctx context.Context) (Recalls, error) {
	return c.account().refreshRecalls(ctx)
}

func (a account) refreshRecalls(ctx context.Context) (Recalls, error) {
	response, err := client.ListRecalls(ctx, a.client)
	if err != nil {
		return Recalls{}, err
	}
	now := Recalls{Version: response.RecallsVersion, All: response.Recalls}
	known := a.knownRecalls()
	if now.Version == known.Version {
		return known, nil
	}
	now.Held = known.Held
	for _, one := range a.copies() {
		for _, s := range one.skills {
			if r := now.All.Covering(s.ID, s.Revision); r != nil {
				now.Held = append(now.Held, r.Key())
			}
		}
	}
	now.Held = slices.DeleteFunc(skill.Distinct(now.Held), func(key string) bool {
		return !slices.ContainsFunc(now.All, func(r client.Recall) bool { return r.Key() == key })
	})
	a.saveRecalls(now) // first, since that alone keeps the copies from being served
	a.evictRecalled()
	return now, nil
}

func (a account) evictRecalled() {
	if known := a.knownRecalls(); len(known.All) > 0 {
		a.evict(func(s held) bool { return known.All.Covering(s.ID, s.Revision) != nil })
	}
}

// NoteHeld records that the machine had copies of some recalls outside the cache, given by their keys.
func (c Cache) NoteHeld(keys []string) {
	known := c.account().knownRecalls()
	if held := skill.Distinct(slices.Concat(known.Held, keys)); len(held) > len(known.Held) {
		known.Held = held
		c.account().saveRecalls(known)
	}
}

// checkNotRecalled refuses, without the server, a tree that has recalled content.
// If there is no tree, it gives the reason why the name may have none.
func (a account) checkNotRecalled(top string, w Wanted) error {
	known := a.knownRecalls()
	for _, s := range heldIn(top) {
		if r := known.All.Covering(s.ID, s.Revision); r != nil && s.Revision != 0 {
			return r.Err()
		}
	}
	for _, r := range known.All {
		if top == "" && r.AnswersTo(w.Ref) && slices.Contains(known.Held, r.Key()) {
			return r.Err()
		}
	}
	return nil
}
