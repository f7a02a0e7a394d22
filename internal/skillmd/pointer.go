package skillmd

import (
	"bytes"
	"strconv"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A Pointer is what a repository holds in place of a file that is kept in Git LFS.
type Pointer struct {
	// ID is the SHA-256 of the real file, in hexadecimal.
	ID   string
	Size int64
}

// MaxPointerBytes is the limit that Git LFS sets.
const MaxPointerBytes = 1024

var pointerText = lazy.Regexp(`\Aversion https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:ext-.*\n)*` +
	`oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*\z`)

// ParsePointer is not ok for any other file, even one that quotes a pointer.
func ParsePointer(data []byte) (_ Pointer, ok bool) {
	if len(data) > MaxPointerBytes || !bytes.HasPrefix(data, []byte("version ")) {
		return Pointer{}, false
	}
	m := pointerText().FindSubmatch(data)
	if m == nil {
		return Pointer{}, false
	}
	size, _ := strconv.ParseInt(string(m[2]), 10, 64) // it has at most 18 digits
	return Pointer{ID: string(m[1]), Size: size}, true
}

// Describes reports whether data is the real file.
func (p Pointer) Describes(data []byte) bool { return skill.Digest(data) == "sha256:"+p.ID }

const onlyPointer = "it is a Git LFS pointer, and not the file itself; " +
	"install git-lfs, then run `git lfs pull` in a checkout and import that, or import the repository's URL"
