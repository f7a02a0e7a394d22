package own

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// maxSocketPath is what fits in a socket's address on every system.
const maxSocketPath = 103

// withSocket calls use with a path to the socket that is short enough. In a deep home, that leads through a link.
func (h Home) withSocket(use func(path string) error) error {
	if len(h.Socket()) <= maxSocketPath {
		return use(h.Socket())
	}
	parent := "/tmp" // TMPDIR may be as deep as the home
	if runtime.GOOS == "windows" {
		parent = ""
	}
	short, err := os.MkdirTemp(parent, "skillgraph-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(short)
	link := filepath.Join(short, "run")
	if err := os.Symlink(h.dir(), link); err != nil {
		return err
	}
	return use(filepath.Join(link, socketName))
}

// Dial connects to the server, if one runs.
func (h Home) Dial(ctx context.Context) (conn net.Conn, err error) {
	if _, err := os.Lstat(h.Socket()); err != nil {
		return nil, err
	}
	err = h.withSocket(func(path string) (err error) {
		conn, err = (&net.Dialer{}).DialContext(ctx, "unix", path)
		return err
	})
	return conn, err
}

// IsRefused reports whether a dial failed because nothing listens there, and not because it was forbidden.
func IsRefused(err error) bool {
	const windowsRefused = syscall.Errno(10061)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) ||
		errors.Is(err, syscall.ENOTSOCK) || errors.Is(err, windowsRefused)
}
