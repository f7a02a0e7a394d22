package cache

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// DefaultLimit holds some thousands of usual skills.
const DefaultLimit = 256 << 20

const lockName = skillmd.WorkingPrefix + "lock"

// Disk is where the caches of all accounts lie.
type Disk struct {
	// Root is the usual place. Spare is in the temporary folder, for a sandbox that may write nowhere else.
	Root, Spare string
	// Limit is about the most bytes that the trees under either take.
	Limit int64
	// Plugins and Marketplace hold what Claude Code is given.
	Plugins, Marketplace string
	Logouts              Logouts
}

// Logouts tells a process that the person has logged out since it read their token, so that it stores nothing more.
type Logouts struct {
	// file gets a new random text at each logout, and seen is the one that it had.
	file, seen string
}

// WatchLogouts starts to watch a file. It must come before the saved login is read.
func WatchLogouts(file string) Logouts {
	data, _ := os.ReadFile(file) // there is none before the first logout
	return Logouts{file: file, seen: string(data)}
}

var errLoggedOut = errors.New("you have logged out since this program started")

func (l Logouts) check() error {
	if WatchLogouts(l.file) != l {
		return errLoggedOut
	}
	return nil
}

// roots returns the places to read. Another user could have made the spare one.
func (d Disk) roots() []string {
	if info, err := os.Lstat(d.Spare); err == nil && info.IsDir() && isPrivate(info) {
		return []string{d.Root, d.Spare}
	}
	return []string{d.Root}
}

// writableRoot returns the first place that can be written.
func (d Disk) writableRoot() (string, error) {
	if err := d.Logouts.check(); err != nil {
		return "", err
	}
	err := prepareRoot(d.Root)
	if err == nil {
		return d.Root, nil
	}
	if d.Spare != "" && os.MkdirAll(d.Spare, 0o700) == nil && len(d.roots()) > 1 && prepareRoot(d.Spare) == nil {
		return d.Spare, nil
	}
	return "", err
}

// prepareRoot makes a folder that only its owner can open, and fails unless that can be written.
func prepareRoot(root string) error {
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(root); err == nil && !isPrivate(info) {
		if err := os.Chmod(root, 0o700); err != nil { //nolint:gosec // a folder
			return err
		}
	}
	lock, err := os.OpenFile(filepath.Join(root, lockName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return lock.Close()
}

// locked runs change while no other process writes or removes folders under root. change must make no request under
// Root or Spare, since a refusal takes their locks.
func locked(root string, change func() error) error {
	unlock, err := lockedfile.MutexAt(filepath.Join(root, lockName)).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}

// store is locked for a write of what the server sent. A logout waits for one that has begun, and stops any other.
func (d Disk) store(root string, write func() error) error {
	if err := d.Logouts.check(); err != nil {
		return err
	}
	if err := prepareRoot(root); err != nil {
		return err
	}
	return locked(root, func() error {
		if err := d.Logouts.check(); err != nil {
			return err
		}
		return write()
	})
}

// writeNote writes a small file without the root's lock, which the hook must not wait for.
// If a logout comes meanwhile, it takes the file back.
func (d Disk) writeNote(path, text string) error {
	if err := d.Logouts.check(); err != nil {
		return err
	}
	if err := safefile.Write(path, safefile.Cached, []byte(text)); err != nil {
		return err
	}
	if err := d.Logouts.check(); err != nil {
		return errors.Join(err, safefile.Remove(path))
	}
	return nil
}

// Clear removes all that is cached for any account, and keeps every process that is running from storing more.
// The saved login must be gone by then.
func (d Disk) Clear() error {
	err := safefile.Write(d.Logouts.file, safefile.Cached, []byte(rand.Text()))
	for _, root := range append(d.roots(), d.Plugins) {
		if skilldir.Exists(root) {
			_ = locked(root, func() error { return nil }) // waits for the last write
			err = errors.Join(err, removeAll(root))
		}
	}
	return errors.Join(err, removeAll(d.Marketplace))
}

// removeAll tries a few times, since another process may add a note to a folder that is being removed.
func removeAll(dir string) (err error) {
	const tries = 10
	for range tries {
		err = os.RemoveAll(dir)
		if err == nil {
			break
		}
	}
	return err
}
