package skillmd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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
}

// Path names the skill's SKILL.md as the user would type it.
func (f *Folder) Path() string { return f.tree.show(f.document) }

// Read parses the skill's SKILL.md.
func (f *Folder) Read() (*Document, error) {
	if _, reason := f.tree.stat(f.document); reason != "" {
		return nil, refusal(skill.Invalid, f.Path(), 0, reason)
	}
	data, err := f.tree.read(f.document, 2*skill.MaxDocumentBytes+2) // UTF-16 takes up to twice the room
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
	return d, nil
}

// Bundle joins content to the files beside the skill's SKILL.md, and says what it left out.
func (f *Folder) Bundle(content skill.Content) (*skill.Bundle, []Finding, error) {
	b := bundler{Folder: f, bundle: &skill.Bundle{Content: content}, room: skill.MaxSkillBytes}
	if f.bundles {
		if err := b.add(".", nil); err != nil {
			return nil, nil, err
		}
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
}

// add bundles the folder at dir, a path inside the skill. The folders above it are there to notice a loop of links.
func (b *bundler) add(dir string, above []fs.FileInfo) error {
	here := path.Join(path.Dir(b.document), dir)
	entries, err := fs.ReadDir(b.tree.files, here)
	if err != nil {
		return unreadable(b.tree.show(here), err)
	}
	self, _ := b.tree.stat(here)
	switch {
	case slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(other, self) }):
		b.skipped = append(b.skipped, b.tree.skipped(here, "it is a link to a folder that holds it"))
		return nil
	case dir != "." && documentIn(entries) != "" && !isResourceFolder(strings.Split(dir, "/")[0]):
		b.skipped = append(b.skipped, b.tree.skipped(here, "it is a skill of its own, and no part of the one around it"))
		return nil
	}
	if b.folders++; b.folders > 4*skill.MaxFiles {
		return b.locate(skill.Errorf(skill.TooLarge, "the skill has more than %d folders", 4*skill.MaxFiles))
	}
	for _, entry := range entries {
		name := path.Join(here, entry.Name())
		switch info, reason := b.tree.stat(name); {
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
