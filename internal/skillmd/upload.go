package skillmd

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Limits on one upload, all of its archives together.
const (
	MaxUploadBytes   = 24 << 20
	MaxUploadEntries = 10_000
	MaxUnpackedBytes = 128 << 20
)

// Upload is a file that a browser sent. Path starts with the name of its folder, if a folder was chosen.
type Upload struct {
	Path string
	Data []byte
}

// Executable guesses the run bit, which a browser does not send, from the line that starts a script.
func (u Upload) Executable() bool { return bytes.HasPrefix(u.Data, []byte("#!")) }

// Check refuses a file that an import would not bundle.
func (u Upload) Check() error {
	for name := range strings.SplitSeq(u.Path, "/") {
		if reason := litter(name); reason != "" {
			return refusal(skill.Invalid, u.Path, 0, "it is never part of a skill: "+reason)
		}
	}
	_, err := (&Tree{files: &zip.Reader{}}).vet(u.Path, u.Data)
	return err
}

// OpenUploads is Open for each thing that someone chose in a browser: a zip, a folder or a single file.
// Files that lie beside a SKILL.md are one folder. The trees need not be closed.
func OpenUploads(uploads []Upload) (trees []*Tree, _ error) {
	room := uploadRoom{entries: MaxUploadEntries, folders: 10 * MaxUploadEntries, bytes: MaxUnpackedBytes}
	for _, group := range groupUploads(uploads) {
		tree, err := room.open(group)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	return trees, nil
}

// An uploadGroup is one thing that was chosen. The paths of a folder's files start inside it.
type uploadGroup struct {
	name     string
	isFolder bool
	files    []Upload
}

func groupUploads(uploads []Upload) (groups []*uploadGroup) {
	if slices.ContainsFunc(uploads, func(u Upload) bool { return isDocument(u.Path) }) {
		return []*uploadGroup{{name: "upload", isFolder: true, files: uploads}}
	}
	folders := map[string]*uploadGroup{}
	for _, u := range uploads {
		name, inside, inFolder := strings.Cut(u.Path, "/")
		if !inFolder {
			groups = append(groups, &uploadGroup{name: name, files: []Upload{u}})
			continue
		}
		if folders[name] == nil {
			folders[name] = &uploadGroup{name: name, isFolder: true}
			groups = append(groups, folders[name])
		}
		folders[name].files = append(folders[name].files, Upload{inside, u.Data})
	}
	return groups
}

// uploadRoom is what is left of the limits. folders counts one for each path that lies in it.
type uploadRoom struct {
	entries, folders int
	bytes            uint64
}

func (room *uploadRoom) open(g *uploadGroup) (_ *Tree, err error) {
	data, label, name := g.files[0].Data, g.name, g.name
	isArchive := !g.isFolder && isZip(g.name)
	switch {
	case isArchive:
		name = stem(g.name)
	case !g.isFolder && isOtherArchive(g.name):
		return nil, refusal(skill.Invalid, g.name, 0, onlyZips)
	default:
		if data, err = pack(g.files); err != nil {
			return nil, unreadable(g.name, err)
		}
	}
	archive, err := room.admit(g.name, data)
	if err != nil {
		return nil, err
	}
	if !isArchive && !g.isFolder {
		label = ""
	}
	rules := newIgnoreRules(archive)
	t, err := archiveTree(archive, label, name, Options{
		IgnoredIn: func(fs.FS) func(string) bool { return rules.ignores }, IgnoreErr: rules.err,
	})
	if err != nil {
		return nil, err
	}
	if isArchive || g.isFolder {
		t.searchAll()
	} else {
		t.Folders = []*Folder{{tree: t, document: g.name, name: stem(g.name)}}
	}
	return t, nil
}

// pack makes a zip of loose files, so that they are read as one is.
func pack(files []Upload) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.Path}
		header.SetMode(0o644)
		if f.Executable() {
			header.SetMode(0o755)
		}
		w, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(f.Data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}

// admit opens a zip, if it is within the limits.
func (room *uploadRoom) admit(label string, data []byte) (*zip.Reader, error) {
	tooLarge := func(why string) error {
		return refusal(skill.TooLarge, label, 0, why+"; upload less at once, or use `skillgraph import`")
	}
	const entryMark = "PK\x01\x02" // counted first, since a list of very many entries takes much memory
	if room.entries -= bytes.Count(data, []byte(entryMark)); room.entries < 0 {
		return nil, tooLarge("the upload has more than 10,000 files")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, unreadable(label, err)
	}
	for _, f := range archive.File {
		room.folders -= strings.Count(f.Name, "/") + strings.Count(f.Name, `\`)
		switch {
		case len(f.Name) > 2*skill.MaxPathBytes || room.folders < 0:
			return nil, tooLarge("its folders are nested too deeply")
		case f.UncompressedSize64 > room.bytes:
			return nil, tooLarge("unpacked, the upload is larger than 128 MiB")
		}
		room.bytes -= f.UncompressedSize64
	}
	return archive, nil
}

// IsPlugin reports whether the tree's root is that of a plugin.
func (t *Tree) IsPlugin() bool {
	isManifest := func(dir string) bool {
		_, err := fs.Stat(t.files, path.Join(dir, skill.PluginManifest))
		return err == nil
	}
	entries, _ := fs.ReadDir(t.files, ".") // the search has reported what cannot be read
	return isManifest(".") || len(entries) == 1 && isManifest(entries[0].Name())
}
