package skillmd

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file lets a reader of marketplaces look through a Tree, under the same rules as its search.

// An Entry is a file or a folder of a tree.
type Entry struct {
	// Path is how it was reached, and Real where it lies once every link is followed.
	Path, Real string
	IsDir      bool
}

// Show returns a path of the tree as the user would type it.
func (t *Tree) Show(name string) string { return t.show(name) }

// IsArchive reports whether the tree is a zip.
func (t *Tree) IsArchive() bool { return t.dir == "" }

// IsFile reports whether the tree is one file that was named, without its neighbours.
func (t *Tree) IsFile() bool { return t.unsearched == nil }

// IsAbout reports whether a finding is about a folder of the tree, or about something in it.
func (t *Tree) IsAbout(f Finding, dir string) bool {
	_, inside := skill.Within(filepath.ToSlash(t.show(dir)), filepath.ToSlash(f.File))
	return inside || dir == "."
}

// Find follows a path, through any link that stays in the tree, even in an archive.
// The error is fs.ErrNotExist if nothing is there, and otherwise a Finding that says why it is not to be read.
func (t *Tree) Find(name string) (Entry, error) {
	const maxLinks = 40
	found := Entry{Path: name, Real: ".", IsDir: true}
	lastLink, links := "", 0
	for rest := strings.Split(name, "/"); len(rest) > 0; rest = rest[1:] {
		next := path.Join(found.Real, rest[0])
		info, err := fs.Lstat(t.files, next)
		switch {
		case !fs.ValidPath(next) || links > maxLinks:
			return found, t.skipped(name,
				"it is a link to "+skill.Quote(lastLink)+", which is not in what was imported")
		case err != nil && links > 0:
			return found, t.skipped(name, "it is a broken link, to "+skill.Quote(lastLink))
		case err != nil && (errors.Is(err, fs.ErrNotExist) || !found.IsDir):
			return found, fs.ErrNotExist
		case err != nil:
			return found, unreadable(t.show(name), err)
		case next != "." && litter(path.Base(next)) != "":
			return found, t.skipped(name, litter(path.Base(next)))
		case next != "." && t.ignores(next):
			return found, t.skipped(name, gitIgnores)
		case info.Mode().Type() == fs.ModeSymlink:
			links++
			lastLink = t.linkTarget(next)
			rest = append(strings.Split("./"+t.fromLink(found.Real, lastLink), "/"), rest[1:]...)
		default:
			found.Real, found.IsDir = next, info.IsDir()
		}
	}
	return found, nil
}

func (t *Tree) linkTarget(link string) string {
	target, err := fs.ReadLink(t.files, link)
	if err != nil { // an archive holds it as the link's bytes
		data, _ := readUpTo(t.files, link, skill.MaxPathBytes)
		target = string(data)
	}
	return target
}

// fromLink returns a link's target as a path from the folder that has the link. It climbs out if the target does.
func (t *Tree) fromLink(dir, target string) string {
	if !filepath.IsAbs(target) && !path.IsAbs(target) {
		return filepath.ToSlash(target)
	}
	if relative, err := filepath.Rel(t.real(dir), target); err == nil && t.dir != "" {
		return filepath.ToSlash(relative)
	}
	return skill.Relative(dir, ".") + "/.."
}

// Names returns those in a folder, sorted, without what the operating system or a tool left there.
func (t *Tree) Names(dir Entry) (names []string, _ error) {
	entries, err := fs.ReadDir(t.files, dir.Real)
	if err != nil {
		return nil, unreadable(t.show(dir.Path), err)
	}
	for _, entry := range entries {
		if litter(entry.Name()) == "" {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Subfolders returns the paths of the folders in one that a search would enter.
func (t *Tree) Subfolders(dir string) (paths []string) {
	entries, _ := fs.ReadDir(t.files, dir) // the search has reported one that cannot be read
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() && litter(entry.Name()) == "" && !t.ignores(name) && !t.isFixtureFolder(name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// ReadObject reads a JSON object in any of the forms that editors save. The error is a Finding.
func (t *Tree) ReadObject(file Entry) (map[string]any, error) {
	data, err := t.read(file.Real, 2*MaxFileBytes+2)
	if err != nil {
		return nil, err
	}
	value, err := ParseValue(data)
	if finding, ok := errors.AsType[Finding](err); ok {
		finding.File = t.show(file.Path)
		return nil, finding
	} else if err != nil {
		return nil, t.Refusal(file.Path, "%s", skill.AsError(err).Message)
	}
	object := value.Object()
	if object == nil {
		return nil, t.Refusal(file.Path, `it must hold a JSON object, such as {"name": "tools"}`)
	}
	return object, nil
}

// Refusal returns a Finding that refuses something in the tree.
func (t *Tree) Refusal(name, format string, args ...any) Finding {
	return refusal(skill.Invalid, t.show(name), 0, fmt.Sprintf(format, args...))
}

// IsIgnored reports whether Find failed because git ignores the path.
func IsIgnored(err error) bool {
	finding, _ := errors.AsType[Finding](err)
	return strings.HasSuffix(finding.Message, gitIgnores)
}
