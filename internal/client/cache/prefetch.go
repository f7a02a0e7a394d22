package cache

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// SmallLibrary is the most skills that are cached without having been asked for.
const SmallLibrary = 200

const (
	// libraryKey holds the content digest of the library that was cached whole. No skill's key starts with a dot.
	libraryKey = ".library"
	// A file with pendingSuffix says that a prefetch is about to write the key before it.
	pendingSuffix = ".pending"
	// pendingFor is how long that is believed.
	pendingFor = 20 * time.Second
)

// Prefetch is work for a process that outlives the hook.
type Prefetch struct {
	Names []string
	// Library asks for every skill, after those.
	Library bool
	// List asks for the scope's list, before all else.
	List bool
	// Usage asks for the uses that were left to be reported.
	Usage bool
}

// An announcement is a Prefetch as its file has it.
type announcement struct {
	Prefetch
	// Scope is the announcer's. The project's files may have changed by the time that the work starts.
	Scope *skill.Scope
	// Logout is the last one that the announcer saw. The work has its token, which a later one takes away.
	Logout string
}

// Empty reports whether there is nothing to do.
func (p Prefetch) Empty() bool { return len(p.Names) == 0 && !p.Library && !p.List && !p.Usage }

// keys returns those that the work is to write.
func (p Prefetch) keys() (keys []string) {
	for _, name := range p.Names {
		keys = append(keys, Wanted{Ref: name}.key())
	}
	if p.Library {
		keys = append(keys, libraryKey)
	}
	return keys
}

// Holds reports whether a suggested skill is cached as it is now. That counts as a check of the copy.
func (c Cache) Holds(s *client.Suggestion) bool {
	x := c.index()
	w := Wanted{Ref: s.Name}
	top, _ := x.lookUp(w)
	current := treeName(c.Audience, s.Id, s.Provenance.Revision, s.Provenance.Digest, s.Requirements)
	if top != filepath.Join(x.dir(c.Root), current) {
		return false
	}
	touch(filepath.Join(top, manifestName))
	touch(x.ownPath(w.key()))
	return true
}

// Has reports whether any copy of a skill is cached.
func (c Cache) Has(name string) bool {
	top, _ := c.index().lookUp(Wanted{Ref: name})
	return top != ""
}

// ClaimLibrary reports whether the caller is to prefetch a library.
// It is if that is small, and has not been cached lately with this content digest.
func (c Cache) ClaimLibrary(skills int, digest string) bool {
	const checkedFor = time.Hour
	if skills > SmallLibrary {
		return false
	}
	file := c.index().ownPath(libraryKey)
	text := "digest " + digest
	have, _ := os.ReadFile(file)
	if info, err := os.Stat(file); err == nil && string(have) == text && time.Since(info.ModTime()) < checkedFor {
		return false
	}
	return c.writeNote(file, text) == nil
}

// Announce writes the work to a file, and lets a get that cannot reach the server wait for it.
func (c Cache) Announce(p Prefetch) (file string, _ error) {
	x := c.index()
	for _, key := range p.keys() {
		_ = c.writeNote(x.ownPath(key+pendingSuffix), "\n") // the next write reports a failure
	}
	work := announcement{Prefetch: p, Scope: c.Client.Scope(), Logout: c.Logouts.seen}
	data, _ := json.Marshal(work) // of plain values
	file = x.ownPath(".work-" + rand.Text())
	return file, c.writeNote(file, string(data))
}

// Withdraw undoes Announce.
func (c Cache) Withdraw(p Prefetch, file string) {
	x := c.index()
	_ = os.Remove(file)
	for _, key := range p.keys() {
		_ = os.Remove(x.ownPath(key + pendingSuffix))
	}
}

func (x index) awaitPrefetch(ctx context.Context, key string) {
	pending := func(key string) bool {
		info, err := os.Stat(x.ownPath(key + pendingSuffix))
		return err == nil && time.Since(info.ModTime()).Abs() < client.Patience(pendingFor)
	}
	for (pending(key) || pending(libraryKey)) && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
}

