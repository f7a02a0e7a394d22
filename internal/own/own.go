// Package own is how a person's own registry is found, started and stopped on their machine.
//
// Whichever server runs on the default database holds a lock, and listens on a socket in a folder that only its
// owner can open. The system releases the lock when that process dies, so nothing is ever judged by a stale file.
package own

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
)

// DefaultAddr is where `serve` listens unless it is told otherwise. Commands look there first.
const DefaultAddr = "127.0.0.1:7411"

// Home is where the registry keeps its files.
type Home struct {
	Database, Log string
	// Release is that of this program.
	Release string
}

// Default returns the home in the user's data and state folders.
func Default(release string) Home {
	return Home{
		Database: filepath.Join(xdg.DataHome, "skillgraph", "skillgraph.db"),
		Log:      filepath.Join(xdg.StateHome, "skillgraph", "registry.log"),
		Release:  release,
	}
}

// The files of the private folder.
const (
	socketName = "socket"
	// servingLock is held by the server, and startingLock by whoever is starting or stopping one.
	servingLock  = "serving.lock"
	startingLock = "starting.lock"
	serverName   = "server.json"
)

func (h Home) dir() string { return filepath.Join(filepath.Dir(h.Database), "run") }

func (h Home) path(name string) string { return filepath.Join(h.dir(), name) }

// Socket is where the server listens.
func (h Home) Socket() string { return h.path(socketName) }

// prepare makes the private folder.
func (h Home) prepare() error {
	if err := os.MkdirAll(h.dir(), 0o700); err != nil {
		return err
	}
	return os.Chmod(h.dir(), 0o700) //nolint:gosec // a folder
}

// Server describes the one that runs, or that ran last.
type Server struct {
	PID int `json:"pid"`
	// Background says that a command started it, and so may replace it.
	Background bool    `json:"background"`
	Program    Program `json:"program"`
	// Registry is the database's identity; empty until that is known.
	Registry string `json:"registry"`
}

// LastServer returns the zero value if none has run.
func (h Home) LastServer() (s Server) {
	data, _ := os.ReadFile(h.path(serverName))
	_ = json.Unmarshal(data, &s) // it is only advice, and the next server writes it again
	return s
}

// Program tells one build of the binary from another.
type Program struct {
	Release  string    `json:"release"`
	Path     string    `json:"path"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

func programAt(path, release string) Program {
	p := Program{Release: release, Path: path}
	if info, err := os.Stat(path); err == nil {
		p.Size, p.Modified = info.Size(), info.ModTime().UTC()
	}
	return p
}

func (h Home) program() Program {
	path, _ := os.Executable() // without it, starting a server fails with its own message
	return programAt(path, h.Release)
}

// outdates reports whether this program should replace a running one.
// Where two are installed, the newer file wins, so that they do not replace each other in turn.
func (p Program) outdates(running Program) bool {
	now := programAt(running.Path, running.Release)
	wasReplaced := now.Size != running.Size || !now.Modified.Equal(running.Modified)
	hasSameTime := p.Modified.Equal(running.Modified) // as every file has under some package managers
	return wasReplaced || p.Modified.After(running.Modified) || hasSameTime && p.Release != running.Release
}
