// Package cache puts fetched skills on disk, and serves them from there while the server is out of reach.
//
// Under a root, each account has trees and an index of names. A tree is named by all that it holds and never changes,
// so a running script is not disturbed by an edit in the registry.
package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Cache is that of one account, scope and audience. Its client must be guarded by its disk.
type Cache struct {
	Client   *client.Client
	Audience skill.Audience
	// Agent is the name that uses are counted under; empty to count none.
	Agent string
	Disk
}

// Copy is a skill from the server or from the cache.
type Copy struct {
	*delivery.Delivery
	// Fetched is the skill as the server gave it.
	Fetched *client.Skill
	// Outage is set if the server could not be asked.
	Outage error
}

func (c Cache) newCopy(s *client.Skill, w Wanted) *Copy {
	kept := &Copy{Delivery: s.Delivery(c.Audience), Fetched: s}
	kept.ByRevision = w.Revision != nil
	kept.Problem = skilldir.Admit(kept.Delivery)
	kept.CheckMachine()
	return kept
}

// ReadFile returns a bundled file from the copy's folder.
func (c *Copy) ReadFile(name string) (*client.FileContent, error) {
	if c.Folder == nil {
		return nil, c.Problem
	}
	f, err := c.File(name)
	if err != nil {
		return nil, err
	}
	layout, _ := c.Layout()
	data, intact := skilldir.ReadIntact(filepath.Join(c.Folder.Dir, layout.Place(f.Path)), f)
	switch {
	case intact:
		listed := client.File{Path: f.Path, Size: f.Size, Digest: f.Digest, Executable: f.Executable}
		return &client.FileContent{Data: data, File: listed}, nil
	case c.Outage != nil:
		return nil, c.Outage
	}
	return nil, skill.Errorf(skill.NotFound, "%s cannot be written on this system", f.Path)
}

// Get fetches a skill and puts it on disk. In an outage it returns the copy that it has.
func (c Cache) Get(ctx context.Context, w Wanted) (*Copy, error) {
	s, err := c.fetchInTime(ctx, w)
	if client.IsOutage(err) {
		return c.Offline(ctx, w, err)
	} else if err != nil {
		return nil, err
	}
	return c.keepAndTrim(ctx, s, w), nil
}

// Keep puts a skill on disk that was fetched in another way. It fails only for one that is not as it was pinned.
func (c Cache) Keep(ctx context.Context, s *client.Skill) (*Copy, error) {
	if err := c.Client.CheckPin(s, c.Audience); err != nil {
		return nil, err
	}
	return c.keepAndTrim(ctx, s, Wanted{Ref: s.QualifiedName}), nil
}

// Shortlist shows matches. Only the best is put on disk.
func (c Cache) Shortlist(ctx context.Context, matches []client.Match) (string, error) {
	offers := make([]delivery.Match, len(matches))
	for i, m := range matches {
		if err := c.Client.CheckPin(&m.Skill, c.Audience); err != nil {
			return "", err
		}
		offers[i].Confidence = m.Confidence
		if i == 0 {
			offers[i].Delivery = c.keepAndTrim(ctx, &m.Skill, Wanted{Ref: m.Skill.QualifiedName}).Delivery
		} else {
			offers[i].Delivery = m.Skill.Delivery(c.Audience)
			offers[i].Deferred = true
			offers[i].CheckMachine()
		}
	}
	return delivery.Shortlist(offers), nil
}

// fetchInTime does not wait long for a silent server if there is a copy to fall back on.
func (c Cache) fetchInTime(ctx context.Context, w Wanted) (*client.Skill, error) {
	patience := client.Patience(5 * time.Second)
	if top, _ := c.index().lookUp(w); top == "" {
		return c.fetch(ctx, w)
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s, err := c.fetch(limited, w)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		message := fmt.Sprintf("%s did not answer in %s", c.Client.URL(), patience)
		return nil, &client.Error{Code: string(skill.Unavailable), Message: message}
	}
	return s, err
}

