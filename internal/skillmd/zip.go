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
	for _, f := range archive.File {
		if problem := tidyEntry(f); problem != "" {
			_ = archive.Close()
			return nil, refusal(skill.Invalid, label, 0, problem)
		}
	}
	archive.File = slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.Name == "./" || f.Name == "." })
	t := &Tree{Closer: archive, files: archive, disk: archive, label: label, name: stem(filepath.Base(file))}
	t.options.Label = options.Label
	t.options.IgnoreErr = options.IgnoreErr
	if options.IgnoredIn != nil {
		t.options.Ignored = options.IgnoredIn(archive)
	}
	t.searchAll()
	return t, nil
}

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
