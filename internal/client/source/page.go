package source

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A page is one way to read a web address.
type page struct {
	repository string
	// rest is a ref and then a path. Only the repository's refs can tell where one ends.
	// If ref is known, or there is none, then dir has the path instead.
	rest, ref, dir string
	// isTag says that the address calls its ref a tag.
	isTag bool
	// branch is the one that the address names apart from its commit, as Bitbucket does for a name with a slash.
	branch string
}

func isWeb(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

// pageAnchor is a place on a page that is more likely than a branch of that name.
var pageAnchor = lazy.Regexp(`(?i)^(?:readme(?:-ov-file)?|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|lines-[\d:,]+)$`)

// resolvePage finds the repository behind an address from a browser. It runs git in dir.
func resolvePage(ctx context.Context, dir string, r Remote) (Remote, error) {
	address, rawQuery, hasQuery := strings.Cut(r.URL, "?")
	query, _ := url.ParseQuery(rawQuery) // what can be read of it will do
	r.URL = strings.TrimRight(address, "/")
	var failure error
	for _, p := range pagesAt(r.URL, query) {
		found, err := p.resolve(ctx, dir)
		if err == nil {
			return found, nil
		} else if failure == nil {
			failure = err
		}
	}
	mayBeAnchor := r.Ref != "" && (hasQuery || pageAnchor().MatchString(r.Ref))
	if failure == nil && !mayBeAnchor {
		return r, nil
	}
	// A repository's own URL can look like a page's, as that of a group called "src" does.
	refs, err := listRefs(ctx, dir, r.URL)
	if failure != nil && err != nil {
		return r, failure
	}
	if mayBeAnchor && err == nil && refs.name(r.Ref, false) == "" && !shortCommit().MatchString(r.Ref) {
		r.Ref = ""
	}
	return r, nil
}

// pagesAt returns the ways to read an address as that of a page about a repository, the likeliest first.
func pagesAt(address string, query url.Values) (pages []page) {
	const start = 3 // the scheme, an empty part and the host come before the path
	parts := strings.Split(address, "/")
	join := func(parts ...string) string { return strings.Join(parts, "/") }
	if len(parts) > start+2 && strings.HasSuffix(parts[2], "raw.githubusercontent.com") {
		parts[2] = strings.TrimSuffix(parts[2], "raw.githubusercontent.com") + "github.com"
		parts = slices.Insert(parts, start+2, "raw")
	}
	if at := slices.Index(parts, "_git"); at >= start && (query.Has("path") || query.Has("version")) { // Azure DevOps
		version := query.Get("version") // GB, GT or GC, and then a branch, a tag or a commit
		return []page{{repository: address, ref: version[min(2, len(version)):], dir: query.Get("path")}}
	}
	if m := bitbucketServer().FindStringSubmatch(address); m != nil {
		project := m[3]
		if m[2] == "users" {
			project = "~" + project
		}
		ref := strings.TrimPrefix(query.Get("at"), "refs/heads/")
		pages = append(pages, page{repository: join(m[1], "scm", project, m[4]+".git"), ref: ref, dir: unescape(m[5])})
	}
	var unlikely []page
	for at := start + 1; at < len(parts); at++ {
		p, ok := pageOfKind(parts[at], unescape(join(parts[at+1:]...)))
		if !ok {
			continue
		}
		p.repository = strings.TrimSuffix(join(parts[:at]...), "/-")
		p.branch = query.Get("at")
		p.isTag = p.isTag || query.Get("ref_type") == "tags"
		switch {
		case parts[at-1] == "-": // GitLab's sign, which leaves no doubt
			return []page{p}
		case strings.HasSuffix(address, ".git"):
		case at == start+1: // most repositories have an owner
			unlikely = append(unlikely, p)
		default:
			pages = append(pages, p)
		}
	}
	if len(pages) == 0 && len(parts) > start+2 {
		return unlikely
	}
	return pages
}

var (
	bitbucketServer = lazy.Regexp(`^(.+?)/(projects|users)/([^/]+)/repos/([^/]+)(?:/(?:browse|raw)(/.*)?)?$`)
	archiveName     = lazy.Regexp(`\.(?:zip|tar\.gz)$`)
	number          = lazy.Regexp(`^\d+$`)
)

// pageOfKind reads what follows a repository in the address of a page of GitHub, GitLab, Bitbucket or Gitea.
func pageOfKind(kind, rest string) (_ page, ok bool) {
	first, afterFirst, _ := strings.Cut(rest, "/")
	switch kind {
	case "tree", "blob", "raw", "blame", "edit", "src", "media", "commit", "commits", "branch":
		return page{rest: rest}, rest != "" || kind == "src"
	case "tags":
		return page{rest: rest, isTag: true}, rest != ""
	case "releases":
		if first == "tag" {
			rest = afterFirst
		}
		return page{rest: rest, isTag: true}, rest != ""
	case "archive":
		return page{rest: archiveName().ReplaceAllString(rest, "")}, archiveName().MatchString(rest)
	case "pull", "pulls":
		return page{ref: "refs/pull/" + first + "/head"}, number().MatchString(first)
	case "merge_requests":
		return page{ref: "refs/merge-requests/" + first + "/head"}, number().MatchString(first)
	}
	return page{}, false
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (p page) resolve(ctx context.Context, dir string) (Remote, error) {
	r := Remote{URL: p.repository}
	refs, err := listRefs(ctx, dir, p.repository)
	if err != nil {
		return r, fetchError(r, err.Error())
	}
	if p.rest != "" {
		var ok bool
		if p.ref, p.dir, ok = refs.split(p.rest, p.isTag); !ok {
			return r, fmt.Errorf("%s has no branch, tag or commit that %s starts with", r, skill.Quote(p.rest))
		}
	}
	if p.ref != "" && strings.HasPrefix(refs["refs/heads/"+p.branch], p.ref) {
		p.ref = refs.name(p.branch, false)
	}
	r.Ref, r.Dir = p.ref, strings.TrimPrefix(path.Clean("/"+p.dir), "/")
	return r, nil
}

// refs has the ids of a repository's branches and tags, by their full names.
type refs map[string]string

func listRefs(ctx context.Context, dir, repository string) (refs, error) {
	out, err := git(ctx, dir, "ls-remote", "--heads", "--tags", "--refs", "--", repository)
	all := refs{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		all[name] = id
	}
	return all, err
}

// name returns what git is to fetch for a branch or a tag; empty if there is none of that name.
func (all refs) name(short string, preferTag bool) string {
	branch, tag := "refs/heads/"+short, "refs/tags/"+short
	switch {
	case all[branch] != "" && all[tag] != "" && !preferTag: // git would take the tag
		return branch
	case all[branch] != "" || all[tag] != "":
		return short
	}
	return ""
}

// kindOfRef is how Gitea, and GitHub's raw files, say what the ref after it is.
var kindOfRef = lazy.Regexp(`^(?:branch|tag|commit|refs/heads|refs/tags)/`)

// split parts a ref from the path after it.
func (all refs) split(rest string, preferTag bool) (ref, dir string, ok bool) {
	kind := kindOfRef().FindString(rest)
	if kind != "" {
		if ref, dir, ok = all.splitPlain(rest[len(kind):], strings.Contains(kind, "tag")); ok {
			return ref, dir, true
		}
	}
	return all.splitPlain(rest, preferTag)
}

func (all refs) splitPlain(rest string, preferTag bool) (ref, dir string, ok bool) {
	for short := path.Clean(rest); short != "." && short != "/"; short = path.Dir(short) {
		if ref := all.name(short, preferTag); ref != "" {
			return ref, strings.TrimPrefix(path.Clean(rest), short), true
		}
	}
	first, dir, _ := strings.Cut(rest, "/")
	if first == "HEAD" {
		return "", dir, true
	}
	return first, dir, shortCommit().MatchString(first)
}

// Around returns what a person means to import by the page of a file: the skill that has it, or the folder
// that it describes. For a folder, and for a file that may itself be a skill, that is name.
func (f *Fetched) Around(name string) string {
	c := f.byDir[f.Root]
	if e, isFile := c.entries[name]; !isFile || e.mode == modeLink && !isDocument(name) {
		return cmp.Or(name, ".")
	}
	dir := path.Dir(name)
	switch {
	case isDocument(name):
		return dir
	case c.inSkill(name):
		for c.entries[path.Join(dir, skill.DocumentName)].id == "" {
			dir = path.Dir(dir)
		}
		return dir
	case strings.HasSuffix(path.Base(dir), "-plugin") && path.Ext(name) == ".json":
		return path.Dir(dir)
	case mayBeSkill().MatchString(name) && !strings.HasPrefix(strings.ToLower(path.Base(name)), "readme"):
		return name
	}
	return dir
}

var mayBeSkill = lazy.Regexp(`(?i)\.(?:md|zip|skill)$`)
