package skill

import (
	"cmp"
	"net/url"
	"path"
	"strings"
)

// ErrManaged sends someone who would change a managed collection to git.
// where is what they are to change there; empty if that is not known.
func ErrManaged(collection, manager, where string) error {
	return Errorf(Forbidden, "the collection %s is kept in git, and only %s writes it; make the change in %s",
		collection, manager, cmp.Or(where, "its repository"))
}

// File is the path of the skill's own text in its source.
func (s *Sourced) File() string {
	if strings.EqualFold(path.Ext(s.Path), ".md") {
		return s.Path
	}
	return path.Join(s.Path, DocumentName)
}

// Link is the web page of the skill's file; empty if the source is nil, or its host's pages are not known.
func (s *Sourced) Link() string {
	if s == nil {
		return ""
	}
	return s.page("blob", s.File())
}

// Where tells a person where to find the skill's file. A nil source is nowhere.
func (s *Sourced) Where() string {
	if s == nil {
		return ""
	}
	if s.Unpublished() {
		return s.File() + " of its repository"
	}
	return cmp.Or(s.Link(), s.File()+" of "+s.URL)
}

// Where tells a person where to find the folder that was imported.
func (s Source) Where() string { return cmp.Or(s.page("tree", s.Dir), s.URL) }

// page follows GitHub's addresses, which GitLab takes too, unless the host is known to have others.
func (s Source) page(kind, name string) string {
	m := remote().FindStringSubmatch(s.URL)
	if m == nil {
		return ""
	}
	page := url.URL{Scheme: "https", Host: m[1] + m[2]}
	if web, err := url.Parse(s.URL); err == nil && (web.Scheme == "http" || web.Scheme == "https") {
		page.Scheme, page.Host, m[3] = web.Scheme, web.Host, web.Path
	} else if !strings.Contains(page.Host, ".") { // a folder, or an alias that only ssh knows
		return ""
	}
	switch host := strings.ToLower(page.Host); {
	case strings.HasSuffix(host, "dev.azure.com") || host == "codeberg.org":
		return ""
	case host == "bitbucket.org":
		kind = "src"
	case strings.Contains(host, "gitlab"):
		kind = "-/" + kind
	}
	repository := strings.TrimSuffix(strings.TrimRight(m[3], "/"), ".git")
	page.Path = path.Join("/", repository, kind, cmp.Or(s.Ref, "HEAD"), name)
	return page.String()
}
