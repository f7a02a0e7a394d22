package source

import (
	"net/url"
	"path"
	"strings"
	"testing"
)

// No address becomes an option of git, leads out of its repository, or shows its password.
func FuzzAddress(f *testing.F) {
	for _, seed := range []string{
		"acme/kit/skills@pdf#v2", "git@host:acme/kit.git#main",
		"https://ada:hunter2@github.com/acme/kit/tree/fix/1/a#L3",
		"https://host/projects/P/repos/kit/browse/a?at=x", "https://raw.githubusercontent.com/acme/kit/main/SKILL.md",
		"https://dev.azure.com/o/p/_git/kit?path=/a&version=GBmain", "ssh://git:hunter2@host:22/kit",
	} {
		f.Add(seed)
	}
	known := refs{"refs/heads/main": "1", "refs/heads/fix/1": "2", "refs/tags/main": "3"}
	f.Fuzz(func(t *testing.T, text string) {
		if s, ok := ParseShorthand(text); ok && !strings.HasPrefix(s.URL, "https://github.com/") {
			t.Fatalf("the shorthand leads to %q", s.URL)
		}
		r, ok := ParseRemote(text)
		if !ok {
			return
		}
		if strings.HasPrefix(r.URL, "-") {
			t.Fatalf("git would take %q for an option", r.URL)
		}
		parsed, err := url.Parse(r.URL)
		if err != nil {
			return
		}
		if password, _ := parsed.User.Password(); password == "hunter2" && strings.Count(text, password) == 1 &&
			strings.Contains(r.String(), password) {
			t.Fatalf("%q shows the password", r)
		}
		address, _, _ := strings.Cut(r.URL, "?")
		for _, p := range pagesAt(address, parsed.Query()) {
			if ref, dir, ok := known.split(p.rest, p.isTag); ok && (strings.HasPrefix(ref, "-") ||
				strings.HasPrefix(path.Clean("/"+dir), "/../")) {
				t.Fatalf("the page is of %q in %q", dir, ref)
			}
		}
	})
}
