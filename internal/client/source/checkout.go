package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Local knows what git does of the folders under one that a person named. All its paths are real and absolute.
type Local struct {
	ctx   context.Context //nolint:containedctx // it is asked from within a walk of the folders
	named string
	// bound is the folder that no link may leave; empty for the user's own files.
	bound string
	// byDir has the checkout that rules in each folder; nil for none.
	byDir map[string]*checkout
	// unread is the first failure to learn a folder's ignore rules.
	unread error
	// objects has those of every checkout that was read.
	objects []*objects
	// Warning says that a folder in no repository has ignore rules, and that the machine has no git to read them.
	Warning string
}

// A checkout is a git work tree, or a folder that has only a .gitignore.
type checkout struct {
	root, url, ref, commit string
	// These have the paths that git's status names, from the root.
	ignored, untracked map[string]bool
	changed            []string
	// withheld has the folders of the skills that a sparse checkout leaves out.
	withheld []string
	// submodules are the folders of those that are not checked out.
	submodules []string
	// entries has the files that git tracks or would add. Without a repository, objects is nil.
	entries map[string]entry
	objects *objects
	// absent has the names that git has in each folder and the disk lacks, and whether a listing shows each.
	absent map[string]map[string]bool
	// lfs is nil unless the repository was fetched.
	lfs *lfs
}

// NewLocal returns the Local of a folder.
func NewLocal(ctx context.Context, named string) *Local {
	return &Local{ctx: ctx, named: named, byDir: map[string]*checkout{}}
}

// Close ends the git processes that reading files has started.
func (l *Local) Close() (err error) {
	for _, o := range l.objects {
		err = errors.Join(err, o.close())
	}
	return err
}

// Ignores reports whether git ignores a path.
func (l *Local) Ignores(name string) bool {
	c := l.checkoutOf(filepath.Dir(name))
	return c != nil && listed(c.ignored, c.relative(name))
}

// listed reports whether a set has a path, or a folder above it.
func listed(set map[string]bool, name string) bool {
	for ; name != "." && name != "/" && len(set) > 0; name = path.Dir(name) {
		if set[name] {
			return true
		}
	}
	return false
}

// Place is where something lies in a repository.
type Place struct {
	// Root is the repository's folder on disk.
	Root string
	skill.Sourced
}

// Locate says where a skill's folder or file lies. It is not ok if git does not track the skill.
func (l *Local) Locate(name string) (_ Place, ok bool) {
	dir := name
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		dir = filepath.Dir(name)
	}
	c := l.checkoutOf(dir)
	if c == nil || c.commit == "" {
		return Place{}, false
	}
	place := Place{
		Root:    c.root,
		Sourced: skill.Sourced{Source: skill.Source{URL: c.url, Ref: c.ref}, Path: c.relative(name), Commit: c.commit},
	}
	if imported := c.relative(l.named); filepath.IsLocal(imported) && imported != "." {
		place.Dir = imported
	}
	if slices.ContainsFunc(c.changed,
		func(changed string) bool { _, inside := skill.Within(place.Path, changed); return inside }) {
		place.Commit = ""
	}
	return place, !listed(c.untracked, path.Join(place.Path, skill.DocumentName))
}

func (c *checkout) relative(name string) string {
	relative, _ := filepath.Rel(c.root, name) // both are absolute
	return filepath.ToSlash(relative)
}

func (c *checkout) real(name string) string { return filepath.Join(c.root, filepath.FromSlash(name)) }

func (l *Local) checkoutOf(dir string) *checkout {
	if c, known := l.byDir[dir]; known {
		return c
	}
	var c *checkout
	switch relative, _ := filepath.Rel(l.named, dir); {
	case !filepath.IsLocal(relative):
		return nil
	case relative == ".":
		c = l.around()
	case exists(filepath.Join(dir, ".git")):
		c = l.read(dir, ".")
	default:
		c = l.checkoutOf(filepath.Dir(dir))
	}
	if c == nil && exists(filepath.Join(dir, ".gitignore")) {
		var err error
		c, err = l.readLoose(dir)
		if err != nil {
			l.reportLoose(dir, err)
		}
	}
	l.byDir[dir] = c
	return c
}

// around returns the checkout that holds the named folder.
// A folder that git ignores whole is no part of one: naming it asks for it.
func (l *Local) around() *checkout {
	for root := l.named; ; root = filepath.Dir(root) {
		if exists(filepath.Join(root, ".git")) {
			relative, _ := filepath.Rel(root, l.named)
			if c := l.read(root, relative); c != nil && !listed(c.ignored, filepath.ToSlash(relative)) {
				return c
			}
			return nil
		} else if root == filepath.Dir(root) {
			return nil
		}
	}
}

