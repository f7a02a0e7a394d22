package delivery

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// File is one entry of a file list. Its path starts at the top of the folder or archive that the list is for.
type File struct {
	skill.File
	// Data is the file's bytes. A bundled file lacks them until a Loader has filled them in from Origin.
	Data   []byte
	Origin Origin
}

// Origin is where the registry has a bundled file.
type Origin struct {
	Skill    string
	Revision int
	Path     string
}

// A Loader gives their bytes to those of some files that lack them.
type Loader func(files []File) error

// NewFile returns a file that has its bytes.
func NewFile(path string, data []byte) File {
	return File{File: skill.File{Path: path, Digest: skill.Digest(data), Size: len(data)}, Data: data}
}

// Loaded reports whether the file has its bytes.
func (f File) Loaded() bool { return len(f.Data) == f.Size }

// Listing describes files without their bytes.
func Listing(files []File) []skill.File {
	listed := make([]skill.File, len(files))
	for i, f := range files {
		listed[i] = f.File
	}
	return listed
}

// Size is the sum of the files' sizes.
func Size(files []File) (bytes int) {
	for _, f := range files {
		bytes += f.Size
	}
	return bytes
}

// Overlap reports whether two files cannot both be written on every system.
func Overlap(a, b string) bool {
	a, b = strings.ToLower(a)+"/", strings.ToLower(b)+"/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// bundled returns the skill's files at their stored paths.
// It leaves out those that cannot be written, and those that would pass for Skillgraph's own working files.
func (d *Delivery) bundled() (files []File) {
	for _, f := range d.Files {
		isWorkingFile := strings.Contains("/"+strings.ToLower(f.Path), "/"+skillmd.WorkingPrefix)
		if !isWorkingFile && !slices.Contains(d.Unwritable, f.Path) {
			files = append(files, File{File: f, Origin: Origin{Skill: d.ID, Revision: d.Number, Path: f.Path}})
		}
	}
	return files
}
