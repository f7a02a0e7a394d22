package source

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// An entry is what git knows of one file.
type entry struct {
	// mode is one of git's. It is empty for a file that git does not track, and so is id, which names the staged blob.
	mode, id string
	// state is 0 for a file that is as it was committed.
	state skillmd.GitState
	// edited says that the file is not the staged one, and overlooked that git was told not to check.
	edited, overlooked bool
}

const (
	modeNone       = "000000"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

func (e entry) fileMode() fs.FileMode {
	switch e.mode {
	case modeExecutable:
		return 0o755
	case modeLink:
		return fs.ModeSymlink | 0o777
	}
	return 0o644
}

// readStatus takes in one record of `git status --porcelain=v2`.
// Its mode for the work tree allows for core.fileMode and core.symlinks, so it is the one that would be committed.
func (c *checkout) readStatus(line string) {
	kind, rest, _ := strings.Cut(line, " ")
	name, e := strings.TrimSuffix(rest, "/"), entry{state: skillmd.Uncommitted, edited: true}
	switch kind {
	case "!":
		c.ignored[name] = true
		return
	case "?":
		c.untracked[name] = true
	case "1": // the two states, the submodule's, three modes, two ids and the path
		fields := strings.SplitN(rest, " ", 8)
		name, e.mode, e.edited = fields[7], fields[4], fields[0][1] != '.'
	case "u": // the same, with four modes and three ids
		fields := strings.SplitN(rest, " ", 10)
		name, e.mode, e.state = fields[9], fields[5], skillmd.Unmerged
	default:
		return
	}
	if e.mode == modeNone { // it may still be on disk, and ignored
		e.mode, e.edited = "", true
	}
	c.changed = append(c.changed, name)
	c.entries[name] = e
}

// readIndex learns the files that git tracks in a part of a checkout.
func (l *Local) readIndex(c *checkout, part string) error {
	out, err := git(l.ctx, c.root, "ls-files", "--stage", "-v", "-z", "--", part)
	if err != nil {
		return err
	}
	c.objects = &objects{ctx: l.ctx, root: c.root}
	l.objects = append(l.objects, c.objects)
	if c.entries == nil {
		c.entries = map[string]entry{}
	}
	missing := map[string]bool{} // and whether a sparse checkout is the cause
	for line := range strings.SplitSeq(out, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // a tag, the mode, the id and the stage
		if len(fields) < 3 {
			continue
		}
		tag, e := fields[0], c.entries[name]
		e.id = fields[2]
		e.overlooked = tag == "S" || tag == "s" || tag == "h"
		if !e.edited {
			e.mode = fields[1]
		}
		if e.mode == modeSubmodule {
			if exists(c.real(name)) && !exists(c.real(name+"/.git")) {
				c.submodules = append(c.submodules, name)
			}
			continue
		}
		c.entries[name] = e
		if e.overlooked && !exists(c.real(name)) {
			missing[name] = tag != "h"
		}
	}
	c.noteMissing(missing)
	return nil
}

// noteMissing deals with the files that are not on disk, though git does not count them as deleted.
// A skill that a sparse checkout leaves out is withheld. Any other file is read from the repository.
func (c *checkout) noteMissing(missing map[string]bool) {
	withheld := map[string]bool{}
	for name, sparse := range missing {
		if sparse && isDocument(name) {
			withheld[path.Dir(name)] = true
			c.withheld = append(c.withheld, path.Dir(name))
		}
	}
	slices.Sort(c.withheld)
	c.absent = map[string]map[string]bool{}
	for name, sparse := range missing {
		if listed(withheld, name) || sparse && isDocument(name) {
			continue
		}
		// A search for skills need not walk all that a sparse checkout leaves out.
		shown := !sparse || c.inSkill(name)
		for ; name != "."; name = path.Dir(name) {
			dir, base := path.Dir(name), path.Base(name)
			if c.absent[dir] == nil {
				c.absent[dir] = map[string]bool{}
			}
			c.absent[dir][base] = c.absent[dir][base] || shown
		}
	}
}

func isDocument(name string) bool { return strings.EqualFold(path.Base(name), skill.DocumentName) }

// inSkill reports whether a file has a SKILL.md beside it, or in a folder above.
func (c *checkout) inSkill(name string) bool {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if _, found := c.entries[path.Join(dir, skill.DocumentName)]; found || dir == "." {
			return found
		}
	}
}

// Overlooked returns the skills' files, from their repository's root, that have edits which git was told to overlook.
func (l *Local) Overlooked() (names []string) {
	c := l.checkoutOf(l.named)
	if c == nil {
		return nil
	}
	for name, e := range c.entries {
		if !e.overlooked || e.mode == modeLink || !c.inSkill(name) {
			continue
		}
		if info, err := os.Lstat(c.real(name)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if id, err := c.objects.store(name); err == nil && id != e.id {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
