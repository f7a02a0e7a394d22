package mirror

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Cache puts fetched skills on disk, and serves them from there while the server is out of reach.
//
// Under its root each account has trees, named by all that they hold, and names, each a file that gives
// a tree. A tree never changes, so a running script is not disturbed by an edit in the registry.
type Cache struct {
	Client   *client.Client
	Audience skill.Audience
	// Agent is the name that uses are counted under; empty to count none.
	Agent string
	Disk
}

// Wanted says which skill to get.
type Wanted struct {
	Ref      string
	Archived bool
	// Revision is nil for the newest.
	Revision *int
}

// name is the file that remembers what was wanted.
func (w Wanted) name() string {
	name := skill.FolderName(w.Ref)
	if collection, rest, qualified := strings.Cut(w.Ref, ":"); qualified {
		name = skill.FolderName(collection) + "+" + skill.FolderName(rest)
	}
	if w.Archived {
		name += ".archived"
	}
	if w.Revision != nil {
		name += fmt.Sprint(".", *w.Revision)
	}
	return name
}

// Get fetches a skill and puts it on disk. In an outage it returns the copy that it has.
func (c Cache) Get(ctx context.Context, w Wanted) (*Copy, error) {
	s, err := c.fetchInTime(ctx, w)
	if err != nil {
		return c.Recall(ctx, w, err)
	}
	return c.keepAndTrim(ctx, s, w), nil
}

// Keep puts a skill on disk that was fetched in another way.
// It fails only for one that is not as it was pinned.
func (c Cache) Keep(ctx context.Context, s *client.Skill) (*Copy, error) {
	if err := c.Client.CheckPin(s, c.Audience); err != nil {
		return nil, err
	}
	return c.keepAndTrim(ctx, s, Wanted{Ref: s.QualifiedName}), nil
}

func (c Cache) keepAndTrim(ctx context.Context, s *client.Skill, w Wanted) *Copy {
	kept, built := c.keep(ctx, s, w, nil)
	if built {
		c.trim(c.treeOf(s))
	}
	return kept
}

// fetchInTime does not wait long for a silent server if there is a copy to fall back on.
func (c Cache) fetchInTime(ctx context.Context, w Wanted) (*client.Skill, error) {
	const patience = 5 * time.Second
	if _, cached := c.lookUp(w.name()); !cached {
		return c.fetch(ctx, w)
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s, err := c.fetch(limited, w)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = &client.Error{Code: string(skill.Unavailable), Message: fmt.Sprintf("%s did not answer in %s", c.Client.URL(), patience)}
	}
	return s, err
}

func (c Cache) fetch(ctx context.Context, w Wanted) (*client.Skill, error) {
	if w.Revision != nil {
		response, err := client.GetRevision(ctx, c.Client, c.Client.Scope(), w.Ref, w.Archived, *w.Revision, string(c.Audience))
		if err != nil {
			return nil, err
		} else if pin := c.Client.PinOf(response.FindSkill.Id); pin == nil || pin.Revision != *w.Revision {
			return response.FindSkill, nil
		}
		return response.FindSkill, c.Client.CheckPin(response.FindSkill, c.Audience)
	}
	response, err := client.GetSkill(ctx, c.Client, c.Client.Scope(), w.Ref, w.Archived, string(c.Audience))
	if err != nil || w.Archived {
		return response.FindSkill, err
	}
	return response.FindSkill, c.Client.CheckPin(response.FindSkill, c.Audience)
}

// Recall answers a failed fetch from the cache, if the failure is an outage. If the server refused, the copy goes.
func (c Cache) Recall(ctx context.Context, w Wanted, failure error) (*Copy, error) {
	if !client.IsOutage(failure) {
		c.heed(w, failure)
		return nil, failure
	}
	c.awaitPrefetch(ctx, w.name())
	found, cached := c.lookUp(w.name())
	if !cached && w.Revision != nil { // it may be the newest
		found, cached = c.lookUp(Wanted{Ref: w.Ref, Archived: w.Archived}.name())
	}
	var s client.Skill
	if !cached || readJSON(filepath.Join(found.top, fetchedName), &s) != nil || w.Revision != nil && *w.Revision != s.Provenance.Revision {
		return nil, fmt.Errorf("%w; %s is not in the local cache", failure, skill.Quote(w.Ref))
	}
	kept := &Copy{Skill: &s, Outage: failure, CheckedAt: found.checkedAt, audience: c.Audience, pinned: w.Revision != nil}
	t, damaged := verify(found.top)
	switch {
	case t == nil || slices.Contains(damaged, fetchedName):
		return nil, fmt.Errorf("%w; the cached copy of %s is damaged", failure, skill.Quote(w.Ref))
	case len(damaged) > 0:
		kept.Problem = fmt.Errorf("the cached %s is damaged, and %w", path.Base(damaged[0]), failure)
	default:
		kept.Folder = t.folder(found.top)
	}
	return kept, nil
}

// heed drops what the server has said that the caller may no longer have.
func (c Cache) heed(w Wanted, failure error) {
	if client.HasCode(failure, skill.NotFound) {
		c.forget(w.name())
	}
	c.HeedRefusal(failure)
}

// HeedRefusal empties the account's cache if its token was refused. A command in a sandbox could not learn of that.
func (c Cache) HeedRefusal(failure error) {
	if client.HasCode(failure, skill.Unauthenticated) {
		c.Empty()
	}
}

// Empty removes all that is cached for the account.
func (c Cache) Empty() {
	for _, root := range c.roots() {
		_ = os.RemoveAll(c.namesDir(root)) // first, since that is quick and enough to stop it being served
		_ = os.RemoveAll(c.accountDir(root))
	}
}

// keep takes the skills that s requires from known, by id, or else fetches them.
func (c Cache) keep(ctx context.Context, s *client.Skill, w Wanted, known map[string]*client.Skill) (kept *Copy, built bool) {
	kept = &Copy{Skill: s, audience: c.Audience, pinned: w.Revision != nil}
	names := []string{w.name(), Wanted{Ref: s.Id, Revision: w.Revision}.name()}
	if !s.Archived && !skill.IsProposalID(s.Id) {
		qualified := cmp.Or(s.Collection(), skill.PrivateName) + ":" + s.Name
		names = append(names, Wanted{Ref: qualified, Revision: w.Revision}.name())
	}
	for _, root := range c.roots() {
		top := filepath.Join(c.accountDir(root), c.treeOf(s))
		if t, damaged := verify(top); t != nil && len(damaged) == 0 {
			kept.Folder = t.folder(top)
			c.remember(root, names, top)
			return kept, false
		}
	}
	root, err := c.writableRoot()
	if err != nil {
		kept.Problem = err
		return kept, false
	}
	top := filepath.Join(c.accountDir(root), c.treeOf(s))
	if kept.Folder, kept.Problem = c.build(ctx, s, root, top, known); kept.Problem == nil {
		c.remember(root, names, top)
	}
	return kept, true
}

func (c Cache) treeOf(s *client.Skill) string {
	return c.treeName(s.Id, s.Provenance.Revision, s.Provenance.Digest, s.Requirements)
}

// treeName changes with anything that the tree of a skill holds.
func (c Cache) treeName(id string, revision int, digest string, requirements []client.Requirement) string {
	const format = "1"
	return skill.HashOf(format, string(c.Audience), id, fmt.Sprint(revision), digest, fmt.Sprint(requirements)).String()[:16]
}
