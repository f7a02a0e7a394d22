package tests

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestReplicasThatStartTogetherMigrateAndSeedOnce(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		var starting sync.WaitGroup
		for range 4 {
			starting.Go(func() {
				s, err := server.Start(context.Background(), server.Config{
					Addr: "127.0.0.1:0", DB: db, Log: slog.New(slog.DiscardHandler),
				})
				if err != nil {
					t.Error(err)
					return
				}
				s.Shutdown()
			})
		}
		starting.Wait()
		const log = `{ skills { version } changes(first: 1000) { position name } }`
		expect(t, rig.Start(t, server.Config{DB: db, NoSeeds: true}).Must(log, nil), "data",
			rig.Start(t, server.Config{}).Must(log, nil).At("data"))
	})
}

func TestAWriteReachesEveryReplicaAndItsWriterAtOnce(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		one, two := rig.Start(t, server.Config{DB: db}), rig.Start(t, server.Config{DB: db})
		socket := two.Subscribe(rig.Modern, rig.Changes)
		socket.Next()
		id := one.Create("one", "The first.", "")
		expect(t, socket.Next(), event+".added", `["one"]`, event+".version", one.Version())
		for i := range 20 {
			position := one.SetBody(id, fmt.Sprint(i)).At("extensions.position")
			expect(t, two.Ask(`{ skill(name: "one") { body } }`, nil, "Skillgraph-Position", position),
				"data.skill.body", fmt.Sprint(i))
		}
		one.Must(createQuery, nil)
		expectCode(t, two.Ask(createQuery, nil), "CONFLICT")
	})
}

func TestEverythingMovesFromSQLiteToPostgres(t *testing.T) {
	t.Parallel()
	target, from := storetest.Postgres(t), rig.Start(t, server.Config{})
	ann := from.User("ann", skill.Admin)
	ann.SetBody(ann.Create("mine", "Private.", "first", "layer", "PRIVATE"), "second")
	importFile(ann, "filed", "COMMONS", "a.bin", "\x00\xff")
	if _, err := server.Operator(from.DB).Backup(context.Background(), target); err != nil {
		t.Fatal(err)
	}
	const everything = `{ skills { version contentDigest nodes ` + wholeSkill +
		` } tokens { id user createdAt } changes { position at actor }
		skillHistory(skill: "mine") { revisions { markdown createdAt } }
		skillFile(skill: "filed", path: "a.bin") { data } tools { id name } }`
	before := ann.Must(everything, nil).At("data")
	ann.URL = rig.Start(t, server.Config{DB: target}).URL
	expect(t, ann.Must(everything, nil), "data", before)
	ann.Must(createQuery, nil)
	if _, err := server.Operator(from.DB).Backup(context.Background(), target); err == nil ||
		!strings.Contains(err.Error(), "already holds") {
		t.Errorf("a second copy got %v", err)
	}
}

func TestAPausedReplicaNoticesThatABackupWasRestored(t *testing.T) {
	t.Parallel()
	db, backup, ctx := storetest.Postgres(t), storetest.SQLite(t), t.Context()
	other := rig.Start(t, server.Config{DB: db})
	admin, leaver := other.User("admin", skill.Admin), other.User("leaver", skill.Reader)
	if _, err := server.Operator(db).Backup(ctx, backup); err != nil {
		t.Fatal(err)
	}
	admin.Create("erased", "Written after the backup.", "")
	other.Stop()

	paused := rig.Spawn(t, db)
	_ = paused.Process.Signal(syscall.SIGSTOP)
	postgres, err := sql.Open("postgres", db)
	if err != nil {
		t.Fatal(err)
	}
	defer postgres.Close()
	_, err = postgres.ExecContext(ctx,
		`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid();
		DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := server.Operator(backup).Backup(ctx, db); err != nil {
		t.Fatal(err)
	}
	if _, _, err := server.Operator(db).RevokeToken(ctx, leaver.TokenID); err != nil { // the log is as long as before
		t.Fatal(err)
	}
	_ = paused.Process.Signal(syscall.SIGCONT)

	admin.URL, leaver.URL = paused.URL, paused.URL
	rig.Eventually(t, "the token to end", func() bool {
		return leaver.Ask(versionQuery, nil).Code() == "UNAUTHENTICATED"
	})
	rig.Eventually(t, "the skill to go", func() bool {
		return admin.Ask(`{ skill(name: "erased") { id } }`, nil).Code() == "NOT_FOUND"
	})
}
