package skillmd

import (
	"archive/zip"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func openZip(file, label string, options Options) (*Tree, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		data, _ := readUpTo(os.DirFS(filepath.Dir(file)), filepath.Base(file), MaxPointerBytes)
		if _, ok := ParsePointer(data); ok {
			return nil, refusal(skill.Invalid, label, 0,
				"it is a Git LFS pointer, and not the archive; run `git lfs pull` in a checkout, and import it there")
		}
		return nil, unreadable(label, err)
	}
	t, err := archiveTree(&archive.Reader, label, stem(filepath.Base(file)), options)
	if err != nil {
		_ = archive.Close()
		return nil, err
	}
	t.Closer = archive
	t.searchAll()
	return t, nil
}

// archiveTree returns a tree that has yet to be searched. name is what a skill at its root is called.
func archiveTree(archive *zip.Reader, label, name string, options Options) (*Tree, error) {
	for _, f := range archive.File {
		if problem := tidyEntry(f); problem != "" {
			return nil, refusal(skill.Invalid, label, 0, problem)
		}
	}
	archive.File = slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.Name == "./" || f.Name == "." })
	t := &Tree{files: archive, disk: archive, label: label, name: name}
	t.options.Label = options.Label
	t.options.IgnoreErr = options.IgnoreErr
	if options.IgnoredIn != nil {
		t.options.Ignored = options.IgnoredIn(archive)
	}
	return t, nil
}

// isZip reports whether a file's name says that it is a zip.
func isZip(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".zip" || extension == ".skill"
}

// isOtherArchive reports whether a file's name says that it is an archive which cannot be read.
func isOtherArchive(name string) bool {
	return slices.Contains([]string{".tar", ".tgz", ".gz", ".xz", ".bz2", ".zst", ".7z", ".rar"},
		strings.ToLower(filepath.Ext(name)))
}

const onlyZips = "of archives, only a zip can be read; unpack this one, and name the folder"

// tidyEntry gives an entry the name that the archive's listings need, or says why it cannot be read.
func tidyEntry(f *zip.File) (problem string) {
	if !utf8.ValidString(f.Name) {
		return fmt.Sprintf(
			"the name of the entry %q is in a Windows code page, and the archive does not say which; unpack it and name the folder, or zip it again with UTF-8 names",
			f.Name,
		)
	}
	name := strings.ReplaceAll(f.Name, `\`, "/") // as Windows PowerShell writes it
	if path.IsAbs(name) || strings.Contains("/"+name+"/", "/../") {
		return fmt.Sprintf("the entry %s points outside the archive", skill.Quote(f.Name))
	}
	f.Name = path.Clean(name)
	if strings.HasSuffix(name, "/") {
		f.Name += "/"
	}
	return ""
}

// holdsSkill reports whether a file of the tree is a zip with a SKILL.md.
func (t *Tree) holdsSkill(name string) bool {
	if t.dir == "" { // an archive in an archive, which cannot be opened in place
		return true
	}
	archive, err := zip.OpenReader(t.real(name))
	if err != nil {
		return false
	}
	defer archive.Close()
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		return isDocument(path.Base(strings.ReplaceAll(f.Name, `\`, "/")))
	})
}
