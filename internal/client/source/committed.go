package source

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// maxFileBytes is more than any file of a skill may have, in any encoding.
const maxFileBytes = 4 * skill.MaxSkillBytes

// Files returns a folder's files as git has them, whatever a checkout's settings made of their bytes, modes and links.
// An edited file is as it would be committed. dir is the folder's real path, and disk has its files.
func (l *Local) Files(dir string, disk fs.FS) fs.FS {
	return &files{Local: l, dir: dir, disk: disk, folders: map[string]string{".": dir}}
}

// files follows links itself, since some may be text on disk. None may leave its folder.
type files struct {
	*Local
	dir  string
	disk fs.FS
	// folders has the real paths of those that were looked in.
	folders map[string]string
}

// find returns the real path of a name, which may itself be a link.
func (f *files) find(name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", fs.ErrInvalid
	}
	parent, known := f.folders[path.Dir(name)]
	if !known {
		var err error
		if parent, err = f.follow(f.dir, f.dir, path.Dir(name)); err != nil {
			return "", err
		}
		f.folders[path.Dir(name)] = parent
	}
	return filepath.Join(parent, path.Base(name)), nil
}

// end describes what a name leads to, and returns its real path.
func (f *files) end(name string) (string, fs.FileInfo, error) {
	found, err := f.find(name)
	if err != nil {
		return "", nil, err
	}
	info, err := f.lstat(found)
	if err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return found, info, err
	}
	if found, err = f.follow(f.dir, filepath.Dir(found), filepath.Base(found)); err != nil {
		return "", nil, err
	}
	info, err = f.lstat(found)
	return found, info, err
}

func (f *files) onDisk(realPath string) string {
	name, _ := filepath.Rel(f.dir, realPath) // both are absolute
	return filepath.ToSlash(name)
}

func (f *files) Stat(name string) (fs.FileInfo, error) {
	_, info, err := f.end(name)
	return info, err
}

func (f *files) Lstat(name string) (fs.FileInfo, error) {
	found, err := f.find(name)
	if err != nil {
		return nil, err
	}
	return f.lstat(found)
}

func (f *files) ReadLink(name string) (string, error) {
	found, err := f.find(name)
	if err != nil {
		return "", err
	}
	return f.readLink(found)
}

func (f *files) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, _, err := f.end(name)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(f.disk, f.onDisk(dir))
	c := f.checkoutOf(dir)
	if c == nil || c.objects == nil {
		return entries, err
	}
	inCheckout := c.relative(dir)
	allAbsent := errors.Is(err, fs.ErrNotExist) && c.absent[inCheckout] != nil
	if err != nil && !allAbsent {
		return nil, err
	}
	for i, entry := range entries {
		if e := c.entries[path.Join(inCheckout, entry.Name())]; e.mode == modeLink && entry.Type().IsRegular() {
			entries[i] = fs.FileInfoToDirEntry(described{name: entry.Name(), mode: e.fileMode()})
		}
	}
	for base, shown := range c.absent[inCheckout] {
		if child := filepath.Join(dir, base); (shown || allAbsent) && !exists(child) {
			if info, err := f.lstat(child); err == nil {
				entries = append(entries, fs.FileInfoToDirEntry(info))
			}
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (f *files) Open(name string) (fs.File, error) {
	found, info, err := f.end(name)
	if err != nil {
		return nil, err
	}
	c, inCheckout, e, known := f.entryAt(found)
	if !known || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return f.disk.Open(f.onDisk(found))
	}
	data, err := fs.ReadFile(f.disk, f.onDisk(found))
	if err != nil && !e.overlooked {
		return nil, err
	}
	if data, err = c.content(inCheckout, e, data); err != nil {
		return nil, err
	}
	if pointer, ok := skillmd.ParsePointer(data); ok && c.lfs != nil && pointer.Size <= skill.MaxSkillBytes {
		if data, err = c.download(inCheckout, pointer, c.relative(f.dir)); err != nil {
			return nil, err
		}
	}
	return opened{bytes.NewReader(data), info}, nil
}

// content returns what is committed of a file, or would be, given what the disk has.
func (c *checkout) content(name string, e entry, onDisk []byte) (data []byte, err error) {
	id := e.id
	if e.edited {
		if id, err = c.objects.store(name); err != nil {
			return nil, err
		}
	}
	if isBlob(id, onDisk) {
		return onDisk, nil
	}
	if data, err = c.objects.read(id); err != nil {
		return nil, err
	}
	if pointer, ok := skillmd.ParsePointer(data); ok && pointer.Describes(onDisk) {
		return onDisk, nil
	}
	if e.edited && e.id != "" {
		// Git leaves the line endings of a file that was committed with CRLF, which store does not know.
		if staged, err := c.objects.read(e.id); err == nil && bytes.Contains(staged, []byte("\r\n")) {
			return onDisk, nil
		}
	}
	return data, nil
}

// entryAt returns the repository around a real path, which may be nil, and the path's name and entry there.
func (l *Local) entryAt(realPath string) (c *checkout, name string, e entry, known bool) {
	if c = l.checkoutOf(filepath.Dir(realPath)); c == nil || c.objects == nil {
		return nil, "", entry{}, false
	}
	name = c.relative(realPath)
	e, known = c.entries[name]
	return c, name, e, known
}

// lstat is os.Lstat, with what git knows.
func (l *Local) lstat(realPath string) (fs.FileInfo, error) {
	info, err := os.Lstat(realPath)
	c, name, e, known := l.entryAt(realPath)
	if c == nil || err == nil && info.IsDir() {
		return info, err
	}
	d := described{name: path.Base(name), mode: e.fileMode(), state: e.state}
	if err != nil {
		if _, isAbsent := c.absent[path.Dir(name)][d.name]; !isAbsent {
			return nil, err
		}
		if !known {
			d.mode = fs.ModeDir | 0o755
		}
		return d, nil
	}
	d.size = info.Size()
	if e.mode == "" {
		d.mode, d.state = info.Mode(), skillmd.Uncommitted
	} else if !info.Mode().IsRegular() && !e.overlooked {
		d.mode = info.Mode()
	}
	return d, nil
}

// described is a file as git has it, but for its size, which is that on disk.
type described struct {
	name  string
	mode  fs.FileMode
	size  int64
	state skillmd.GitState
}

func (d described) Name() string       { return d.name }
func (d described) Size() int64        { return d.size }
func (d described) Mode() fs.FileMode  { return d.mode }
func (d described) ModTime() time.Time { return time.Time{} }
func (d described) IsDir() bool        { return d.mode.IsDir() }

func (d described) Sys() any {
	if d.state == 0 {
		return nil
	}
	return d.state
}

type opened struct {
	io.Reader
	info fs.FileInfo
}

func (o opened) Stat() (fs.FileInfo, error) { return o.info, nil }
func (o opened) Close() error               { return nil }
