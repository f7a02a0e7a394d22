package native

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/dirsync"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A folder is one native skill, and what is remembered of it.
type folder struct {
	harness.NativeDocument
	DocumentStamp string `json:"document"`
	// Outside has the paths of the files outside the folder that a verdict rests on.
	Outside []string `json:"outside,omitempty"`
	// FilesStamp covers those, and the folder's other files.
	FilesStamp string `json:"files,omitempty"`
	// Verdicts says, by the digest of a skill in the registry, whether the folder has that skill's content.
	Verdicts map[string]bool `json:"verdicts,omitempty"`

	shelf *shelf
	// checked says that this process has compared FilesStamp with the files.
	checked bool
	// content is its SKILL.md, and files the others, once this process has read them.
	content *skill.Content
	files   []skill.File
}

// describe reads the SKILL.md. One that cannot be read still takes its folder's name from other copies.
func (f *folder) describe() {
	f.Name = filepath.Base(f.Folder)
	file := filepath.Join(f.Folder, skill.DocumentName)
	if info, err := os.Stat(file); err != nil || info.Size() > skillmd.MaxFileBytes {
		return
	}
	data, _ := os.ReadFile(file) // which Parse then refuses as empty
	document, err := skillmd.Parse(data, f.Name)
	if err != nil {
		return
	}
	f.content = &document.Content
	f.Name = document.Name
	_, notLink := os.Readlink(file)
	f.Strict = document.IsStrict() && notLink != nil
	f.ForPaths = document.Frontmatter.Object()["paths"] != nil
}

// listFiles lists the files that an import would bundle, without their digests, and returns their stamp.
func (f *folder) listFiles() string {
	var stamps []string
	f.files = nil
	var walk func(dir string)
	walk = func(dir string) {
		entries, _ := os.ReadDir(filepath.Join(f.Folder, dir)) // its files are then missing
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			if name == skill.DocumentName || name == skill.ExamplesName || skillmd.IsLitter(entry.Name()) {
				continue
			}
			info, err := os.Stat(filepath.Join(f.Folder, name))
			if err != nil || len(stamps) > 4*skill.MaxFiles {
				continue
			}
			stamps = append(stamps, name+" "+fileStamp(info))
			if info.IsDir() {
				walk(name)
			} else if info.Mode().IsRegular() {
				runs := info.Mode()&0o111 != 0
				f.files = append(f.files, skill.File{Path: name, Size: int(info.Size()), Executable: runs})
			}
		}
	}
	walk(".")
	for _, name := range f.Outside {
		if info, err := os.Stat(f.pathOf(name)); err == nil {
			stamps = append(stamps, name+" "+fileStamp(info))
		}
	}
	return skill.HashOf(stamps...).String()[:16]
}

// pathOf returns where a path leads from the folder. One that leaves it starts where the folder really lies.
func (f *folder) pathOf(name string) string {
	if dir, err := filepath.EvalSymlinks(f.Folder); err == nil {
		return filepath.Join(dir, name)
	}
	return filepath.Join(f.Folder, name)
}

// fileStamp is empty for a folder, whose time changes with any litter in it.
func fileStamp(info fs.FileInfo) string {
	if info.IsDir() {
		return ""
	}
	return stamp(info)
}

// settle reports whether it is known, without the skill's text, if the folder has a skill's content.
func (f *folder) settle(ctx context.Context, l *client.Listed) bool {
	if ctx.Err() != nil {
		return false
	}
	f.checked = true
	if now := f.listFiles(); now != f.FilesStamp {
		f.FilesStamp, f.Verdicts = now, nil
	}
	digest := l.Provenance.Digest
	if _, known := f.Verdicts[digest]; known {
		return true
	}
	if record := dirsync.RecordOf(f.Folder); record != nil && record.Digest == digest {
		f.noteVerdict(digest, f.hasFiles(record.Files) && f.hasOnly(record.Files))
		return true
	}
	if f.content == nil {
		f.describe()
	}
	if f.content != nil && f.wordsDigest() != l.Provenance.WordsDigest {
		return false // an import may have added to it, or it may have been written for an agent
	}
	f.noteVerdict(digest, f.content != nil)
	return true
}

