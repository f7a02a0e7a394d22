package skillmd

import (
	"errors"
	"fmt"
	"io/fs"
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
	// header is what later steps need of the SKILL.md, once it has been read.
	header *header
	// uncommitted says that a file was taken which is in no commit.
	uncommitted bool
	// ofPlugin is its plugin's folder; empty unless it was found through one.
	// With a command or with parts, document is no SKILL.md, and stands for the folder too.
	ofPlugin string
	command  *Command
	parts    *PluginParts
}

type header struct {
	name     string
	ownFiles []string
}

// Path names the skill's SKILL.md as the user would type it.
func (f *Folder) Path() string { return f.tree.show(f.document) }

// Location is where the skill is on disk: its folder, or its file if that has no folder of its own.
// It is empty in an archive.
func (f *Folder) Location() string {
	if f.tree.dir == "" {
		return ""
	}
	return f.tree.real(f.InTree())
}

// InTree is Location as seen from the tree's root.
func (f *Folder) InTree() string {
	if !f.bundles {
		return f.document
	}
	return f.dir()
}

// Read parses the skill's SKILL.md.
func (f *Folder) Read() (*Document, error) {
	if f.parts != nil {
		return f.readParts(), nil
	}
	data, err := f.readDocument()
	if err != nil {
		return nil, err
	}
	d, err := Parse(data, f.name)
	if err != nil {
		return nil, f.locate(err)
	}
	if f.command != nil {
		f.command.adapt(d)
	}
	d.Warnings = append(d.Warnings, doubtfulConflict(data)...)
	for i := range d.Warnings {
		d.Warnings[i].File = f.Path()
	}
	f.heedCodex(d)
	f.header = &header{name: d.Name, ownFiles: d.ownFiles}
	return d, nil
}

func (f *Folder) readDocument() ([]byte, error) {
	if f.command != nil && f.command.Text != "" {
		return []byte(f.command.Text), nil
	}
	// A search passes over those, so this one was named.
	if info, reason := f.tree.stat(f.document); reason != "" && reason != gitIgnores {
		return nil, refusal(skill.Invalid, f.Path(), 0, reason)
	} else if info != nil {
		f.noteState(info)
	}
	return f.tree.read(f.document, 2*MaxFileBytes+2) // UTF-16 takes up to twice the room
}

// readHeader returns an empty one for a SKILL.md that cannot be read.
func (f *Folder) readHeader() *header {
	if f.header == nil {
		f.header = &header{}
		_, _ = f.Read()
	}
	return f.header
}

func (f *Folder) dir() string {
	if f.command != nil || f.parts != nil {
		return f.document
	}
	return path.Dir(f.document)
}

// claims reports whether the skill's export lists a path of the tree among its own files.
func (f *Folder) claims(name string) bool {
	inSkill, _ := skill.Within(f.dir(), name)
	return slices.Contains(f.readHeader().ownFiles, inSkill)
}

// listsIgnored reports whether the skill's export lists a path that git ignores, or something under it.
func (f *Folder) listsIgnored(name string) bool {
	inSkill, _ := skill.Within(f.dir(), name)
	return slices.ContainsFunc(f.readHeader().ownFiles, func(own string) bool {
		return strings.HasPrefix(own+"/", inSkill+"/")
	})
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

// Bundle joins content to the files beside the skill's SKILL.md, and to those outside its folder that it needs.
// It says what it left out.
func (f *Folder) Bundle(content skill.Content) (*skill.Bundle, []Finding, error) {
	b := bundler{Folder: f, bundle: &skill.Bundle{Content: content}, room: skill.MaxSkillBytes}
	if err := b.addAll(); err != nil {
		return nil, nil, err
	}
	if ignoreErr := f.tree.options.IgnoreErr; ignoreErr != nil && ignoreErr() != nil {
		return nil, nil, f.locate(ignoreErr())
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

// stat describes a file or folder, through any link that stays in the tree, or says why it is not to be read.
func (t *Tree) stat(name string) (info fs.FileInfo, reason string) {
	if reason := litter(path.Base(name)); reason != "" {
		return nil, reason
	}
	if t.ignores(name) {
		return nil, gitIgnores
	}
	target, notLink := fs.ReadLink(t.files, name)
	info, err := fs.Stat(t.files, name)
	switch {
	case err != nil && notLink == nil:
		return nil, fmt.Sprintf("it is a link to %s, which is missing, absolute or outside the imported tree",
			skill.Quote(target))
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
	end, err := t.realPath(link)
	if err != nil {
		return unreadable(link, err).Message
	}
	if t.options.Ignored != nil && t.options.Ignored(end) {
		return "it is a link, and " + gitIgnores
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(end, t.dir), string(filepath.Separator)) {
		if reason := litter(part); reason != "" {
			return fmt.Sprintf("it is a link into %s: %s", part, reason)
		}
	}
	return ""
}
