package source

import (
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

var shorthand = lazy.Regexp(`^(?:github\.com/)?([A-Za-z0-9][A-Za-z0-9-]*/[\w.-]*\w)(/[^#@]*)?(?:@([^#/]+))?(#.+)?$`)

// Shorthand is OWNER/REPO on GitHub, as READMEs give it. A folder, @SKILL and #REF may follow.
type Shorthand struct{ URL, Dir, Skill string }

// ParseShorthand is not ok for anything else, or for a path that is on the disk.
func ParseShorthand(text string) (_ Shorthand, ok bool) {
	m := shorthand().FindStringSubmatch(text)
	if m == nil || exists(text) {
		return Shorthand{}, false
	}
	s := Shorthand{URL: "https://github.com/" + m[1] + m[4], Dir: strings.Trim(m[2], "/"), Skill: m[3]}
	if strings.HasPrefix(s.Dir, "tree/") || strings.HasPrefix(s.Dir, "blob/") { // a page's address without its scheme
		s.URL, s.Dir = "https://github.com/"+m[1]+m[2], ""
	}
	return s, true
}
