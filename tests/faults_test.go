package tests

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/time/rate"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

var (
	faultCount = flag.Int("faults", 6, "how many faults the fault test injects")
	faultSeed  = flag.Uint64("fault-seed", 1, "the seed that orders them")
)

// A ledger records the writes that were acknowledged.
type ledger struct {
	mu     sync.Mutex
	names  []string
	failed int
	// pace holds the writers back; nil if nothing does.
	pace *rate.Limiter
}

func (l *ledger) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.names)
}

// write creates skills through each server in turn until ctx ends.
func (l *ledger) write(ctx context.Context, t *testing.T, writer int, servers []rig.Caller) {
	for i := 0; goesOn(ctx, l.pace); i++ {
		name := fmt.Sprintf("w%d-%d", writer, i)
		reply := servers[i%len(servers)].Ask(
			`mutation($name: String!) { createSkill(input: {name: $name, description: "d", body: $name}) { version } }`,
			rig.Vars{"name": name},
		)
		l.mu.Lock()
		switch {
		case reply.At("data.createSkill.version") != "":
			l.names = append(l.names, name)
		case reply.Status == 0 || reply.Code() == "UNAVAILABLE":
			l.failed++
		default:
			t.Errorf("a write got %+v", reply)
		}
		l.mu.Unlock()
	}
}

// goesOn waits for a writer's turn, and reports whether ctx is still live.
func goesOn(ctx context.Context, pace *rate.Limiter) bool {
	if pace == nil {
		return ctx.Err() == nil
	}
	return pace.Wait(ctx) == nil
}

// awaitMore returns once some more writes have been acknowledged, so that each fault lands among writes.
func (l *ledger) awaitMore(t *testing.T, writes int) {
	goal := l.size() + writes
	rig.Eventually(t, "more writes", func() bool { return l.size() >= goal })
}

func (l *ledger) check(t *testing.T, c rig.Caller) {
	t.Helper()
	list, err := connect(t, c).ListAll(t.Context(), 0, false, false)
	if err != nil {
		t.Fatal(err)
	}
	present := map[string]bool{}
	for _, s := range list.Nodes {
		present[s.Name] = true
	}
	for _, name := range l.names {
		if !present[name] {
			t.Errorf("%s lacks the acknowledged write %s", c.URL, name)
		}
	}
}

func connect(t *testing.T, c rig.Caller) *client.Client {
	connected, err := client.New(c.URL, c.Token)
	if err != nil {
		t.Fatal(err)
	}
	return connected
}

// A fleet is three server processes on one PostgreSQL.
type fleet struct {
	t         *testing.T
	cluster   *rig.Cluster
	processes [3]*rig.Process
	callers   []rig.Caller
	// pace is for all the writers. It has no limit when a fault strikes, and a low one during the recovery.
	// Otherwise each slow start would leave a larger library for the next.
	pace *rate.Limiter
}

func newFleet(t *testing.T) *fleet {
	f := &fleet{t: t, cluster: rig.NewCluster(t), pace: rate.NewLimiter(rate.Inf, 1)}
	for i := range f.processes {
		f.callers = append(f.callers, rig.Caller{T: t, URL: fmt.Sprint("http://127.0.0.1:", rig.FreePort(t))})
		f.start(i)
	}
	return f
}

func (f *fleet) start(i int) {
	f.processes[i] = rig.Spawn(f.t, f.cluster.URL, "--addr", strings.TrimPrefix(f.callers[i].URL, "http://"))
}

func (f *fleet) inject(fault string, victim int) {
	restart := func() { f.start(victim) }
	switch fault {
	case "kill":
		f.processes[victim].Kill()
	case "terminate":
		if f.processes[victim].End(syscall.SIGTERM); !f.processes[victim].ProcessState.Success() {
			f.t.Errorf("after SIGTERM: %v", f.processes[victim].ProcessState)
		}
	default:
		f.cluster.Stop(fault)
		restart = f.cluster.Start
	}
	f.pace.SetLimit(20)
	restart()
	f.pace.SetLimit(rate.Inf)
}

