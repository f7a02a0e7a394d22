package store

import (
	"os"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// withBackup fills a database, backs it up, and then adds a skill and revokes the token.
func withBackup(t *testing.T, location string) (s *Store, backup string) {
	s, backup = open(t, location), storetest.SQLite(t)
	populate(t, s)
	_, err := Copy(t.Context(), location, backup)
	check(t, err)
	write(t, s, func(tx *Tx) error { return save(tx, named("later"), skill.Created) })
	write(t, s, func(tx *Tx) error {
		return tx.Accounts.RevokeToken(&read(t, s, func(r *Reader) ([]skill.Token, error) {
			return r.Accounts.Tokens(TokenFilter{})
		})[0])
	})
	return s, backup
}

func expectState(t *testing.T, location string, skills int, revoked bool) {
	t.Helper()
	s := open(t, location)
	token, has := read(t, s, func(r *Reader) ([]skill.Token, error) { return r.Accounts.Tokens(TokenFilter{}) })[0],
		len(since(t, s, skill.Mark{}).Skills)
	if has != skills || revoked != (token.RevokedAt != nil) {
		t.Errorf("%s has %d skills, and the token %+v", s, has, token)
	}
	check(t, s.Close())
}

func TestRecoveringKeepsWhatItReplacesAndRevokesAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	storetest.Each(t, func(t *testing.T, location string) {
		s, backup := withBackup(t, location)
		check(t, s.Close())
		done, err := Recover(t.Context(), backup, location)
		check(t, err)
		if done.Revoked != 1 || len(done.Warnings) > 0 {
			t.Errorf("got %+v", done)
		}
		expectState(t, location, 1, true)
		expectState(t, done.Kept, 2, true)
		expectState(t, backup, 1, false)
	})
}

func TestRecoveringThroughALinkReplacesItsFileAndKeepsALowerRole(t *testing.T) {
	file, link := storetest.SQLite(t), storetest.SQLite(t)
	s := open(t, file)
	populate(t, s)
	backup := storetest.SQLite(t)
	_, err := s.db.Exec("UPDATE tokens SET role = 'ADMIN'")
	check(t, err)
	_, err = Copy(t.Context(), file, backup)
	check(t, err)
	write(t, s, func(tx *Tx) error { return save(tx, named("later"), skill.Created) })
	_, err = s.db.Exec("UPDATE tokens SET role = 'READER'")
	check(t, err)
	check(t, s.Close())
	check(t, os.Symlink(file, link))
	done, err := Recover(t.Context(), backup, link)
	check(t, err)
	if len(done.Restrictions) != 1 || !strings.Contains(done.Restrictions[0], "has the reader role") {
		t.Errorf("got %+v", done)
	}
	expectState(t, file, 1, false)
}

func TestRecoveringOverACrashedOrDamagedFile(t *testing.T) {
	running := storetest.SQLite(t)
	_, backup := withBackup(t, running)
	crashed, damaged := storetest.SQLite(t), storetest.SQLite(t)
	check(t, copyFile(running, crashed))
	check(t, copyFile(running+"-wal", crashed+"-wal"))
	check(t, os.WriteFile(damaged, []byte(strings.Repeat("garbage", 1000)), 0o600))

	_, err := Recover(t.Context(), backup, crashed)
	check(t, err)
	expectState(t, crashed, 1, true)

	if _, err := Open(t.Context(), damaged); err == nil || !strings.Contains(err.Error(), "skillgraph recover") {
		t.Errorf("opening a damaged file gave %v", err)
	}
	done, err := Recover(t.Context(), backup, damaged)
	check(t, err)
	if kept, _ := os.ReadFile(done.Kept); len(kept) != 7000 || len(done.Warnings) != 1 ||
		!strings.Contains(done.Warnings[0], "work again") {
		t.Errorf("got %+v", done)
	}
	expectState(t, damaged, 1, false)
}

func TestRecoveringFromABadBackupChangesNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		_, backup := withBackup(t, location)
		check(t, os.Truncate(backup, 20_000))
		for _, bad := range []string{backup, location} {
			if _, err := Recover(t.Context(), bad, location); err == nil {
				t.Errorf("%s was taken for a backup", bad)
			}
		}
		expectState(t, location, 2, true)
	})
}

func TestRecoveringFromBeforeTheFirstTokenWarnsThatTheServerIsOpen(t *testing.T) {
	location, backup := storetest.SQLite(t), storetest.SQLite(t)
	closed, early := open(t, location), open(t, backup)
	populate(t, closed)
	write(t, early, func(tx *Tx) error { return save(tx, named("a"), skill.Created) })
	check(t, closed.Close())
	if done, err := Recover(t.Context(), backup, location); err != nil ||
		!strings.Contains(strings.Join(done.Warnings, ""), "no tokens") {
		t.Errorf("got %+v and %v", done, err)
	}
}
