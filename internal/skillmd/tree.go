package skillmd

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Tree is a folder, a zip or a single file in which to find skills. Nothing outside it is ever read.
type Tree struct {
	io.Closer
	// Folders are the skills found, in order of path.
	Folders []*Folder
	// Skipped says what the search passed over, and why.
	Skipped []Finding
	// Refused lists the places that could not be searched.
	Refused []Finding
	// Links are those of its links that are themselves skills' folders, as paths below the one that was opened.
	// Each is a tree of its own.
	Links []string

	options Options
	// files is what is published. disk has the same files as they lie there, which is enough to tell what one is.
	files, disk fs.FS
	byDir       map[string]*Folder
	// listings has what namesIn has read.
	listings map[string][]string
	// unsearched has the folders that were passed over without a look inside, by their places in Skipped.
	unsearched map[int]string
	// location is the path that was opened.
	location string
	// dir is the root's real path; empty for an archive.
	dir string
	// label is how the user named the root; name is what a skill at the root is called.
	label, name string
}

// Options say how to read a tree.
type Options struct {
	// Label names the tree in findings, in place of its path.
	Label string
	// Ignored, unless it is nil, says whether git ignores a real path.
	Ignored func(path string) bool
	// IgnoredIn, unless it is nil, returns that function for the paths in an archive.
	IgnoredIn func(archive fs.FS) func(path string) bool
	// IgnoreErr, unless it is nil, says whether those two have failed to learn some rules. No skill is bundled then.
	IgnoreErr func() error
	// Files, unless it is nil, returns a folder's files as they are to be published, given its real path and its files.
	Files func(dir string, disk fs.FS) fs.FS
	// RealPath, unless it is nil, stands in for filepath.EvalSymlinks where a link of the tree is followed.
	// Where the tree was fetched, it fails for a link that leaves the repository.
	RealPath func(path string) (string, error)
	// Fetched marks a tree that is not the user's own.
	Fetched bool
}

// Open finds the skills at a path.
func Open(location string, options Options) (*Tree, error) {
	label := cmp.Or(options.Label, location)
	resolved, err := filepath.EvalSymlinks(location)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(resolved)
	}
	if err != nil {
		return nil, unreadable(label, err)
	}
	switch {
	case info.IsDir():
		return openFolder(resolved, location, "", options)
	case isZip(resolved):
		return openZip(resolved, label, options)
	case isOtherArchive(resolved):
		return nil, refusal(skill.Invalid, label, 0, onlyZips)
	}
	if options.Label != "" {
		folder, _ := path.Split(options.Label)
		options.Label = cmp.Or(strings.TrimSuffix(folder, "/"), ".")
	}
	return openFolder(filepath.Dir(resolved), filepath.Dir(location), filepath.Base(resolved), options)
}

func openFolder(dir, location, file string, options Options) (*Tree, error) {
	label := cmp.Or(options.Label, location)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, unreadable(label, err)
	}
	t := &Tree{
		Closer: root, options: options, files: root.FS(), disk: root.FS(),
		dir: dir, location: location, label: label, name: filepath.Base(dir),
	}
	if options.Files != nil {
		t.files = options.Files(dir, t.disk)
	}
	switch {
	case file == "":
		t.searchAll()
	case isDocument(file):
		t.Folders = []*Folder{{tree: t, document: file, name: t.name, bundles: true}}
	default: // a file by another name does not own its neighbours
		t.Folders = []*Folder{{tree: t, document: file, name: stem(file)}}
	}
	return t, nil
}

// searchAll finds the skills. If there are none, it also learns which of the folders that it passed over hold some.
func (t *Tree) searchAll() {
	t.unsearched = map[int]string{}
	t.search(".", nil)
	if len(t.Folders) > 0 {
		return
	}
	for at, dir := range t.unsearched {
		t.Skipped[at].HidesSkill = len(t.skillsBelow(dir)) > 0
	}
}

// search finds the skills in a folder. owner is the skill that it lies in, if any.
func (t *Tree) search(dir string, owner *Folder) {
	entries, err := fs.ReadDir(t.files, dir)
	if err != nil {
		t.Refused = append(t.Refused, unreadable(t.show(dir), err))
		return
	}
	document := documentIn(entries)
	if owner == nil && document == "" &&
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == IndexName }) {
		t.Refused = append(t.Refused, refusal(skill.Invalid, t.show(dir), 0, mixesCollections))
		return
	}
	if document != "" && t.ignores(path.Join(dir, document)) &&
		(owner == nil || !owner.claims(path.Join(dir, document))) {
		t.passOver(path.Join(dir, document), gitIgnores)
		return
	}
	if document != "" {
		owner = &Folder{tree: t, document: path.Join(dir, document), name: t.baseOf(dir), bundles: true}
		t.Folders = append(t.Folders, owner)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		reason := litter(entry.Name())
		if reason == "" && entry.IsDir() && t.ignores(name) {
			reason = gitIgnores
		}
		switch {
		case document != "" && isResourceFolder(entry.Name()):
		case owner != nil && entry.IsDir() && owner.claims(name):
		case reason == "" && entry.IsDir() && t.isFixtureFolder(name):
			t.passOverFixtures(name)
		case reason == "" && entry.IsDir():
			t.search(name, owner)
		case owner != nil: // its Bundle will say so
		case entry.Name() == ".git": // nobody expects skills there
		case reason != "":
			t.unsearched[len(t.Skipped)] = name
			t.Skipped = append(t.Skipped, t.skipped(name, reason))
		case entry.Type() == fs.ModeSymlink:
			t.noteLink(name)
		default:
			t.noteStray(name)
		}
	}
}

