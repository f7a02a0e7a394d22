package skillmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Folder is one skill in a Tree. The errors of its methods are Findings.
type Folder struct {
	tree *Tree
	// document is the path of its SKILL.md in the tree; name is what it is called if that does not say.
	document, name string
	bundles        bool
	// header is what later steps need of the SKILL.md, once it has been read.
	header *header
}

type header struct {
	name     string
	ownFiles []string
}

// Path names the skill's SKILL.md as the user would type it.
func (f *Folder) Path() string { return f.tree.show(f.document) }

// Read parses the skill's SKILL.md.
func (f *Folder) Read() (*Document, error) {
	if _, reason := f.tree.stat(f.document); reason != "" {
		return nil, refusal(skill.Invalid, f.Path(), 0, reason)
	}
	data, err := f.tree.read(f.document, 2*MaxFileBytes+2) // UTF-16 takes up to twice the room
	if err != nil {
		return nil, err
	}
	d, err := Parse(data, f.name)
	if err != nil {
		return nil, f.locate(err)
	}
	for i := range d.Warnings {
		d.Warnings[i].File = f.Path()
	}
	f.header = &header{name: d.Name, ownFiles: d.ownFiles}
	return d, nil
}

// readHeader returns an empty one for a SKILL.md that cannot be read.
func (f *Folder) readHeader() *header {
	if f.header == nil {
		f.header = &header{}
		_, _ = f.Read()
	}
	return f.header
}

func (f *Folder) dir() string { return path.Dir(f.document) }

// claims reports whether the skill's export lists a path of the tree among its own files.
func (f *Folder) claims(name string) bool {
	inSkill, _ := skill.Within(f.dir(), name)
	return slices.Contains(f.readHeader().ownFiles, inSkill)
}

// skillAround returns the other skill that a path lies in; nil if there is none, or if that also holds this skill.
func (f *Folder) skillAround(name string) *Folder {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if _, holdsThis := skill.Within(dir, f.dir()); holdsThis {
			break
		}
		if other := f.tree.folderAt(dir); other != nil && other.readHeader().name != "" {
			return other
		}
	}
	return nil
}

// Installed reports whether sync or install wrote the folder, or one around it.
func (f *Folder) Installed() bool {
	for dir := f.dir(); f.bundles; dir = path.Dir(dir) {
		if _, err := fs.Stat(f.tree.files, path.Join(dir, RecordName)); err == nil || dir == "." {
			return err == nil
		}
	}
	return false
}

// Bundle joins content to the files beside the skill's SKILL.md, and to those outside its folder that it needs. It says what it left out.
func (f *Folder) Bundle(content skill.Content) (*skill.Bundle, []Finding, error) {
	b := bundler{Folder: f, bundle: &skill.Bundle{Content: content}, room: skill.MaxSkillBytes}
	if f.bundles {
		if err := b.add(".", nil); err != nil {
			return nil, nil, err
		}
		if err := b.addNested(); err != nil {
			return nil, nil, err
		}
		b.addOutside()
		b.warnOfNames()
	}
	b.bundle.Normalize()
	if err := b.bundle.Validate(); err != nil {
		return nil, nil, f.locate(err)
	}
	return b.bundle, b.skipped, nil
}

func (f *Folder) locate(err error) Finding {
	finding, ok := errors.AsType[Finding](err)
	if !ok {
		finding = refusal(skill.AsError(err).Code, "", 0, skill.AsError(err).Message)
	}
	finding.File = f.Path()
	return finding
}

type bundler struct {
	*Folder
	bundle  *skill.Bundle
	skipped []Finding
	room    int
	folders int
	// nested has the folders of other skills inside this one, and linked those of them that are bundled all the same.
	nested, linked []string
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
	case dir != "." && documentIn(entries) != "" && !isResourceFolder(strings.Split(dir, "/")[0]) && !b.claims(here) && !slices.Contains(b.linked, dir):
		b.nested = append(b.nested, dir)
		return nil
	}
	if b.folders++; b.folders > 4*skill.MaxFiles {
		return b.locate(skill.Errorf(skill.TooLarge, "the skill has more than %d folders", 4*skill.MaxFiles))
	}
	for _, entry := range entries {
		name := path.Join(here, entry.Name())
		switch info, reason := b.statOwn(name); {
		case name == b.document:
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
	if litter(path.Base(name)) != "" && b.claims(name) {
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
		b.nested, b.linked = slices.Delete(b.nested, at, at+1), append(b.linked, dir)
		if err := b.add(dir, nil); err != nil {
			return err
		}
	}
	for _, dir := range b.nested {
		b.skipped = append(b.skipped, b.tree.skipped(path.Join(b.dir(), dir), "it is a skill of its own, and no part of the one around it"))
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
	if b.room -= len(data); b.room < 0 {
		return b.locate(skill.Errorf(skill.TooLarge, "with %s the skill is larger than the limit of 16 MiB", inSkill))
	}
	b.bundle.Attach(inSkill, data, info.Mode()&0o111 != 0)
	return nil
}

// stat describes a file or folder, through any link that stays in the tree, or says why it is not to be read.
func (t *Tree) stat(name string) (info fs.FileInfo, reason string) {
	if reason := litter(path.Base(name)); reason != "" {
		return nil, reason
	}
	target, notLink := fs.ReadLink(t.files, name)
	info, err := fs.Stat(t.files, name)
	switch {
	case err != nil && notLink == nil:
		return nil, fmt.Sprintf("it is a link to %s, which is missing, absolute or outside the imported tree", skill.Quote(target))
	case err != nil:
		return nil, unreadable(name, err).Message
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, "it is a link in an archive, or not a regular file"
	case notLink == nil:
		return info, t.linkedLitter(name)
	}
	return info, ""
}

// linkedLitter says why a link is not to be read, judging by where it ends after any chain of other links.
func (t *Tree) linkedLitter(link string) string {
	end, err := filepath.EvalSymlinks(filepath.Join(t.dir, filepath.FromSlash(link)))
	if err != nil {
		return unreadable(link, err).Message
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(end, t.dir), string(filepath.Separator)) {
		if reason := litter(part); reason != "" {
			return fmt.Sprintf("it is a link into %s: %s", part, reason)
		}
	}
	return ""
}

// read returns a file's bytes, and stops one past limit.
func (t *Tree) read(name string, limit int) ([]byte, error) {
	file, err := t.files.Open(name)
	if err != nil {
		return nil, unreadable(t.show(name), err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, unreadable(t.show(name), err)
	}
	return data, nil
}
