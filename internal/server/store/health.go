package store

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"entgo.io/ent/dialect"
)

const (
	probeInterval = time.Second
	// minFreeBytes is the room that a disk needs to count as not full. The trial writes are about as large.
	minFreeBytes = 1 << 20

	// SQLite writes nothing until it commits, so its trial drops the table itself.
	sqliteTrialWrite = `CREATE TABLE write_probe AS SELECT zeroblob(1048576); DROP TABLE write_probe`
	// PostgreSQL's trial is rolled back. It is unlogged, because a full write-ahead log stops the server.
	postgresTrialWrite = `CREATE UNLOGGED TABLE write_probe AS SELECT repeat('x', 1000) FROM generate_series(1, 1024)`
)

var errTrialDone = errors.New("the trial write is rolled back")

// Writable reports whether writes can be expected to work. It does not touch the database, and is current only while
// Follow runs. It is for probes and metrics: a write is tried whatever it says.
func (s *Store) Writable() bool { return !s.probeFailed.Load() && !s.writeFailed.Load() }

// noteWriteError records a failure that the next write will probably meet too.
func (s *Store) noteWriteError(err error) {
	if isStorageFault(err) || isReadOnly(err) {
		s.writeFailed.Store(true)
		s.stopPooling()
	}
}

// awaitRecovery probes the database, and returns once writes have stopped working and then work again, or ctx ends.
func (s *Store) awaitRecovery(ctx context.Context, log *slog.Logger) {
	ticker := time.NewTicker(probeInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := s.probe(ctx)
		if ctx.Err() != nil {
			return
		}
		wasFailing := s.probeFailed.Swap(err != nil)
		if err != nil {
			s.stopPooling()
			if !wasFailing {
				log.Error("the database cannot be written", "error", err)
			}
			continue
		}
		s.writeFailed.Store(false)
		s.db.SetMaxIdleConns(maxIdleConnections)
		if wasFailing {
			log.Info("the database can be written again")
			return
		}
	}
}

// stopPooling makes each use of PostgreSQL open a new connection until a probe succeeds, so that it reaches
// whichever server the host name then leads to.
func (s *Store) stopPooling() {
	if s.source.dialect == dialect.Postgres {
		s.db.SetMaxIdleConns(0)
	}
}

// probe returns the reason why writes cannot work, if there is one. It writes only after a write has failed.
func (s *Store) probe(ctx context.Context) error {
	if s.source.dialect == dialect.Postgres {
		if err := s.checkPrimary(ctx); err != nil {
			return err
		}
	} else if free, known := freeBytes(filepath.Dir(s.source.location)); known && free < minFreeBytes {
		return errDiskFull
	}
	if !s.writeFailed.Load() {
		return nil
	}
	if err := s.trialWrite(ctx); isStorageFault(err) || isReadOnly(err) {
		return err
	}
	return nil
}

// checkPrimary fails unless PostgreSQL answers, and is neither a standby nor set to be read-only.
func (s *Store) checkPrimary(ctx context.Context) error {
	// If this connection's server has vanished, each of the idle ones would also take silenceTimeout to fail.
	silent := time.AfterFunc(dialTimeout, s.stopPooling)
	defer silent.Stop()
	var readOnly string
	if err := s.db.QueryRowContext(ctx, "SHOW transaction_read_only").Scan(&readOnly); err != nil {
		return err
	}
	if readOnly == "on" {
		return errReadOnly
	}
	return nil
}

// trialWrite stores some bytes, and leaves none of them behind. It returns the driver's own error.
func (s *Store) trialWrite(ctx context.Context) error {
	_, err := s.write(ctx, "", func(tx *Tx) error {
		if s.source.dialect == dialect.SQLite {
			_, err := tx.ent.ExecContext(ctx, sqliteTrialWrite)
			return err
		}
		if _, err := tx.ent.ExecContext(ctx, postgresTrialWrite); err != nil {
			return err
		}
		return errTrialDone
	})
	return err
}
