package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Remote is a repository, and what to take from it.
type Remote struct {
	// URL is as git is to be given it, with any credentials.
	URL, Ref string
	// Dir is the folder that a web page's address points at.
	Dir string
}

var (
	scpLike = lazy.Regexp(`^[\w.-]+@[\w.-]+:`)
	webPage = lazy.Regexp(`^(https://[^/]+/.+?)(?:/-)?/(?:tree|blob)/([^/]+)/?(.*?)(?:/?SKILL\.md)?/?$`)
)

// ParseRemote reads URL#REF. It is not ok for the path of something that is read where it lies.
func ParseRemote(text string) (r Remote, ok bool) {
	if _, err := os.Stat(text); err == nil && !isBare(text) {
		return r, false
	}
	r.URL, r.Ref, ok = strings.Cut(text, "#")
	if m := webPage().FindStringSubmatch(r.URL); m != nil && !ok {
		return Remote{URL: m[1], Ref: m[2], Dir: m[3]}, true
	}
	if IsURL(r.URL) && !filepath.IsAbs(r.URL) {
		return r, true
	}
	local, err := filepath.Abs(r.URL)
	r.URL = local
	return r, err == nil && (isBare(local) || ok && exists(filepath.Join(local, ".git")))
}

// IsURL reports whether git could fetch from a source. Any other is a name that an importer chose.
func IsURL(text string) bool {
	return !strings.HasPrefix(text, "-") &&
		(strings.Contains(text, "://") || scpLike().MatchString(text) || filepath.IsAbs(text))
}

func isBare(dir string) bool {
	return exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects")) &&
		exists(filepath.Join(dir, "refs"))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// String is the remote without its credentials.
func (r Remote) String() string {
	return strings.TrimSuffix(skill.WithoutCredentials(r.URL)+"#"+r.Ref, "#")
}

// Fetched is one commit of a repository, in a temporary folder.
type Fetched struct {
	Root, Commit string
	// Submodules are the folders that git left empty.
	Submodules []string
	temporary  string
}

// Close removes the folder.
func (f *Fetched) Close() error { return os.RemoveAll(f.temporary) }

// Fetch checks out a remote's ref, or its default branch, with the bytes that were committed.
func Fetch(ctx context.Context, r Remote) (*Fetched, error) {
	if !IsURL(r.URL) || strings.HasPrefix(r.Ref, "-") || strings.ContainsAny(r.Ref, ": *") {
		return nil, skill.Errorf(skill.Invalid, "%s is not a repository's URL with a branch, a tag or a commit",
			skill.Quote(r.String()))
	}
	temporary, err := os.MkdirTemp("", "skillgraph-import-")
	if err == nil {
		temporary, err = filepath.EvalSymlinks(temporary)
	}
	if err != nil {
		return nil, err
	}
	// A skill at the root that has no name is named after its folder.
	name := skill.Slug(strings.TrimSuffix(path.Base(strings.ReplaceAll(skill.WithoutCredentials(r.URL), ":", "/")),
		".git"))
	f := &Fetched{Root: filepath.Join(temporary, cmp.Or(name, "repository")), temporary: temporary}
	if err := f.checkOut(ctx, r); err != nil {
		return nil, errors.Join(fmt.Errorf("git could not fetch %s: %w", r, err), f.Close())
	}
	return f, nil
}

var shortCommit = lazy.Regexp(`^[0-9a-f]{4,64}$`)

func (f *Fetched) checkOut(ctx context.Context, r Remote) error {
	if _, err := git(ctx, f.temporary, "init", "--quiet", "--", f.Root); err != nil {
		return err
	}
	wanted := "FETCH_HEAD"
	_, err := git(ctx, f.Root, "fetch", "--quiet", "--depth=1", "--", r.URL, cmp.Or(r.Ref, "HEAD"))
	if err != nil && shortCommit().MatchString(r.Ref) { // a server gives a commit only by its whole id, if at all
		wanted = r.Ref
		_, err = git(ctx, f.Root, "fetch", "--quiet", "--tags", "--", r.URL, "refs/heads/*:refs/remotes/origin/*")
	}
	if err != nil {
		return err
	}
	commit, err := git(ctx, f.Root, "rev-parse", "--verify", "--quiet", wanted+"^{commit}")
	if err != nil {
		return fmt.Errorf("it has no commit %s", r.Ref)
	}
	f.Commit = strings.TrimSpace(commit)
	if _, err := git(ctx, f.Root, "-c", "core.autocrlf=false", "-c", "core.eol=lf", "checkout", "--quiet", "--detach",
		f.Commit); err != nil {
		return err
	}
	staged, err := git(ctx, f.Root, "ls-files", "--stage", "-z")
	for entry := range strings.SplitSeq(staged, "\x00") {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			f.Submodules = append(f.Submodules, name)
		}
	}
	return err
}
