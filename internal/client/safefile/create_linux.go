package safefile

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// create writes a new file, and gives it its name only once it is whole. A kill before that leaves nothing.
func create(path string, c content) error {
	file, err := os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, c.mode)
	if err != nil {
		return createNamed(path, c) // not every file system has unnamed files
	}
	defer file.Close()
	if err := c.writeTo(file); err != nil {
		return err
	}
	unnamed := "/proc/self/fd/" + strconv.Itoa(int(file.Fd()))
	if unix.Linkat(unix.AT_FDCWD, unnamed, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) != nil {
		return createNamed(path, c) // a sandbox may have no /proc
	}
	return nil
}
