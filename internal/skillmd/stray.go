package skillmd

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// noteLink deals with a link that lies in no skill.
func (t *Tree) noteLink(name string) {
	_, inside := fs.Stat(t.files, name)
	switch {
	case t.options.Fetched || t.dir == "":
		if inside != nil { // otherwise the search finds what it leads to
			t.Skipped = append(t.Skipped, t.skipped(name, "it is a link that leaves what was fetched"))
		}
		return
	case t.ignores(name):
		t.Skipped = append(t.Skipped, t.skipped(name, gitIgnores))
		return
	}
	switch entries, err := os.ReadDir(t.real(name)); {
	case err == nil && documentIn(entries) != "":
		t.Links = append(t.Links, t.show(name))
	case os.IsNotExist(err):
		t.Skipped = append(t.Skipped, t.skipped(name, "it is a broken link"))
	default:
		t.Skipped = append(t.Skipped, t.skipped(name, "it is a link; name it on the command line to follow it"))
	}
}

var (
	// nearDocument finds the names that SKILL.md gets from editors, downloads and slips.
	nearDocument = lazy.Regexp(
		`(?i)^skills?(?: ?\(\d+\)| copy)?\.(?:mdx?|markdown|txt)(?:\.(?:md|txt))?$|^skill$|[._-]skill\.md$`,
	)
	tarball = lazy.Regexp(`(?i)\.(?:tar(?:\.\w+)?|tgz|7z|rar)$`)
)

// noteStray names a file that lies in no skill, and that looks like one.
func (t *Tree) noteStray(name string) {
	base := path.Base(name)
	extension := strings.ToLower(path.Ext(name))
	switch {
	case extension == ".skill" || extension == ".zip" && t.holdsSkill(name):
		t.Skipped = append(t.Skipped, t.skipped(name, "it is a packed skill; name it on the command line to import it"))
	case tarball().MatchString(base):
		t.Skipped = append(t.Skipped, t.skipped(name, "it is an archive; unpack it to import any skills in it"))
	case nearDocument().MatchString(base) || extension == ".md" && t.isLooseSkill(name):
		t.Skipped = append(t.Skipped,
			t.skipped(name,
				"it looks like a skill, but is not named SKILL.md; name it on the command line to import it"))
	}
}

// isLooseSkill reports whether a file at the root, in a folder "skills" or in one just below that,
// has a skill's frontmatter.
func (t *Tree) isLooseSkill(name string) bool {
	if dir := path.Dir(name); dir != "." && path.Base(dir) != "skills" && path.Base(path.Dir(dir)) != "skills" {
		return false
	}
	data, _ := t.read(name, 2*MaxFileBytes)
	d, err := Parse(data, "")
	return err == nil && d.header[keyName].value != nil && d.header[keyDescription].value != nil && d.bodyLine > 1
}