func (l *Local) read(root, part string) *checkout {
	c, err := l.status(root, part)
	if err != nil { // git-lfs may be set up, and missing
		c, err = l.status(root, part, withoutLFS...)
	}
	if err == nil {
		err = l.readIndex(c, part)
	}
	if err != nil {
		l.report(root, err)
		return nil
	}
	commit, _ := git(l.ctx, root, "rev-parse", "--verify", "--quiet", "HEAD") // a new repository has none
	remotes, _ := git(l.ctx, root, "remote")
	if names := strings.Fields(remotes); len(names) > 0 {
		name := names[max(0, slices.Index(names, "origin"))]
		url, _ := git(l.ctx, root, "config", "--get", "remote."+name+".url")
		c.url = skill.WithoutCredentials(spellOut(l.ctx, root, strings.TrimSpace(url)))
		if strings.HasPrefix(c.url, ".") {
			c.url = filepath.Join(root, c.url)
		}
		c.ref = l.followedBranch(root, name)
	} else if first, _ := git(l.ctx, root, "rev-list", "--max-parents=0", "--first-parent", "HEAD"); first != "" {
		c.url = fmt.Sprintf("%s%.12s", skill.UnpublishedPrefix, first)
	}
	c.commit = strings.TrimSpace(commit)
	return c
}

// Withheld returns the folders, from their repository's root, of the skills that git tracks and has not checked out.
func (l *Local) Withheld() []string {
	if c := l.checkoutOf(l.named); c != nil {
		return c.withheld
	}
	return nil
}

// Submodules returns the real paths of the folders that git left empty.
func (l *Local) Submodules() (dirs []string) {
	if c := l.checkoutOf(l.named); c != nil {
		for _, name := range c.submodules {
			dirs = append(dirs, c.real(name))
		}
	}
	return dirs
}

// followedBranch returns the remote's branch that a checkout follows; empty if that is the default one,
// or is not known.
func (l *Local) followedBranch(root, remote string) string {
	out, err := git(l.ctx, root, "rev-parse", "--symbolic-full-name", "@{upstream}", "refs/remotes/"+remote+"/HEAD")
	names := strings.Fields(out)
	if err != nil || len(names) != 2 || names[0] == names[1] {
		return ""
	}
	if branch, ok := strings.CutPrefix(names[0], "refs/remotes/"+remote+"/"); ok {
		return branch
	}
	return ""
}

// readLoose has git read the ignore rules of a folder that is in no repository, as a skill that was copied from one is.
func (l *Local) readLoose(root string) (*checkout, error) {
	empty, err := os.MkdirTemp("", "skillgraph-git-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(empty)
	if _, err := git(l.ctx, empty, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, err
	}
	return l.status(root, ".", "--git-dir="+empty, "--work-tree=.")
}

func (l *Local) status(root, part string, options ...string) (*checkout, error) {
	args := slices.Concat(options, []string{
		"status", "--porcelain=v2", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all", "--", part,
	})
	out, warnings, err := gitWithWarnings(l.ctx, root, args...)
	if err != nil {
		return nil, err
	}
	// Git only warns of a file of rules that it cannot read, and goes on as if that were empty.
	for warning := range strings.Lines(warnings) {
		if strings.Contains(warning, ".gitignore") || strings.Contains(warning, "info/exclude") {
			return nil, errors.New(skill.Brief(warning, 400))
		}
	}
	c := &checkout{root: root, ignored: map[string]bool{}, untracked: map[string]bool{}, entries: map[string]entry{}}
	for line := range strings.SplitSeq(out, "\x00") {
		c.readStatus(line)
	}
	return c, nil
}

// Err is set once git has failed to give the ignore rules of a folder that was asked about.
// Ignores may then have passed a file that is not to be published.
func (l *Local) Err() error { return l.unread }

func (l *Local) report(root string, err error) {
	if l.unread != nil {
		return
	}
	remedy := "mend that"
	switch {
	case errors.Is(err, errNoGit):
		remedy = "install git"
	case strings.Contains(err.Error(), "safe.directory"):
		trust := shellquote.Join("git", "config", "--global", "--add", "safe.directory", root)
		err = errors.New("it belongs to another user")
		remedy = "if you trust that user, run `" + trust + "`"
	}
	const format = "git cannot say which files of %s it ignores (%v), and those may hold secrets; " +
		"%s, or give --keep-ignored to take every file"
	l.unread = skill.Errorf(skill.Invalid, format, root, err, remedy)
}

// reportLoose is report for rules that lie in no repository. Reading those does not call for installing git.
func (l *Local) reportLoose(root string, err error) {
	if errors.Is(err, errNoGit) {
		l.Warning = fmt.Sprintf("%v, so the .gitignore in %s is not obeyed", err, root)
		return
	}
	l.report(root, err)
}