const gitIgnores = "git ignores it; --keep-ignored publishes it"

func (t *Tree) ignores(name string) bool {
	return t.options.Ignored != nil && t.options.Ignored(t.real(name))
}

// real is the path of something on disk, or in an archive from its root.
func (t *Tree) real(name string) string { return filepath.Join(t.dir, filepath.FromSlash(name)) }

// realPath is real, with every link followed.
func (t *Tree) realPath(name string) (string, error) {
	if t.options.RealPath != nil {
		return t.options.RealPath(t.real(name))
	}
	return filepath.EvalSymlinks(t.real(name))
}

// baseOf returns the name of a folder, which may be the root.
func (t *Tree) baseOf(dir string) string {
	if dir == "." {
		return t.name
	}
	return path.Base(dir)
}

// folderAt returns the skill whose folder is dir; nil if there is none.
func (t *Tree) folderAt(dir string) *Folder {
	if t.byDir == nil {
		t.byDir = map[string]*Folder{}
		for _, f := range t.Folders {
			t.byDir[f.dir()] = f
		}
	}
	return t.byDir[dir]
}

// show returns a path as the user would type it.
func (t *Tree) show(name string) string {
	if t.options.Label != "" { // a URL, which a path's rules would spoil
		return strings.TrimSuffix(t.label+"/"+name, "/.")
	}
	return filepath.Join(t.label, filepath.FromSlash(name))
}

func (t *Tree) skipped(name, reason string) Finding {
	return Finding{File: t.show(name), Message: "skipped: " + reason}
}

// passOver names something that is a skill, or may hold one, and is not read.
func (t *Tree) passOver(name, reason string) {
	finding := t.skipped(name, reason)
	finding.HidesSkill = true
	t.Skipped = append(t.Skipped, finding)
}

func documentIn(entries []fs.DirEntry) string {
	// Entries are sorted, so SKILL.md comes before any other case of it.
	if at := slices.IndexFunc(entries,
		func(e fs.DirEntry) bool { return isDocument(e.Name()) && !e.IsDir() }); at >= 0 {
		return entries[at].Name()
	}
	return ""
}

func isDocument(name string) bool { return strings.EqualFold(name, skill.DocumentName) }

// isResourceFolder reports whether a SKILL.md in this subfolder of a skill is a sample, and not a skill of its own.
func isResourceFolder(name string) bool {
	return name == skill.OutsideFolder ||
		slices.Contains([]string{"asset", "reference", "script", "template", "example", "fixture", "test"},
			strings.TrimSuffix(strings.ToLower(name), "s"))
}

// litter says why a file or folder of this name is never part of a skill; empty if it may be.
func litter(name string) string {
	switch lower := strings.ToLower(name); {
	case slices.Contains([]string{".git", ".hg", ".svn"}, lower):
		return "version control data"
	case slices.Contains([]string{"node_modules", "__pycache__", ".venv"}, lower):
		return "installed or compiled code"
	case lower == ".env" ||
		strings.HasPrefix(lower, ".env.") &&
			!slices.Contains([]string{".example", ".sample", ".template"}, path.Ext(lower)):
		return "it may hold secrets"
	case slices.Contains([]string{".ds_store", "thumbs.db", "desktop.ini", "__macosx"}, lower),
		strings.HasPrefix(name, "._"), strings.HasSuffix(lower, ":zone.identifier"):
		return "the operating system left it"
	case isWorkingFile(name):
		return "skillgraph's own working file"
	}
	return ""
}

// Skillgraph's working files start with WorkingPrefix. RecordName is the one in a folder that sync or install wrote.
const (
	WorkingPrefix = ".skillgraph-"
	RecordName    = WorkingPrefix + "record.json"
)

func isWorkingFile(name string) bool { return strings.HasPrefix(strings.ToLower(name), WorkingPrefix) }

func stem(file string) string { return strings.TrimSuffix(file, filepath.Ext(file)) }

func unreadable(file string, err error) Finding {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return refusal(skill.Invalid, file, 0, "cannot be read: "+err.Error())
}