// fetch asks the server for a skill, and checks it against its pin. It forgets one that the server does not have.
func (c Cache) fetch(ctx context.Context, w Wanted) (s *client.Skill, err error) {
	scope := c.Client.Scope()
	audience := string(c.Audience)
	if w.Revision == nil {
		response, failure := client.GetSkill(ctx, c.Client, scope, w.Ref, w.Archived, audience)
		s, err = response.FindSkill, failure
	} else {
		response, failure := client.GetRevision(ctx, c.Client, scope, w.Ref, w.Archived, *w.Revision, audience)
		s, err = response.FindSkill, failure
	}
	if client.HasCode(err, skill.NotFound) {
		c.forget(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	if s.IsParts() {
		return nil, skill.ErrParts(cmp.Or(s.Collection(), skill.PrivateName))
	}

	asPinned := !w.Archived
	if pin := c.Client.PinOf(s.Id); pin != nil && w.Revision != nil {
		asPinned = pin.Revision == *w.Revision
	}
	if !asPinned {
		return s, nil
	}
	return s, c.Client.CheckPin(s, c.Audience)
}

// Offline answers from the cache for a fetch that met an outage.
func (c Cache) Offline(ctx context.Context, w Wanted, outage error) (*Copy, error) {
	x := c.index()
	x.awaitPrefetch(ctx, w.key())
	top, checkedAt := x.lookUp(w)
	if top == "" && w.Revision != nil { // it may be the newest
		top, checkedAt = x.lookUp(Wanted{Ref: w.Ref, Archived: w.Archived})
	}
	if err := x.checkNotRecalled(top, w); err != nil {
		return nil, err
	}
	var s client.Skill
	if top == "" || readJSON(filepath.Join(top, fetchedName), &s) != nil || !c.answers(&s, w) {
		return nil, fmt.Errorf("%w; %s is not in the local cache", outage, skill.Quote(w.Ref))
	}

	m := readManifest(top)
	var damaged []string
	if m != nil {
		damaged = skilldir.Damaged(top, m.Files)
	}
	if m == nil || slices.Contains(damaged, fetchedName) {
		return nil, fmt.Errorf("%w; the cached copy of %s is damaged", outage, skill.Quote(w.Ref))
	}
	kept := c.newCopy(&s, w)
	kept.Outage, kept.CheckedAt = outage, checkedAt
	if len(damaged) > 0 {
		kept.Problem = fmt.Errorf("the cached %s is damaged, and %w", path.Base(damaged[0]), outage)
	} else {
		kept.Folder = m.folder(top)
	}
	return kept, nil
}

// Recent returns the copy of a skill that the server gave or confirmed in the last day; nil if there is none.
func (c Cache) Recent(ref string) *client.Skill {
	top, checkedAt := c.index().lookUp(Wanted{Ref: ref})
	var s client.Skill
	if top == "" || time.Since(checkedAt) > 24*time.Hour || readJSON(filepath.Join(top, fetchedName), &s) != nil {
		return nil
	}
	return &s
}

// answers reports whether the server would give a skill for what was wanted, as far as the skill's copy shows.
func (c Cache) answers(s *client.Skill, w Wanted) bool {
	if w.Revision != nil {
		return *w.Revision == s.Provenance.Revision
	}
	return !s.Archived || w.Archived || skill.ParseRef(w.Ref).IsID() || c.Client.PinOf(s.Id) != nil
}

// Unfill puts placeholders back in a text that has the cache's paths in their place.
func (c Cache) Unfill(text string) string {
	for _, root := range c.roots() {
		tops := regexp.MustCompile(regexp.QuoteMeta(filepath.ToSlash(c.account().dir(root))) + `/[0-9a-f]{16}`)
		for _, top := range skill.Distinct(tops.FindAllString(text, -1)) {
			if m := readManifest(top); m != nil {
				folder := m.folder(top)
				text = strings.ReplaceAll(text, folder.Dir, "${CLAUDE_SKILL_DIR}")
				text = strings.ReplaceAll(text, folder.PluginRoot, "${CLAUDE_PLUGIN_ROOT}")
			}
		}
	}
	return text
}
