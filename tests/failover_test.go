package tests

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// awaitWritable waits until the probe and the metric both say whether writes work.
func awaitWritable(t *testing.T, c rig.Caller, writable bool) {
	t.Helper()
	status, up := http.StatusServiceUnavailable, 0.0
	if writable {
		status, up = http.StatusOK, 1
	}
	rig.Eventually(t, fmt.Sprint("/readyz?writes to answer ", status), func() bool {
		return c.Get("/readyz?writes").Status == status && c.Metric("skillgraph_database_up") == up
	})
}

const historyQuery = `{ skillHistory(skill: "release-notes") { __typename } }`

func TestWritesResumeAfterAFailoverWhoseHostNameMovesLate(t *testing.T) {
	t.Parallel()
	old := rig.NewCluster(t)
	name := rig.NewForwarder(t, old.Addr)
	admin := rig.Start(t, server.Config{DB: rig.PostgresURL(name.Addr)}).User("ann", skill.Admin)
	// This replica's driver refuses to connect to a standby at all.
	strict := admin
	strict.URL = rig.Start(t, server.Config{DB: rig.PostgresURL(name.Addr) + "&target_session_attrs=read-write"}).URL
	standby := old.NewStandby()

	old.Stop("fast")
	standby.Promote()
	old.StartAsStandby()
	rig.Eventually(t, "history to be read from the standby", func() bool {
		return admin.Ask(historyQuery, nil).Code() == ""
	})
	for _, replica := range []rig.Caller{admin, strict} {
		awaitWritable(t, replica, false)
		expect(t, replica.Ask(createQuery, nil), "errors.0.extensions.code", "UNAVAILABLE")
	}

	name.Move(standby.Addr)
	awaitWritable(t, admin, true)
	awaitWritable(t, strict, true)
	admin.Create("first", "d", "b")
	strict.Create("second", "d", "b")
	rig.Eventually(t, "both replicas to listen at the new primary, and to leave the old one", func() bool {
		const sessions = `SELECT count(*) FROM pg_stat_activity
			WHERE backend_type = 'client backend' AND application_name <> 'rig'`
		return standby.Query(sessions+` AND query LIKE 'LISTEN%'`) == "2" && old.Query(sessions) == "0"
	})
}

func TestAPrimaryThatIsSetReadOnlyIsNotWritten(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCluster(t)
	s := rig.Start(t, server.Config{DB: cluster.URL})
	for _, readOnly := range []bool{true, false} {
		cluster.Query(fmt.Sprint("ALTER SYSTEM SET default_transaction_read_only = ", readOnly))
		cluster.Query("SELECT pg_reload_conf()")
		awaitWritable(t, s.Caller, !readOnly)
		s.Must(historyQuery, nil)
		if readOnly {
			expect(t, s.Ask(createQuery, nil), "errors.0.extensions.code", "UNAVAILABLE")
		}
	}
	s.Must(createQuery, nil)
}

func TestPostgresWithAFullDiskIsDownUntilATrialWriteWorks(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCluster(t)
	s := rig.Start(t, server.Config{DB: cluster.URL})
	// Triggers give PostgreSQL's own error for a full disk. The sequence counts the refused trial writes.
	cluster.Query(`CREATE SEQUENCE refusals;
		CREATE FUNCTION no_row() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;
		CREATE TRIGGER no_row BEFORE INSERT ON skills EXECUTE FUNCTION no_row();
		CREATE FUNCTION no_table() RETURNS event_trigger
			AS $$BEGIN PERFORM nextval('refusals'); RAISE disk_full; END$$ LANGUAGE plpgsql;
		CREATE EVENT TRIGGER no_table ON ddl_command_end WHEN TAG IN ('CREATE TABLE AS') EXECUTE FUNCTION no_table()`)
	expect(t, s.Ask(createQuery, nil), "errors.0.message", "the database's disk is full; nothing was saved")
	rig.Eventually(t, "two trial writes", func() bool {
		return cluster.Query(`SELECT last_value > 1 FROM refusals`) == "true"
	})
	awaitWritable(t, s.Caller, false)
	s.Must(historyQuery, nil)

	cluster.Query(`DROP FUNCTION no_row, no_table CASCADE`)
	awaitWritable(t, s.Caller, true)
	s.Must(createQuery, nil)
}

func TestSQLiteOnAFullDiskIsDownUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	storetest.Require(t, exec.Command("unshare", "-m", "true").Run() == nil, "the right to mount a small disk")
	disk := t.TempDir()
	args := []string{"-m", "sh", "-c", `mount -t tmpfs -o size=12m small "$0" && exec "$@"`, disk, rig.Binary(t)}
	s := rig.SpawnCommand(t, exec.Command("unshare", append(args, rig.ServeArguments(disk+"/skillgraph.db")...)...))
	filler := filepath.Join("/proc", fmt.Sprint(s.Process.Pid), "root", disk, "filler")
	if err := os.WriteFile(filler, make([]byte, 12<<20), 0o600); err == nil {
		t.Fatal("the disk did not fill")
	}
	awaitWritable(t, s.Caller, false)
	input := rig.Vars{"name": "large", "description": "d", "body": strings.Repeat("x", 200_000)}
	reply := s.Ask(`mutation($in: CreateSkillInput!) { createSkill(input: $in) { version } }`, rig.Vars{"in": input})
	expect(t, reply, "errors.0.extensions.code", "UNAVAILABLE")
	s.Must(historyQuery, nil)

	if err := os.Remove(filler); err != nil {
		t.Fatal(err)
	}
	awaitWritable(t, s.Caller, true)
	s.Must(createQuery, nil)
}
