//go:build unix

package safefile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lockFolder locks the folder itself, which lockedfile cannot do. The system unlocks it if the process dies.
func lockFolder(dir string) (unlock func(), _ error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for {
		err = unix.Flock(int(folder.Fd()), unix.LOCK_EX)
		if !errors.Is(err, unix.EINTR) {
			break
		}
	}
	if err != nil { // as on some network file systems
		_ = folder.Close()
		return lockStandIn(dir)
	}
	return func() {
		_ = unix.Flock(int(folder.Fd()), unix.LOCK_UN) // a child that is being started may share the descriptor
		_ = folder.Close()
	}, nil
}