// Prefetch does the work that was announced in a file.
func (c Cache) Prefetch(ctx context.Context, file string) (err error) {
	var work announcement
	names := filepath.Join(c.account().dir(c.Root), namesFolder)
	if filepath.Dir(filepath.Dir(file)) != names || readJSON(file, &work) != nil {
		return skill.Errorf(skill.Invalid, "%s is not work that the hook announced", file)
	}
	c.Client = c.Client.In(work.Scope)
	c.Logouts.seen = work.Logout
	defer c.Withdraw(work.Prefetch, file)

	if work.List {
		_, err = c.RefreshList(ctx)
	}
	for _, name := range work.Names {
		err = errors.Join(err, c.keepWithRequirements(ctx, Wanted{Ref: name}))
	}
	if work.Library {
		if failure := c.keepLibrary(ctx); failure != nil {
			_ = os.Remove(c.index().ownPath(libraryKey)) // so that the next hook tries again
			err = errors.Join(err, failure)
		}
	}
	if work.keys() != nil || work.List {
		// Access may have ended since the skills were fetched, and another process may have evicted them too early.
		// The guard acts on the answer.
		_, _ = client.ListVisibility(ctx, c.Client)
		c.account().evictRecalled()
	}
	c.trim("")
	c.ReportLeft(ctx)
	return err
}

// keepWithRequirements also caches each required skill by itself, since an agent may get that next.
func (c Cache) keepWithRequirements(ctx context.Context, w Wanted) error {
	s, err := c.fetch(ctx, w)
	if err != nil {
		return err
	}
	known := skillsByID{s.Id: s}
	for _, r := range s.Requirements {
		byName := Wanted{Ref: r.Slug} // which may mean another skill here
		if required, err := c.fetch(ctx, byName); err == nil {
			known[required.Id] = required
			c.keep(ctx, required, byName, known)
		}
	}
	kept, _ := c.keep(ctx, s, w, known)
	return kept.Problem
}

// keepLibrary caches every skill, within half of the limit, and forgets those that have left.
func (c Cache) keepLibrary(ctx context.Context) error {
	var skills []*client.Skill
	byID := skillsByID{}
	for s, err := range c.Client.FetchAll(ctx, c.Audience) {
		if err != nil || len(skills) > 2*SmallLibrary { // it has grown meanwhile
			return err
		}
		if err := c.Client.CheckPin(s, c.Audience); err != nil {
			return err
		}
		skills = append(skills, s)
		byID[s.Id] = s
	}
	c.forgetOthers(ctx, skills)

	room := c.Limit / 2
	for _, s := range skills {
		const copiesOfBody = 3
		size := diskSize(s.Content().Files) + copiesOfBody*int64(len(s.Body))
		if size > room && !c.Has(s.Name) {
			continue
		}
		room -= size
		kept, _ := c.keep(ctx, s, Wanted{Ref: s.Name}, byID)
		if client.IsOutage(kept.Problem) || errors.Is(kept.Problem, errLoggedOut) {
			return kept.Problem
		}
	}
	return ctx.Err()
}

// forgetOthers forgets the scope's plain names that none of its skills has.
func (c Cache) forgetOthers(ctx context.Context, live []*client.Skill) {
	isLive := map[string]bool{}
	for _, s := range live {
		isLive[Wanted{Ref: s.Name}.key()] = true
		isLive[skill.Slug(s.Id)] = true // as earlier releases keyed it
	}
	entries, _ := os.ReadDir(c.index().ownPath(""))
	for _, entry := range entries {
		if key := entry.Name(); isPlainKey(key) && !isLive[key] {
			c.forget(ctx, Wanted{Ref: key}) // such a key is a name of its own skill
		}
	}
}
