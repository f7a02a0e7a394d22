package skill

import (
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// Source is where an import read some skills: a git repository, or a name that the importer chose.
type Source struct {
	URL string `json:"url"`
	// Ref is the branch, tag or commit that was asked for; empty for the repository's default.
	Ref string `json:"ref,omitempty"`
	// Dir is the folder that was imported; empty for the whole repository.
	// Plugin is set if only one plugin's skills were.
	Dir    string `json:"dir,omitempty"`
	Plugin string `json:"plugin,omitempty"`
}

// UnpublishedPrefix starts the URL of a repository that has no remote.
// Its first commit follows, which its copies share.
const UnpublishedPrefix = "local:"

// Unpublished reports whether the source is a repository without a remote.
// Any source with a name of its own may be that repository.
func (s *Source) Unpublished() bool { return strings.HasPrefix(s.URL, UnpublishedPrefix) }

// Sourced is where one skill came from. The zero value is nowhere that is known.
type Sourced struct {
	Source
	// Path is the skill's folder in the source.
	Path string `json:"path"`
	// Commit is the one that the content came from. It is empty if the content is in none.
	Commit string `json:"commit,omitempty"`
}

// Validate reports why the source cannot be stored.
func (s *Sourced) Validate() error {
	for _, text := range []string{s.URL, s.Ref, s.Dir, s.Plugin, s.Path, s.Commit} {
		if len(text) > 2*MaxPathBytes || !isLine(text) {
			return Errorf(Invalid, "the source has %s, which is not one line of at most 1 KiB",
				Quote(WithoutCredentials(text)))
		}
	}
	return nil
}

var (
	userInfo = lazy.Regexp(`^([a-zA-Z][\w+.-]*://)([^/]*)@`)
	// remote finds the host and the path in any of git's forms of a URL.
	remote = lazy.Regexp(`^(?:[a-zA-Z][\w+.-]*://(?:[^/]*@)?([^/:]*)(?::\d*)?/|(?:[^/@:]+@)?([^/:]+):)(.*)$`)
)

// WithoutCredentials returns a URL without a password, a token or a query.
// An SSH user's name stays, since git needs it.
func WithoutCredentials(url string) string {
	if !strings.Contains(url, "://") {
		return url
	}
	if m := userInfo().FindStringSubmatch(url); m != nil {
		kept := m[1]
		if user, _, _ := strings.Cut(m[2], ":"); strings.Contains(m[1], "ssh") {
			kept += user + "@"
		}
		url = kept + url[len(m[0]):]
	}
	url, _, _ = strings.Cut(url, "?")
	return url
}

// SameRepository reports whether two URLs mean one repository, however each reaches it.
func SameRepository(a, b string) bool { return repositoryOf(a) == repositoryOf(b) }

func repositoryOf(url string) string {
	if m := remote().FindStringSubmatch(url); m != nil {
		url = m[1] + m[2] + "/" + strings.TrimLeft(m[3], "/")
		if m[1]+m[2] != "" {
			url = strings.ToLower(url) // as the usual hosts treat it
		}
	}
	return strings.TrimRight(strings.TrimSuffix(strings.TrimRight(url, "/"), ".git"), "/")
}
