package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

var (
	errLeaves = errors.New("it is a link that leaves the folder")
	errLoop   = errors.New("it is a loop of links")
)

// RealPath is filepath.EvalSymlinks for an absolute path, and also follows the links that git checked out as text.
// In a repository that was fetched, it fails for a link that leaves it.
func (l *Local) RealPath(name string) (string, error) {
	if l.bound != "" {
		inside, _ := filepath.Rel(l.bound, name) // both are absolute
		return l.follow(l.bound, l.bound, filepath.ToSlash(inside))
	}
	end, err := filepath.EvalSymlinks(name)
	if err != nil { // a part of it may be only in the repository
		volume := filepath.VolumeName(name)
		return l.follow("", volume+string(filepath.Separator), filepath.ToSlash(name[len(volume):]))
	}
	return l.follow("", filepath.Dir(end), filepath.Base(end))
}

// follow returns the real path of a name, which has slashes and starts in a real folder.
// Unless top is empty, no link may be absolute or lead above it.
func (l *Local) follow(top, at, name string) (string, error) {
	for links := 0; name != ""; {
		var part string
		part, name, _ = strings.Cut(name, "/")
		if part == ".." && at == top {
			return "", errLeaves
		}
		next := filepath.Join(at, part)
		info, err := l.lstat(next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			at = next
			continue
		}
		if links++; links > maxLinks {
			return "", errLoop
		}
		target, err := l.readLink(next)
		if err != nil {
			return "", err
		}
		if volume := filepath.VolumeName(target); volume != "" || path.IsAbs(filepath.ToSlash(target)) {
			if top != "" {
				return "", errLeaves
			}
			at, target = volume+string(filepath.Separator), target[len(volume):]
		}
		name = filepath.ToSlash(target) + "/" + name
	}
	return at, nil
}

// readLink is os.Readlink, with what git knows.
func (l *Local) readLink(realPath string) (string, error) {
	target, err := os.Readlink(realPath)
	c, _, e, _ := l.entryAt(realPath)
	if e.mode != modeLink || err == nil && !e.overlooked {
		return target, err
	}
	var text []byte
	if e.edited {
		text, err = os.ReadFile(realPath)
	} else {
		text, err = c.objects.read(e.id)
	}
	return string(text), err
}
