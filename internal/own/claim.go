package own

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// pollInterval is how often a lock or the socket is tried again.
const pollInterval = 3 * time.Millisecond

// ErrClaimed says that another server has the default database's socket.
var ErrClaimed = errors.New("another server is running on your own registry's database")

// Claim is one server's hold on the home.
type Claim struct {
	home   Home
	lock   *flock.Flock
	server Server
	// socket is the file that it listens on; nil before it does.
	socket fs.FileInfo
}

// Claim makes this process the registry's server. One that a person runs takes over from one in the background.
func (h Home) Claim(ctx context.Context, background bool) (*Claim, error) {
	if err := h.prepare(); err != nil {
		return nil, err
	}
	if !background {
		unlock, err := h.lockStarting(ctx)
		if err != nil {
			return nil, err
		}
		defer unlock()
		if _, err := h.stop(ctx); err != nil {
			return nil, err
		}
	}
	c := &Claim{home: h, lock: flock.New(h.path(servingLock)), server: h.LastServer()}
	waiting, cancel := context.WithTimeout(ctx, time.Second) // others hold the lock for a moment, to see if it is free
	defer cancel()
	if locked, err := c.lock.TryLockContext(waiting, pollInterval); waiting.Err() != nil && !locked {
		return nil, ErrClaimed
	} else if err != nil {
		return nil, err
	}
	c.server.PID, c.server.Background, c.server.Program = os.Getpid(), background, h.program()
	if err := c.save(); err != nil {
		c.Release()
		return nil, err
	}
	return c, nil
}

func (c *Claim) save() error {
	data, _ := json.Marshal(c.server) // of plain values
	draft := c.home.path(serverName + ".new")
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, c.home.path(serverName))
}

// Listen opens the socket, in place of any that a killed server left. registry is the database's identity.
func (c *Claim) Listen(ctx context.Context, registry string) (listener net.Listener, err error) {
	c.server.Registry = registry
	if err := errors.Join(c.save(), os.RemoveAll(c.home.Socket())); err != nil {
		return nil, err
	}
	err = c.home.withSocket(func(path string) (err error) {
		listener, err = (&net.ListenConfig{}).Listen(ctx, "unix", path)
		return err
	})
	if err != nil {
		return nil, err
	}
	if unix, ok := listener.(*net.UnixListener); ok {
		unix.SetUnlinkOnClose(false) // its path may have led through a link that is gone
	}
	c.socket, _ = os.Lstat(c.home.Socket()) // if it is gone already, Lost says so
	return listener, nil
}

// Lost reports whether the socket was removed, as it is with the whole data folder. Nobody can reach the server then.
func (c *Claim) Lost() bool {
	now, err := os.Lstat(c.home.Socket())
	return err != nil || c.socket == nil || !os.SameFile(now, c.socket)
}

// Release lets another server start. The database must be closed by then.
func (c *Claim) Release() {
	if !c.Lost() {
		_ = os.Remove(c.home.Socket()) // the next server would
	}
	_ = c.lock.Close()
}

// Running reports whether a server holds the lock. It may still be loading.
func (h Home) Running() (bool, error) {
	lock := flock.New(h.path(servingLock))
	defer lock.Close()
	free, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free && err == nil, err
}

func (h Home) lockStarting(ctx context.Context) (unlock func(), _ error) {
	lock := flock.New(h.path(startingLock))
	_, err := lock.TryLockContext(ctx, pollInterval)
	return func() { _ = lock.Close() }, err
}
