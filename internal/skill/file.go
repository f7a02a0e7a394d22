package skill

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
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

// IsOutside reports whether the file belongs outside the skill's folder.
func (f File) IsOutside() bool { return strings.HasPrefix(f.Path, OutsideFolder+"/") }

// Summary gives the file's size, and says if it has the run bit.
func (f File) Summary() string {
	if f.Executable {
		return fmt.Sprintf("%d bytes, executable", f.Size)
	}
	return fmt.Sprintf("%d bytes", f.Size)
}

// Limits on one request for the files of several skills.
const (
	MaxSkillsOfFiles = 200
	MaxFilesAtOnce   = 4096
)

// FilesOf asks for some of the files that one revision of a skill has. Its JSON is the API's input.
type FilesOf struct {
	Skill    string   `json:"skill"`
	Revision int      `json:"revision"`
	Paths    []string `json:"paths"`
}

// Bundle is a skill with the bytes of its files.
type Bundle struct {
	Content
	// Blobs holds each file's bytes under its digest.
	Blobs map[string][]byte
	// Examples are those of its folder; nil if it says nothing of any.
	Examples []string
	// Generated marks those of them that a model wrote.
	Generated Generation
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

// File returns the bundled file at a path: as it is listed, or as the skill's text has it.
func (c *Content) File(name string) (File, error) {
	at := slices.IndexFunc(c.Files, func(f File) bool { return f.Path == name })
	if at < 0 && len(name) <= 2*MaxPathBytes {
		stored := c.storedPath(name)
		at = slices.IndexFunc(c.Files, func(f File) bool { return f.Path == stored })
	}
	if at >= 0 {
		return c.Files[at], nil
	}
	if other, rest := c.skillAt(Shorten(name, MaxPathBytes)); other != "" {
		return File{}, Errorf(NotFound, "%s leads out of skill %q; ask for the file %q of the skill %q", Quote(name),
			c.Name, rest, other)
	}
	if near := c.nearFile(Shorten(name, MaxPathBytes)); near != "" {
		return File{}, Errorf(NotFound, "skill %q has no file %s; did you mean %q?", c.Name, Quote(name), near)
	}
	return File{}, Errorf(NotFound, "skill %q has no file %s; fetching the skill lists its files", c.Name, Quote(name))
}

// skillAt returns the skill that a path seems to lead into, and the rest of the path.
func (c *Content) skillAt(name string) (other, rest string) {
	layout, _ := c.Layout()
	other, rest = layout.SkillAt(name)
	if other != "" {
		return other, rest
	}
	levels, beside := SplitUp(path.Clean(name))
	other, rest, _ = strings.Cut(beside, "/")
	if levels != 1 || rest == "" {
		return "", ""
	}
	return other, rest
}

func (c *Content) storedPath(name string) string {
	layout, _ := c.Layout()
	for m := range Paths(name) {
		if m.Start == 0 && m.Anchor != Upward {
			m.Path = strings.TrimPrefix(name[m.Middle:], "/")
			return layout.Stored(layout.Resolve(m))
		}
	}
	return layout.Stored(name)
}

// nearFile returns the path of a file that differs in case, in its folder, or by a typo; empty if there is none.
func (c *Content) nearFile(name string) (nearest string) {
	const maxEdits = 2
	wanted := foldPath(strings.ReplaceAll(name, `\`, "/"))
	best := 2*maxEdits + 2
	for _, f := range c.Files {
		have := foldPath(f.Path)
		distance := 2 * levenshtein.ComputeDistance(path.Base(wanted), path.Base(have))
		if path.Dir(wanted) != path.Dir(have) {
			distance++
		}
		if distance < best {
			nearest, best = f.Path, distance
		}
	}
	return nearest
}

// IsSafePath reports whether a path stays inside a folder on every system.
func IsSafePath(name string) bool { return validatePath(name) == nil }

// WindowsRefuses reports whether a path cannot be written on Windows.
func WindowsRefuses(name string) bool {
	return strings.ContainsAny(name, `<>"|?*`) ||
		slices.ContainsFunc(strings.Split(name, "/"), deviceName().MatchString)
}

// BreaksURL reports whether a path means another when it is put in a URL as it is,
// as the clients of the older discovery index do.
func BreaksURL(name string) bool { return strings.ContainsAny(name, "#?%") }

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
			mine := claim{at, at != f.Path}
			key := foldPath(at)
			if other, ok := taken[key]; ok && (other != mine || !mine.folder) {
				return Errorf(Invalid,
					"the paths %q and %q collide: they are one name where case is ignored; rename one", other.path, at)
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
		return Errorf(Invalid,
			`the path %s must stay inside the skill: relative, with "/" between names, and without "..", "\" or ":"`,
			Quote(name))
	}
	for part := range strings.SplitSeq(name, "/") {
		// Windows drops trailing dots and spaces, which makes "..
		// " the parent; a .git folder can make git run commands.
		if strings.TrimRight(part, ". ") != part || strings.EqualFold(part, ".git") || len(part) > 255 {
			return Errorf(Invalid, "the path %s holds the name %q, which cannot be written safely; rename it",
				Quote(name), part)
		}
	}
	return nil
}

func foldPath(name string) string { return cases.Fold().String(norm.NFC.String(name)) }
