package mirror

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// SmallLibrary is the most skills that are cached without having been asked for.
const SmallLibrary = 200

const (
	// libraryName holds the content digest of the library that was cached whole. No skill's name starts with a dot.
	libraryName = ".library"
	// A file with pendingSuffix says that a prefetch is about to write the name before it.
	pendingSuffix = ".pending"
	// pendingFor is how long that is believed.
	pendingFor = 20 * time.Second
)

// Prefetch is work for a process that outlives the hook.
type Prefetch struct {
	Names []string
	// Library asks for every skill, after those.
	Library bool
	// Usage asks for the uses that were left to be reported.
	Usage bool
	// Scope is the announcer's. The project's files may have changed by the time that the work starts.
	Scope *skill.Scope
}

// Empty reports whether there is nothing to do.
func (p Prefetch) Empty() bool { return len(p.Names) == 0 && !p.Library && !p.Usage }

// Holds reports whether a suggested skill is cached as it is now. That counts as a check of the copy.
func (c Cache) Holds(s *client.Suggestion) bool {
	name := Wanted{Ref: s.Name}.name()
	found, cached := c.lookUp(name)
	if !cached || found.top != filepath.Join(c.accountDir(c.Root), c.treeName(s.Id, s.Provenance.Revision, s.Provenance.Digest, s.Requirements)) {
		return false
	}
	c.remember(c.Root, []string{name}, found.top)
	return true
}

// Has reports whether any copy of a skill is cached.
func (c Cache) Has(name string) bool {
	_, cached := c.lookUp(Wanted{Ref: name}.name())
	return cached
}

// ClaimLibrary reports whether the caller is to prefetch a library: it is small, and has not been cached lately with this content digest.
func (c Cache) ClaimLibrary(skills int, digest string) bool {
	const checkedFor = time.Hour
	if skills > SmallLibrary {
		return false
	}
	file := filepath.Join(c.ownNames(c.Root), libraryName)
	have, _ := os.ReadFile(file)
	if info, err := os.Stat(file); err == nil && string(have) == "digest "+digest && time.Since(info.ModTime()) < checkedFor {
		return false
	}
	return prepareRoot(c.Root) == nil && replaceFile(file, "digest "+digest) == nil
}

// Announce writes the work to a file, and lets a get that cannot reach the server wait for it.
func (c Cache) Announce(p Prefetch) (file string, _ error) {
	p.Scope, file = c.Client.Scope(), filepath.Join(c.ownNames(c.Root), ".work-"+rand.Text())
	data, err := json.Marshal(p)
	if err == nil {
		err = errors.Join(prepareRoot(c.Root), os.MkdirAll(c.ownNames(c.Root), 0o700))
	}
	if err != nil {
		return "", err
	}
	for _, name := range p.markers() {
		_ = os.WriteFile(c.pendingPath(name), []byte("\n"), 0o600) // the next write reports a failure
	}
	return file, os.WriteFile(file, data, 0o600)
}

// Withdraw undoes Announce.
func (c Cache) Withdraw(p Prefetch, file string) {
	_ = os.Remove(file)
	for _, name := range p.markers() {
		_ = os.Remove(c.pendingPath(name))
	}
}

func (p Prefetch) markers() (names []string) {
	for _, name := range p.Names {
		names = append(names, Wanted{Ref: name}.name())
	}
	if p.Library {
		names = append(names, libraryName)
	}
	return names
}

func (c Cache) pendingPath(name string) string {
	return filepath.Join(c.ownNames(c.Root), name+pendingSuffix)
}

func (c Cache) awaitPrefetch(ctx context.Context, name string) {
	pending := func(name string) bool {
		info, err := os.Stat(c.pendingPath(name))
		return err == nil && time.Since(info.ModTime()).Abs() < pendingFor
	}
	for (pending(name) || pending(libraryName)) && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
}

// Prefetch does the work that was announced in a file.
func (c Cache) Prefetch(ctx context.Context, file string) (err error) {
	var p Prefetch
	if filepath.Dir(filepath.Dir(file)) != c.namesDir(c.Root) || readJSON(file, &p) != nil {
		return skill.Errorf(skill.Invalid, "%s is not work that the hook announced", file)
	}
	c.Client = c.Client.In(p.Scope)
	defer c.Withdraw(p, file)
	for _, name := range p.Names {
		err = errors.Join(err, c.keepWithRequirements(ctx, Wanted{Ref: name}))
	}
	if p.Library {
		if failure := c.keepLibrary(ctx); failure != nil {
			c.HeedRefusal(failure)
			err = errors.Join(err, failure, os.RemoveAll(filepath.Join(c.ownNames(c.Root), libraryName))) // so that the next hook tries again
		}
	}
	c.trim("")
	c.ReportLeft(ctx)
	return err
}

// keepWithRequirements also caches each required skill by itself, since an agent may get that next.
func (c Cache) keepWithRequirements(ctx context.Context, w Wanted) error {
	s, err := c.fetch(ctx, w)
	if c.heed(w, err); err != nil {
		return err
	}
	known := map[string]*client.Skill{s.Id: s}
	for _, r := range s.Requirements {
		if required, err := c.fetch(ctx, Wanted{Ref: r.Slug}); err == nil { // by its name, which may mean another skill here
			known[required.Id] = required
			c.keep(ctx, required, Wanted{Ref: r.Slug}, known)
		}
	}
	kept, _ := c.keep(ctx, s, w, known)
	return kept.Problem
}

// keepLibrary caches every skill, within half of the limit, and forgets those that have left.
func (c Cache) keepLibrary(ctx context.Context) error {
	var skills []*client.Skill
	byID, live := map[string]*client.Skill{}, map[string]bool{}
	for s, err := range c.Client.FetchAll(ctx, c.Audience) {
		if err != nil || len(skills) > 2*SmallLibrary { // it has grown meanwhile
			return err
		}
		skills, byID[s.Id] = append(skills, s), s
		live[Wanted{Ref: s.Name}.name()] = true
		if err := c.Client.CheckPin(s, c.Audience); err != nil {
			return err
		}
	}
	entries, _ := os.ReadDir(c.ownNames(c.Root))
	for _, entry := range entries {
		if name := entry.Name(); !live[name] && !strings.ContainsAny(name, ".+") && !strings.HasPrefix(name, "sk-") { // a plain name, and no id
			c.forgetName(name, entries)
		}
	}
	room := c.Limit / 2
	for _, s := range skills {
		size := tree{Files: s.Delivery(c.Audience).Files}.size() + 3*int64(len(s.Body))
		if size > room && !c.Has(s.Name) {
			continue
		}
		room -= size
		if kept, _ := c.keep(ctx, s, Wanted{Ref: s.Name}, byID); client.IsOutage(kept.Problem) {
			return kept.Problem
		}
	}
	return ctx.Err()
}