func (f *folder) noteVerdict(digest string, same bool) {
	const maxVerdicts = 4 // projects may pin other revisions, or use other registries
	if f.Verdicts == nil || len(f.Verdicts) >= maxVerdicts {
		f.Verdicts = map[string]bool{}
	}
	f.Verdicts[digest] = same
	f.shelf.changed = true
}

// wordsDigest is the one that the folder would have in the registry; empty if it is too large for that.
func (f *folder) wordsDigest() string {
	revision := skill.Revision{Content: *f.content}
	room := skill.MaxSkillBytes
	for _, file := range f.files {
		if room -= file.Size; room < 0 {
			return ""
		}
		data, _ := os.ReadFile(filepath.Join(f.Folder, file.Path)) // it then differs
		file.Digest = skill.Digest(data)
		revision.Files = append(revision.Files, file)
	}
	revision.Normalize()
	revision.ContentID = revision.Identify()
	return revision.WordsDigest()
}

// holds reports whether the folder has a skill as its author wrote it, or as a plugin or an index delivers it.
func (f *folder) holds(d *delivery.Delivery) bool {
	if f.content == nil {
		return false
	}
	layout, _ := d.Layout()
	inSource := slices.Clone(d.Files)
	for i := range inSource {
		inSource[i].Path = layout.Place(inSource[i].Path)
	}
	sameFiles := func(files []skill.File) bool { return f.hasOnly(files) && f.hasFiles(files) }
	if !f.hasText(d) {
		return false
	} else if sameFiles(d.Files) {
		return true
	}
	f.watchOutside(inSource)
	return sameFiles(inSource)
}

// watchOutside makes the verdicts depend on those of some files that lie outside the folder.
func (f *folder) watchOutside(files []skill.File) {
	for _, file := range files {
		if !filepath.IsLocal(file.Path) && !slices.Contains(f.Outside, file.Path) {
			f.Outside = append(f.Outside, file.Path)
		}
	}
	f.FilesStamp = f.listFiles()
}

func (f *folder) hasText(d *delivery.Delivery) bool {
	same := func(other *skill.Content) bool {
		own := *f.content
		own.KeepFiles(other) // and the layout, which an import adds
		return own.Identify() == other.Identify()
	}
	if same(&d.Content) {
		return true
	}
	return slices.ContainsFunc(d.PortableDocuments(), func(data []byte) bool {
		document, err := skillmd.Parse(data, d.Name)
		return err == nil && same(&document.Content)
	})
}

// hasFiles reports whether each of some files is there. Line endings may differ.
func (f *folder) hasFiles(files []skill.File) bool {
	dir := f.pathOf(".")
	return !slices.ContainsFunc(files, func(file skill.File) bool {
		at := filepath.Join(dir, file.Path)
		if info, err := os.Stat(at); err != nil || !info.Mode().IsRegular() || info.Size() > 2*int64(file.Size) {
			return true
		}
		_, found := skilldir.ReadOriginal(at, file.Digest)
		return !found
	})
}

// hasOnly reports whether the folder has no file but some, and those of other skills that lie inside it.
func (f *folder) hasOnly(files []skill.File) bool {
	expected := map[string]bool{}
	for _, file := range files {
		expected[file.Path] = true
	}
	return !slices.ContainsFunc(f.files, func(file skill.File) bool {
		return !expected[file.Path] && !f.isInOtherSkill(file.Path)
	})
}

func (f *folder) isInOtherSkill(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if skilldir.Exists(filepath.Join(f.Folder, dir, skill.DocumentName)) {
			return true
		}
	}
	return false
}
