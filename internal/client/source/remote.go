package source

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Remote is a repository, and what to take from it.
type Remote struct {
	// URL is as git is to be given it, with any credentials.
	URL, Ref string
	// Dir is the folder or the file that a web page's address points at.
	Dir string
}

var (
	scheme = lazy.Regexp(`^[a-zA-Z][\w+.-]*://`)
	// scpLike is git's [USER@]HOST:PATH. The host may be an alias or a shorthand, but one letter is a Windows drive.
	scpLike = lazy.Regexp(`^(?:[\w.+-]+@(?:[\w.-]+|\[[\w:.]+\])|\w[\w.-]+|\[[\w:.@-]+\]):(?:[^:\\]|$)`)
	// twoWords is such a remote, and also a skill's COLLECTION:NAME, or a name that --source gave.
	twoWords = lazy.Regexp(`^[\w-]+:[^/]*$`)
	// fileAndLine is a path that was copied from a message.
	fileAndLine = lazy.Regexp(`^[^/:@]+:[\d:]+$`)
)

// IsURL reports whether git could fetch from a source. Any other is a name that an importer chose.
func IsURL(text string) bool {
	if strings.HasPrefix(text, "-") || fileAndLine().MatchString(text) {
		return false
	}
	return scheme().MatchString(text) || filepath.IsAbs(text) || scpLike().MatchString(text) && !isTwoWords(text)
}

func isTwoWords(text string) bool {
	return twoWords().MatchString(text) && !strings.HasSuffix(text, ".git")
}

// ParseRemote reads URL#REF. It is not ok for the path of something that is read where it lies,
// nor for what may be a skill's COLLECTION:NAME.
func ParseRemote(text string) (r Remote, ok bool) {
	if _, err := os.Stat(text); err == nil && !isBare(text) {
		return r, false
	}
	r.URL, r.Ref, ok = strings.Cut(text, "#")
	first, _, _ := strings.Cut(r.URL, "/")
	if IsURL(r.URL) && !filepath.IsAbs(r.URL) && !exists(first) {
		return r, true
	}
	local, err := filepath.Abs(r.URL)
	r.URL = local
	return r, err == nil && (isBare(local) || ok && exists(filepath.Join(local, ".git")))
}

// Resolve returns the repository, the ref and the folder that a person means by an address.
// It is not ok for the path of something that is read where it lies.
func Resolve(ctx context.Context, text string) (_ Remote, ok bool, _ error) {
	r, ok := ParseRemote(text)
	if url, ref, _ := strings.Cut(text, "#"); !ok && isTwoWords(url) && IsURL(url+"/") &&
		!fileAndLine().MatchString(url) && !exists(url) && !exists(text) {
		r, ok = Remote{URL: url, Ref: ref}, true
	}
	if !ok {
		return Remote{}, false, nil
	}
	// No repository's own settings are to apply, as none do to the fetch.
	dir, err := os.MkdirTemp("", "skillgraph-git-")
	if err != nil {
		return r, true, err
	}
	defer os.RemoveAll(dir)
	if rest, ok := strings.CutPrefix(r.URL, "git+http"); ok { // as package managers write it
		r.URL = "http" + rest
	}
	r.URL = spellOut(ctx, dir, r.fetchURL())
	if isWeb(r.URL) {
		r, err = resolvePage(ctx, dir, r)
	}
	return r, true, err
}

// spellOut returns a remote's URL in a form that IsURL knows, and that works on other machines if it can.
// A shorthand from git's insteadOf gives way to what it stands for, unless that has credentials, which are never kept.
func spellOut(ctx context.Context, dir, url string) string {
	if !scpLike().MatchString(url) || scheme().MatchString(url) || strings.Contains(url, "@") {
		return url
	}
	out, _ := git(ctx, dir, "ls-remote", "--get-url", "--", url) // if git fails, so will the fetch
	if whole := strings.TrimSpace(out); IsURL(whole) && whole == skill.WithoutCredentials(whole) {
		return whole
	}
	if isTwoWords(url) {
		return url + "/"
	}
	return url
}

// fetchURL is the URL without a slash at its end, which some servers do not accept.
func (r Remote) fetchURL() string {
	if trimmed := strings.TrimRight(r.URL, "/"); trimmed != "" && !strings.HasSuffix(trimmed, ":") {
		return trimmed
	}
	return r.URL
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
