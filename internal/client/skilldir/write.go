// Package skilldir writes a file list to a folder on disk, in one step, without losing anyone's work.
package skilldir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A folder is swapped in by way of two with these prefixes, which an import passes over.
const (
	newPrefix = skillmd.WorkingPrefix + "new-"
	oldPrefix = skillmd.WorkingPrefix + "old-"
)

// Admit checks a fetched skill before its files are listed, since the server is not trusted with paths.
// It notes in d the files that this system cannot write.
func Admit(d *delivery.Delivery) error {
	d.Unwritable = nil
	for _, f := range d.Files {
		if runtime.GOOS == "windows" && skill.WindowsRefuses(f.Path) {
			d.Unwritable = append(d.Unwritable, f.Path)
		}
	}
	return d.Validate()
}

// A Judge looks at what a folder would replace. It returns what to carry over, or why to leave it alone.
type Judge func(path string) (found Inspection, obstacle string, err error)

// Options say how to write a folder.
type Options struct {
	// Private keeps the folder from other users.
	Private bool
	// Load is called for the files that lack their bytes, some at a time. It may be nil if none does.
	Load delivery.Loader
	// Judge is nil to replace whatever is there.
	Judge Judge
}

// Write makes target a folder of files, in one step. It returns the judge's obstacle if it left target as it was.
// The caller must keep other writers out of target's parent folder.
func Write(target string, files []delivery.File, o Options) (obstacle string, err error) {
	if err := RecoverOne(target); err != nil {
		return "", err
	}
	draft, old := sibling(target, newPrefix), sibling(target, oldPrefix)
	defer os.RemoveAll(draft)
	if err := o.writeDraft(draft, files); err != nil {
		return "", err
	}
	err = robustio.Rename(target, old)
	if errors.Is(err, fs.ErrNotExist) {
		return "", robustio.Rename(draft, target)
	} else if err != nil {
		return "", err
	}

	// What was there is judged once it has been moved aside, so an edit that was made during the download counts too.
	obstacle, err = o.carryOver(old, draft)
	if obstacle == "" && err == nil {
		err = robustio.Rename(draft, target)
	}
	if obstacle != "" || err != nil {
		return obstacle, errors.Join(err, robustio.Rename(old, target))
	}
	return "", os.RemoveAll(old)
}

func sibling(target, prefix string) string {
	return filepath.Join(filepath.Dir(target), prefix+filepath.Base(target))
}

// mode is that of a new folder or script, before the umask.
func (o Options) mode() fs.FileMode {
	if o.Private {
		return 0o700
	}
	return 0o777
}

// writeDraft holds the bytes of only some of the files at a time.
func (o Options) writeDraft(draft string, files []delivery.File) error {
	for len(files) > 0 {
		count := 1
		bytes := files[0].Size
		for count < len(files) && bytes+files[count].Size <= skill.MaxSkillBytes {
			bytes += files[count].Size
			count++
		}
		some := slices.Clone(files[:count])
		if o.Load != nil {
			if err := o.Load(some); err != nil {
				return err
			}
		}
		for _, f := range some {
			if err := o.create(draft, f); err != nil {
				return err
			}
		}
		files = files[count:]
	}
	return nil
}

func (o Options) create(draft string, f delivery.File) error {
	if !filepath.IsLocal(f.Path) || !f.Loaded() {
		return fmt.Errorf("%s lies outside its folder, or lacks its bytes", skill.Quote(f.Path))
	}
	path := filepath.Join(draft, f.Path)
	if err := os.MkdirAll(filepath.Dir(path), o.mode()); err != nil {
		return err
	}
	mode := o.mode()
	if !f.Executable {
		mode &^= 0o111
	}
	return os.WriteFile(path, f.Data, mode)
}

// carryOver gives a draft what the judge finds foreign in the old folder, and leaves that as it is.
func (o Options) carryOver(old, draft string) (obstacle string, _ error) {
	if o.Judge == nil {
		return "", nil
	}
	found, obstacle, err := o.Judge(old)
	if obstacle != "" || err != nil {
		return obstacle, err
	}
	for _, name := range found.foreignFolders {
		_ = os.MkdirAll(filepath.Join(draft, name), o.mode()) // an empty one gives way to a file of the skill
	}
	for _, name := range found.Foreign {
		from := filepath.Join(old, name)
		to := filepath.Join(draft, name)
		link := os.Link
		if target, err := os.Readlink(from); err == nil { // macOS would link the file behind it
			from, link = target, os.Symlink
		}
		if err := os.MkdirAll(filepath.Dir(to), o.mode()); err != nil {
			return "", err
		}
		if err := link(from, to); err != nil {
			return "", err
		}
	}
	return "", nil
}

// RecoverOne undoes what a run that was cut short while it wrote a folder left behind.
func RecoverOne(target string) error {
	old := sibling(target, oldPrefix)
	if Exists(old) && !Exists(target) {
		if err := os.Rename(old, target); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(old); err != nil {
		return err
	}
	return os.RemoveAll(sibling(target, newPrefix))
}

// Recover does that for every folder in dir. The caller must keep other writers out.
func Recover(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		for _, prefix := range []string{oldPrefix, newPrefix} {
			if name, ok := strings.CutPrefix(entry.Name(), prefix); ok && skill.IsSafePath(name) {
				err = errors.Join(err, RecoverOne(filepath.Join(dir, name)))
			}
		}
	}
	return err
}

// Exists reports whether anything may be at a path, a broken link included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
