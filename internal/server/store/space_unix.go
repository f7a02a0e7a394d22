//go:build linux || darwin

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// freeBytes returns the room that this process has on a folder's disk, if the file system tells.
func freeBytes(folder string) (free uint64, known bool) {
	var disk unix.Statfs_t
	if err := unix.Statfs(folder, &disk); err != nil || disk.Blocks == 0 {
		return 0, false
	}
	blocks := disk.Bavail
	if os.Geteuid() == 0 {
		blocks = disk.Bfree // root may use the reserved blocks too
	}
	return blocks * uint64(disk.Bsize), true
}
