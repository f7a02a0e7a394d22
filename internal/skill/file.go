package skill

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// DocumentName is the file that holds a skill's frontmatter and body.
const DocumentName = "SKILL.md"

// File describes a bundled file. Its bytes are stored apart, by Digest.
type File struct {
	Path       string `json:"path"`
	Digest     string `json:"digest"`
	Size       int    `json:"size"`
	Executable bool   `json:"executable,omitempty"`
}

// Bundle is a skill with the bytes of its files.
type Bundle struct {
	Content
	// Blobs holds each file's bytes under its digest.
	Blobs map[string][]byte
}

// Digest names data by its content.
func Digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// Attach adds a file to the bundle.
func (b *Bundle) Attach(path string, data []byte, executable bool) {
	if b.Blobs == nil {
		b.Blobs = map[string][]byte{}
	}
	digest := Digest(data)
	b.Blobs[digest] = data
	b.Files = append(b.Files, File{Path: path, Digest: digest, Size: len(data), Executable: executable})
}

// File returns the bundled file at path.
func (c *Content) File(path string) (File, error) {
	for _, f := range c.Files {
		if f.Path == path {
			return f, nil
		}
	}
	return File{}, Errorf(NotFound, "skill %q has no file %s; fetching the skill lists its files", c.Name, Quote(path))
}

// validateFiles refuses any set of paths that could leave the skill's folder,
// or overwrite one another, on Linux, macOS or Windows.
func validateFiles(files []File) error {
	type claim struct {
		path   string
		folder bool
	}
	taken := map[string]claim{foldPath(DocumentName): {path: DocumentName}}
	for _, f := range files {
		if err := validatePath(f.Path); err != nil {
			return err
		}
		for at := f.Path; at != "."; at = path.Dir(at) {
			mine, key := claim{at, at != f.Path}, foldPath(at)
			if other, ok := taken[key]; ok && (other != mine || !mine.folder) {
				return Errorf(Invalid, "the paths %q and %q collide: they are one name where case is ignored; rename one", other.path, at)
			}
			taken[key] = mine
		}
	}
	return nil
}

func validatePath(name string) error {
	if len(name) > MaxPathBytes {
		return Errorf(TooLarge, "the path %s is longer than %d bytes", Quote(name), MaxPathBytes)
	}
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, `\:`) || !isLine(name) {
		return Errorf(Invalid, `the path %s must stay inside the skill: relative, with "/" between names, and without "..", "\" or ":"`, Quote(name))
	}
	for part := range strings.SplitSeq(name, "/") {
		// Windows drops trailing dots and spaces, which makes ".. " the parent; a .git folder can make git run commands.
		if strings.TrimRight(part, ". ") != part || strings.EqualFold(part, ".git") || len(part) > 255 {
			return Errorf(Invalid, "the path %s holds the name %q, which cannot be written safely; rename it", Quote(name), part)
		}
	}
	return nil
}

func foldPath(name string) string { return cases.Fold().String(norm.NFC.String(name)) }
