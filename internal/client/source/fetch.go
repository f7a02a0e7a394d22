package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Fetched is one commit of a repository, in a temporary folder.
type Fetched struct {
	Root, Commit string
	// Local reads its files.
	*Local
	temporary string
}

// Close removes the folder.
func (f *Fetched) Close() error { return errors.Join(f.Local.Close(), os.RemoveAll(f.temporary)) }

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
	f.Local = NewLocal(ctx, f.Root)
	f.bound = f.Root
	if err := f.checkOut(ctx, r); err != nil {
		return nil, errors.Join(fetchError(r, strings.ReplaceAll(err.Error(), f.Root+"/", "")), f.Close())
	}
	return f, nil
}

func fetchError(r Remote, cause string) error {
	switch noSuchRef := strings.Contains(cause, "find remote ref"); {
	case noSuchRef && r.Ref == "":
		cause = "it has no commits, or no default branch; if it has a branch, add #BRANCH to the address"
	case noSuchRef && isWeb(r.URL):
		cause += "; what follows # must be a branch, a tag or a commit, so leave it out if it is a place on the page"
	}
	return fmt.Errorf("git could not fetch %s: %s", r, cause)
}

var shortCommit = lazy.Regexp(`^[0-9a-f]{4,64}$`)

// asCommitted turns off every conversion that a repository's attributes can ask for. LFS files stay pointers.
const asCommitted = "* -text -ident -filter !eol !working-tree-encoding\n"

func (f *Fetched) checkOut(ctx context.Context, r Remote) error {
	wanted, err := f.download(ctx, r)
	if err != nil && otherHash().MatchString(err.Error()) {
		wanted, err = f.download(ctx, r, "--object-format=sha256")
	}
	if err != nil {
		return err
	}
	commit, err := git(ctx, f.Root, "rev-parse", "--verify", "--quiet", wanted+"^{commit}")
	if err != nil {
		return fmt.Errorf("it has no commit %s", r.Ref)
	}
	f.Commit = strings.TrimSpace(commit)
	info := filepath.Join(f.Root, ".git", "info")
	err = errors.Join(os.MkdirAll(info, 0o700),
		os.WriteFile(filepath.Join(info, "attributes"), []byte(asCommitted), 0o600))
	if err != nil {
		return err
	}
	args := []string{"checkout", "--quiet", "--detach", f.Commit}
	if runtime.GOOS != "windows" { // where few may make links
		args = append([]string{"-c", "core.symlinks=true"}, args...)
	}
	if _, err := git(ctx, f.Root, args...); err != nil {
		return err
	}
	c := &checkout{root: f.Root, commit: f.Commit, lfs: &lfs{ctx: ctx, url: r.fetchURL()}}
	f.byDir[f.Root] = c
	return f.readIndex(c, ".")
}

// otherHash is in git's complaint, in any language, that the remote names its objects by another hash.
var otherHash = lazy.Regexp(`\bsha(?:1|256)\b`)

// download fetches the ref into a new repository, and returns its name there.
func (f *Fetched) download(ctx context.Context, r Remote, initOptions ...string) (string, error) {
	if err := os.RemoveAll(f.Root); err != nil {
		return "", err
	}
	args := slices.Concat([]string{"init", "--quiet", "--template="}, initOptions, []string{"--", f.Root})
	if _, err := git(ctx, f.temporary, args...); err != nil {
		return "", err
	}
	fetch := func(option, ref string) error {
		_, err := git(ctx, f.Root, "fetch", "--quiet", "--no-recurse-submodules", option, "--", r.fetchURL(), ref)
		return err
	}
	err := fetch("--depth=1", cmp.Or(r.Ref, "HEAD"))
	if err != nil && strings.Contains(err.Error(), "shallow") { // a plain web server has only whole histories
		err = fetch("--no-tags", cmp.Or(r.Ref, "HEAD"))
	}
	if err != nil && shortCommit().MatchString(r.Ref) { // a server gives a commit only by its whole id, if at all
		return r.Ref, fetch("--tags", "refs/heads/*:refs/remotes/origin/*")
	}
	return "FETCH_HEAD", err
}
