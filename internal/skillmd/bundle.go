package skillmd

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

type bundler struct {
	*Folder
	bundle  *skill.Bundle
	skipped []Finding
	room    int
	folders int
	// nested has the folders of other skills inside this one, and linked those of them that are bundled all the same.
	nested, linked []string
}

func (b *bundler) addAll() error {
	switch {
	case b.parts != nil:
		return b.addParts()
	case b.command != nil:
		return b.addOutside()
	case !b.bundles:
		return nil
	}
	if err := b.add(".", nil); err != nil {
		return err
	}
	for _, step := range []func() error{b.takeExamples, b.addNested, b.addOutside} {
		if err := step(); err != nil {
			return err
		}
	}
	b.warnOfNames()
	return nil
}

// add bundles the folder at dir, a path inside the skill. The folders above it are there to notice a loop of links.
func (b *bundler) add(dir string, above []fs.FileInfo) error {
	here := path.Join(path.Dir(b.document), dir)
	entries, err := fs.ReadDir(b.tree.files, here)
	if err != nil {
		return unreadable(b.tree.show(here), err)
	}
	self, _ := fs.Stat(b.tree.files, here)
	switch {
	case slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(other, self) }):
		b.skipped = append(b.skipped, b.tree.skipped(here, "it is a link to a folder that holds it"))
		return nil
	case dir != "." && documentIn(entries) != "" && !isResourceFolder(strings.Split(dir, "/")[0]) && !b.claims(here) &&
		!slices.Contains(b.linked, dir):
		b.nested = append(b.nested, dir)
		return nil
	}
	b.folders++
	if b.folders > 4*skill.MaxFiles {
		return b.locate(skill.Errorf(skill.TooLarge, "the skill has more than %d folders", 4*skill.MaxFiles))
	}
	for _, entry := range entries {
		name := path.Join(here, entry.Name())
		switch info, reason := b.statOwn(name); {
		case name == b.document || b.startsPlugin(name):
		case reason != "":
			b.skipped = append(b.skipped, b.tree.skipped(name, reason))
		case info.IsDir():
			err = b.add(path.Join(dir, entry.Name()), append(above, self))
		default:
			err = b.addFile(name, path.Join(dir, entry.Name()), info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// statOwn is the tree's stat, but it takes the litter that an export lists, unless that is a link.
func (b *bundler) statOwn(name string) (fs.FileInfo, string) {
	if litter(path.Base(name)) != "" && b.claims(name) || b.tree.ignores(name) && b.listsIgnored(name) {
		if info, err := fs.Lstat(b.tree.files, name); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			return info, ""
		}
	}
	return b.tree.stat(name)
}

// addNested bundles the nested skills that the skill has a path into, and names the others.
func (b *bundler) addNested() error {
	for at := slices.IndexFunc(b.nested, b.linksTo); at >= 0; at = slices.IndexFunc(b.nested, b.linksTo) {
		dir := b.nested[at]
		b.nested = slices.Delete(b.nested, at, at+1)
		b.linked = append(b.linked, dir)
		if err := b.add(dir, nil); err != nil {
			return err
		}
	}
	for _, dir := range b.nested {
		b.skipped = append(b.skipped,
			b.tree.skipped(path.Join(b.dir(), dir), "it is a skill of its own, and no part of the one around it"))
	}
	return nil
}

func (b *bundler) linksTo(dir string) bool {
	link := regexp.MustCompile(`(?:^|[^\w-])` + regexp.QuoteMeta(dir) + `/|\((?:\./)?` + regexp.QuoteMeta(dir) + `\)`)
	return link.MatchString(b.bundle.Body) || slices.ContainsFunc(b.bundle.Files, func(f skill.File) bool {
		data := b.bundle.Blobs[f.Digest]
		return bytes.Contains(data, []byte(dir)) && link.Match(data)
	})
}

func (b *bundler) warnOfNames() {
	for _, f := range b.bundle.Files {
		if problem := nameProblem(f.Path); problem != "" {
			b.skipped = append(b.skipped, Finding{File: b.tree.show(path.Join(b.dir(), f.Path)), Message: problem})
		}
	}
}

// nameProblem says where a bundled file cannot go; empty if it can go anywhere.
func nameProblem(name string) string {
	switch {
	case skill.WindowsRefuses(name):
		return "Windows cannot write a file of this name, so the skill will lack it there; rename it"
	case skill.BreaksURL(name):
		return "OpenCode cannot download a file with # or % in its name, so the skill will lack it there; rename it"
	}
	return ""
}

func (b *bundler) addFile(name, inSkill string, info fs.FileInfo) error {
	if len(b.bundle.Files) == skill.MaxFiles {
		return b.locate(skill.Errorf(skill.TooLarge, "the skill has more than the limit of %d files", skill.MaxFiles))
	}
	data, err := b.tree.read(name, b.room)
	if err != nil {
		return err
	}
	b.room -= len(data)
	if b.room < 0 {
		return b.locate(skill.Errorf(skill.TooLarge, "with %s the skill is larger than the limit of 16 MiB", inSkill))
	}
	b.noteState(info)
	b.bundle.Attach(inSkill, data, info.Mode()&0o111 != 0)
	return nil
}