func TestNoAcknowledgedWriteIsLostUnderFaults(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	acknowledged := &ledger{pace: f.pace}
	var writers, subscribers sync.WaitGroup
	watching, stopWatching := context.WithCancel(t.Context())
	defer subscribers.Wait()
	defer stopWatching()
	writing, stopWriting := context.WithCancel(t.Context())
	defer writers.Wait()
	defer stopWriting()
	seen := make([]atomic.Value, 2*len(f.callers))
	for i := range seen {
		watcher := connect(t, f.callers[i%len(f.callers)])
		subscribers.Go(func() {
			_ = watcher.Watch(watching, client.Watcher{
				OnLost: func(error) {}, OnChange: func(c client.ListChange) error {
					seen[i].Store(c.Version)
					return nil
				},
			})
		})
	}
	for i := range 4 {
		writers.Go(func() { acknowledged.write(writing, t, i, f.callers) })
	}
	team := &teamLedger{}
	writers.Go(func() { team.write(writing, t, f) })
	recalls := &recallLedger{}
	writers.Go(func() { recalls.write(writing, t, f) })

	random, kinds, injected := rand.New(rand.NewPCG(*faultSeed, 0)), []string{
		"kill", "kill", "terminate", "fast", "immediate",
	}, map[string]int{}
	for i := range *faultCount {
		if i%len(kinds) == 0 {
			random.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		acknowledged.awaitMore(t, 5+random.IntN(30))
		f.inject(kinds[i%len(kinds)], random.IntN(len(f.processes)))
		injected[kinds[i%len(kinds)]]++
	}
	acknowledged.awaitMore(t, 10)
	stopWriting()
	writers.Wait()

	truth := rig.Start(t, server.Config{DB: f.cluster.URL}).Version()
	for i := range seen {
		replica := f.callers[i%len(f.callers)]
		rig.Eventually(t, "a replica and its subscriber to agree with the database", func() bool {
			return replica.Version() == truth && seen[i].Load() == truth
		})
	}
	for _, replica := range f.callers {
		acknowledged.check(t, replica)
	}
	t.Logf("faults %v; %d writes acknowledged, %d refused or cut off; %s; %s", injected, acknowledged.size(),
		acknowledged.failed, team.check(t, f.callers), recalls.check(t, f.callers))
}

func TestAcknowledgedWritesSurviveAKillOnSQLite(t *testing.T) {
	t.Parallel()
	db, acknowledged := storetest.SQLite(t), &ledger{}
	for round := range 3 {
		s := rig.Spawn(t, db)
		writing, stop := context.WithCancel(t.Context())
		var writer sync.WaitGroup
		writer.Go(func() { acknowledged.write(writing, t, round, []rig.Caller{s.Caller}) })
		acknowledged.awaitMore(t, 20)
		s.Kill()
		stop()
		writer.Wait()
	}
	acknowledged.check(t, rig.Spawn(t, db).Caller)
}

func TestReadsGoOnWithoutTheDatabaseAndWritesResumeWithIt(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCluster(t)
	s := rig.Start(t, server.Config{DB: cluster.URL})
	cluster.Stop("immediate")
	rig.Eventually(t, "the probe to notice", func() bool { return s.Get("/readyz").At("database") == "down" })
	expect(t, s.Must(`{ skillMatch(task: "write release notes") { skill { name } } status { databaseUp } }`, nil),
		"data.skillMatch.0.skill.name", "release-notes", "data.status.databaseUp", "false")
	if reply := s.Ask(createQuery, nil); reply.Code() != "UNAVAILABLE" || strings.Contains(reply.Body, "127.0.0.1") {
		t.Errorf("a write got %s", reply.Body)
	}
	if s.Get("/healthz").Status != http.StatusOK || s.Get("/readyz").Status != http.StatusOK ||
		s.Get("/readyz?writes").Status != http.StatusServiceUnavailable || s.Metric("skillgraph_database_up") != 0 {
		t.Error("the probes or the metrics are wrong")
	}
	cluster.Start()
	rig.Eventually(t, "the probe to recover", func() bool { return s.Get("/readyz?writes").Status == http.StatusOK })
	s.Must(createQuery, nil)
}

func TestAWriteDoesNotQueueBehindADatabaseThatHangs(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCluster(t)
	s := rig.Spawn(t, cluster.URL)
	cluster.Signal("STOP")
	t.Cleanup(func() { cluster.Signal("CONT") })
	rig.Eventually(t, "the probe to notice", func() bool { return s.Get("/readyz").At("database") == "down" })
	var writes sync.WaitGroup
	for range 3 { // in the queue of writers, all but one would be told that the database is busy
		writes.Go(func() {
			expect(t, s.Ask(createQuery, nil), "errors.0.message", "the database is unavailable; try again shortly")
		})
	}
	writes.Wait()
	cluster.Signal("CONT")
	rig.Eventually(t, "a write to succeed", func() bool { return s.Ask(createQuery, nil).Code() == "" })
}

func TestAWriteThatTheDiskRefusesIsAnErrorAndNotCorruption(t *testing.T) {
	t.Parallel()
	db, acknowledged := storetest.SQLite(t), &ledger{}
	s := rig.SpawnCommand(t,
		exec.Command("sh",
			append([]string{"-c", `ulimit -f 4000; exec "$@"`, "sh", rig.Binary(t)}, rig.ServeArguments(db)...)...))
	for i := 0; acknowledged.failed == 0; i++ {
		input := rig.Vars{"name": fmt.Sprint("s", i), "description": "d", "body": strings.Repeat("x", 200_000)}
		switch reply := s.Ask(`mutation($in: CreateSkillInput!) { createSkill(input: $in) { version } }`,
			rig.Vars{"in": input}); {
		case reply.Code() == "UNAVAILABLE":
			acknowledged.failed++
		case reply.At("data.createSkill.version") == "" || i > 100:
			t.Fatalf("write %d got %+v", i, reply)
		default:
			acknowledged.names = append(acknowledged.names, fmt.Sprint("s", i))
		}
	}
	awaitWritable(t, s.Caller, false)
	version := s.Version()
	s.Kill()
	again := rig.Spawn(t, db)
	if acknowledged.check(t, again.Caller); again.Version() != version || len(acknowledged.names) == 0 {
		t.Errorf("after %d writes the version was %s, and is now %s", len(acknowledged.names), version, again.Version())
	}
	again.Must(createQuery, nil)
}
