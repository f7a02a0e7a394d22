package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"entgo.io/ent/dialect"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Find says where a location is, without any password, and whether a registry is there. It makes nothing.
func Find(ctx context.Context, location string) (where string, exists bool, err error) {
	src, err := parseSource(location)
	if err != nil {
		return "", false, err
	}
	exists, err = src.exists(ctx)
	return src.String(), exists, err
}

func (s source) exists(ctx context.Context) (bool, error) {
	if s.dialect == dialect.SQLite {
		info, err := os.Stat(s.location)
		return err == nil && info.Size() > 0, nil
	}
	err := s.transact(ctx, s.readOptions(), func(tx *sql.Tx) error {
		_, err := s.versionIn(ctx, tx)
		return err
	})
	if errors.Is(err, errNoRegistry) {
		return false, nil
	}
	return err == nil, err
}

// Recover puts a backup in the place of the database at a location, which may be damaged or missing. Until its last
// step it changes nothing there. It keeps what it replaces in a file,
// and takes away again the access that was taken away since.
func Recover(ctx context.Context, backup, location string) (_ *skill.Recovery, err error) {
	target, err := parseSource(location)
	if err != nil {
		return nil, err
	}
	if from, err := parseSource(backup); err == nil && from.location == target.location {
		return nil, skill.Errorf(skill.Invalid, "the backup is the database itself; name the one to replace with --db")
	}
	if target.dialect == dialect.SQLite {
		// SQLite keeps its log beside that, and a link must stay one.
		if file, err := filepath.EvalSymlinks(target.location); err == nil {
			target.location = file
		}
	}
	r := recovery{target: target, Recovery: skill.Recovery{Restrictions: []string{}, Warnings: []string{}}}
	work, err := r.workFolder()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	draft := filepath.Join(work, "draft.db")
	if r.Rows, err = Copy(ctx, backup, draft); err != nil {
		return nil, fmt.Errorf("the backup cannot be used, and nothing was changed: %w", err)
	}
	replaced, err := r.keep(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.restrict(ctx, draft, replaced); err != nil {
		return nil, err
	}
	if target.dialect == dialect.SQLite {
		return &r.Recovery, replaceFile(target.location, draft)
	}
	return &r.Recovery, replaceRows(ctx, target, source{dialect: dialect.SQLite, location: draft})
}

// A recovery is one in progress.
type recovery struct {
	skill.Recovery
	target source
}

// workFolder is beside a SQLite file, so that the draft can be renamed to it.
func (r *recovery) workFolder() (string, error) {
	parent := ""
	if r.target.dialect == dialect.SQLite {
		parent = filepath.Dir(r.target.location)
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(parent, ".skillgraph-recover-")
}

// keep copies what is to be replaced, and returns its settings of access, as far as they can be read.
func (r *recovery) keep(ctx context.Context) (*accessSettings, error) {
	const unknown = "tokens that were revoked since the backup work again, and so does other access that was taken away; " +
		"go through `skillgraph token list` and `skillgraph collection list`"
	exists, err := r.target.exists(ctx)
	if err != nil {
		return nil, err
	}
	if !exists {
		r.warn("there was no registry at %s, so any %s", r.target, unknown)
		return &accessSettings{}, nil
	}
	stamp := "replaced-" + time.Now().UTC().Format("20060102-150405.000")
	if r.target.dialect == dialect.SQLite {
		err = r.keepFile(ctx, r.target.location+"."+stamp)
	} else {
		err = r.keepRows(ctx, "skillgraph-"+stamp+".db")
	}
	if err != nil {
		return nil, err
	}
	settings, err := readAccessSettings(ctx, r.target)
	if err != nil {
		r.warn("the old database could not be read whole (%v), so some %s", err, unknown)
	}
	return settings, nil
}

func (r *recovery) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// keepFile copies the bytes before SQLite opens them, since opening a damaged file may change it.
func (r *recovery) keepFile(ctx context.Context, kept string) error {
	err := copyFile(r.target.location, kept)
	if err == nil {
		err = copyFile(r.target.location+"-wal", kept+"-wal")
	}
	if err == nil && r.target.inUse(ctx) {
		err = skill.Errorf(skill.Conflict, "a program has %s open; stop the server, and run this again", r.target)
	}
	if err != nil {
		_ = os.Remove(kept)
		_ = os.Remove(kept + "-wal")
	}
	r.Kept = kept
	return err
}

// copyFile does nothing if there is no such file.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Sync(), out.Close())
}

// inUse reports whether another connection has a SQLite file open.
func (s source) inUse(ctx context.Context) bool {
	db, err := sql.Open("sqlite", s.sqliteURL(nil))
	if err != nil {
		return false
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
	return isBusy(err)
}

func (r *recovery) keepRows(ctx context.Context, name string) (err error) {
	if r.Kept, err = filepath.Abs(name); err != nil {
		return err
	}
	_, err = Copy(ctx, r.target.location, r.Kept)
	if err == nil {
		return nil
	}
	_ = os.Remove(r.Kept)
	r.Kept = ""
	if skill.Is(err, skill.NotFound) { // it has tables, and no rows
		return nil
	}
	return fmt.Errorf("what %s holds could not be kept, so nothing was changed; recover into a new, empty database: %w",
		r.target, err)
}

// replaceFile first removes the old log, which SQLite would otherwise replay onto the new file.
func replaceFile(path, draft string) error {
	if old, err := os.Stat(path); err == nil {
		if err := takeOwner(draft, old); err != nil {
			return err
		}
	}
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.Rename(draft, path)
}

// replaceRows is one transaction. A server that is still running sees another history, and loads it.
func replaceRows(ctx context.Context, target, draft source) error {
	tables, err := tablesAt(ctx, newestVersion)
	if err != nil {
		return err
	}
	if err := migrate(ctx, target, newestVersion); err != nil {
		return err
	}
	return draft.transact(ctx, draft.readOptions(), func(from *sql.Tx) error {
		return target.transact(ctx, nil, func(to *sql.Tx) error {
			if _, err := to.ExecContext(ctx, lockForWriting); err != nil {
				return err
			}
			for _, t := range slices.Backward(tables) {
				if _, err := to.ExecContext(ctx, fmt.Sprintf("DELETE FROM %q", t.name)); err != nil {
					return err
				}
			}
			_, err := copyTables(ctx, tables, from, to)
			return err
		})
	})
}
