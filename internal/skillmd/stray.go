package skillmd

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// noteLink deals with a link that lies in no skill.
func (t *Tree) noteLink(name string) {
	if t.dir == "" {
		t.passOver(name, "it is a link in an archive")
		return
	}
	if t.ignores(name) {
		t.passOver(name, gitIgnores)
		return
	}
	if _, err := fs.Stat(t.files, name); err == nil && t.options.Fetched {
		return // the search finds what it leads to
	}
	end, err := t.realPath(name)
	entries, notFolder := os.ReadDir(end)
	switch target, _ := fs.ReadLink(t.files, name); {
	case errors.Is(err, fs.ErrNotExist):
		t.passOver(name, "it is a broken link, to "+skill.Quote(target))
	case err != nil && t.options.Fetched:
		t.passOver(name, "it is a link that leaves what was fetched")
	case documentIn(entries) != "":
		t.Links = append(t.Links, filepath.Join(t.location, filepath.FromSlash(name)))
	default:
		reason := "it is a link; name it on the command line to follow it"
		if t.options.Fetched {
			reason = "it is a link; name it with --path to follow it"
		}
		finding := t.skipped(name, reason)
		finding.HidesSkill = notFolder == nil
		t.Skipped = append(t.Skipped, finding)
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
		t.passOver(name, "it is a packed skill; "+t.howToName())
	case tarball().MatchString(base):
		t.passOver(name, "it is an archive; unpack it to import any skills in it")
	case nearDocument().MatchString(base) || extension == ".md" && t.isLooseSkill(name):
		t.passOver(name, "it looks like a skill, but is not named SKILL.md; "+t.howToName())
	}
}

func (t *Tree) howToName() string {
	switch {
	case t.dir == "":
		return "unpack the archive, and name it on the command line to import it"
	case t.options.Fetched:
		return "name it with --path to import it"
	}
	return "name it on the command line to import it"
}

var (
	// otherKindFolder and otherKindFile hold what has a name and a description too, and is something else.
	otherKindFolder = lazy.Regexp(`(?i)^[._]?(?:(?:sub-?)?agents?|commands?|droids|prompts|rules|instructions|` +
		`chatmodes|output-styles|hooks|workflows|memory|templates?|issue_template)$`)
	otherKindFile = lazy.Regexp(`(?i)\.(?:agent|prompt|instructions|chatmode|local)\.md$`)
	// otherKindKeys are those of subagents, of web pages and of forms for issues.
	otherKindKeys = []string{"tools", "color", "title", "layout", "permalink", "about"}
)

// isLooseSkill reports whether a Markdown file has a skill's frontmatter, and nothing says that it is something else.
func (t *Tree) isLooseSkill(name string) bool {
	amongSkills, amongOthers := t.kindOfFolder(path.Dir(name))
	if amongOthers || otherKindFile().MatchString(name) {
		return false
	}
	const enough = 16 << 10
	data, _ := readUpTo(t.disk, name, enough)
	text, _ := decodeByMark(data)
	if !openingFence().MatchString(text) {
		return false
	}
	d := &Document{}
	if _, err := d.readHeader(text); err != nil || d.header[keyDescription].value == nil {
		return false
	}
	given := asText(d.header[keyName].value)
	if given == "" || amongSkills {
		return given != ""
	}
	if slices.ContainsFunc(otherKindKeys, func(key string) bool { return d.header[key].value != nil }) {
		return false
	}
	return path.Dir(name) == "." || skill.IsStandardName(given) ||
		skill.Slug(given) == skill.Slug(stem(path.Base(name)))
}

// kindOfFolder says what the nearest folder with a telling name holds, from dir up to the root.
func (t *Tree) kindOfFolder(dir string) (skills, others bool) {
	for ; ; dir = path.Dir(dir) {
		base := t.baseOf(dir)
		skills, others = base == "skills", otherKindFolder().MatchString(base) && base != ".agents"
		// A whole repository may be called "agents".
		if dir == "." {
			return skills, others && !t.isRepository()
		} else if skills || others {
			return skills, others
		}
	}
}
