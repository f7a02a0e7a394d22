//go:build unix

package store

import (
	"io/fs"
	"os"
	"syscall"
)

// takeOwner gives a file that root has made the owner of another, which may be a service's user.
func takeOwner(path string, of fs.FileInfo) error {
	stat, ok := of.Sys().(*syscall.Stat_t)
	if !ok || os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, int(stat.Uid), int(stat.Gid))
}
