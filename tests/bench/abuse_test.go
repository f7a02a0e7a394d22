package bench

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

var abuseLength = flag.Duration("abuse", 6*time.Second, "how long each abusive caller runs")

// A shared is a server with the library, under a memory cap, and a normal user of it.
type shared struct {
	*rig.Process
	db             string
	admin, normal  rig.Caller
	skills         []skill.Content
	prompts        []request
	home, ownSkill string
}

func startShared(b *testing.B) *shared {
	s := &shared{
		db: storetest.SQLite(b), skills: library(b, "library"), prompts: requests(b, "prompts"), home: b.TempDir(),
	}
	serveLibrary(b, s.db).Kill()
	// Past the cap the process dies. It counts memory that is mapped but never used too, so threads get small stacks.
	const capped = `ulimit -d 1048576 && ulimit -s 512 && exec "$@"`
	arguments := rig.ServeArguments(s.db, "--public-read", "--max-connections", "2000")
	s.Process = rig.SpawnCommand(b,
		exec.Command("sh", append([]string{"-c", capped, "sh", rig.Binary(b)}, arguments...)...))
	s.admin, s.normal = s.user(b, "admin", skill.Admin), s.user(b, "normal", skill.Reader)
	importSkills(s.admin, "COMMONS", withFile("small-file", 20<<10), withFile("large-file", 15<<20))
	s.ownSkill = s.normal.Create("my-notes", "My notes.", "", "layer", "PRIVATE", "userFacing", true)
	return s
}

func (s *shared) user(b *testing.B, name string, role skill.Role) rig.Caller {
	_, secret, err := server.Operator(s.db).CreateToken(b.Context(), skill.TokenRequest{User: name, Role: role})
	if err != nil {
		b.Fatal(err)
	}
	return rig.Caller{T: b, URL: s.URL, Token: secret}
}

// An experience is the normal user's times, in milliseconds.
type experience struct {
	reads, hooks, writes []float64
	// failures counts the requests that failed, and the hooks that gave up.
	failures int
}

// use sends ten reads, a hook and an edit, again and again until ctx ends.
// It does one at a time, so that it does not slow itself.
func (s *shared) use(ctx context.Context, b *testing.B) *experience {
	e, tick := &experience{}, time.Tick(6*time.Millisecond) // within the rate limit
	timed := func(times *[]float64, work func(n int) bool) {
		<-tick
		*times = append(*times, milliseconds(func() {
			if !work(int(sent.Add(1))) {
				e.failures++
			}
		}))
	}
	for round := 0; ctx.Err() == nil; round++ {
		for range 10 {
			timed(&e.reads, s.read)
		}
		timed(&e.hooks, func(int) bool { return s.hook(b, round) })
		timed(&e.writes, s.edit)
	}
	return e
}

func (s *shared) edit(n int) bool {
	const edit = `mutation($id: ID!, $body: String!) { updateSkill(id: $id, input: {body: $body}) { version } }`
	return s.succeeded(s.normal.Ask(edit, rig.Vars{"id": s.ownSkill, "body": fmt.Sprint(n)}))
}

func (s *shared) succeeded(r rig.Reply) bool {
	ok := r.Status == 200 && !strings.HasPrefix(r.Body, `{"errors"`) && !strings.Contains(r.Body, `,"errors":[`)
	if !ok {
		s.T.Logf("the normal user got %d %.200s", r.Status, r.Body)
	}
	return ok
}

func (s *shared) read(n int) bool {
	switch n % 3 {
	case 0:
		return s.succeeded(s.normal.Ask(`query($name: String) { skill(name: $name) { instructions } }`,
			rig.Vars{"name": s.skills[n%len(s.skills)].Name}))
	case 1:
		return s.succeeded(s.normal.Ask(`query($task: String!) { skillMatch(task: $task) { skill { name } } }`,
			rig.Vars{"task": s.prompts[n%len(s.prompts)].Query}))
	}
	return s.succeeded(s.normal.Get("/files/small-file/data.bin"))
}

// hook starts a conversation, or sends a prompt that always has an answer. Silence is a hook that gave up.
func (s *shared) hook(b *testing.B, n int) bool {
	input := fmt.Sprintf(`{"hook_event_name": "SessionStart", "session_id": "%d"}`, n)
	if n%2 == 0 {
		input = `{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "/my-notes"}`
	}
	return runProgram(b, s.home, input, "hook", "claude-code", "--url", s.URL, "--token", s.normal.Token) != ""
}

// peakMB is the most memory that a process has had resident.
func peakMB(b *testing.B, p *rig.Process) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if found == nil {
		b.Fatal("the server has died")
	}
	kibibytes, _ := strconv.ParseFloat(string(found[1]), 64)
	return kibibytes * 1024 / 1e6
}

// BenchmarkAbuse runs each abusive caller in turn against one server, beside a normal user.
func BenchmarkAbuse(b *testing.B) {
	// The normal user shares this process with the abuser, and must not wait for its goroutines or its garbage.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	s := startShared(b)
	warmUp, cancel := context.WithTimeout(b.Context(), time.Second)
	defer cancel()
	s.use(warmUp, b)
	ctx, cancel := context.WithTimeout(b.Context(), 3**abuseLength)
	defer cancel()
	quiet := s.use(ctx, b)
	if quiet.failures > 0 {
		b.Fatal("the normal user fails even alone")
	}
	b.Run("quiet", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(percentile(quiet.reads, 99), "read-p99-ms")
		b.ReportMetric(percentile(quiet.hooks, 99), "hook-p99-ms")
		b.ReportMetric(percentile(quiet.writes, 99), "write-p99-ms")
	})
	for _, abuse := range abuses {
		b.Run(abuse.name, func(b *testing.B) {
			a := &abuser{Caller: s.user(b, abuse.name, skill.Reader), admin: s.admin}
			attack := abuse.prepare(a)
			var stop context.CancelFunc
			a.ctx, stop = context.WithTimeout(b.Context(), *abuseLength)
			defer stop()
			var attackers sync.WaitGroup
			attackers.Go(attack)
			beside := s.use(a.ctx, b)
			attackers.Wait()
			if beside.failures > 0 {
				b.Errorf("%d of the normal user's requests and hooks failed", beside.failures)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(percentile(beside.reads, 99)/percentile(quiet.reads, 99), "read-x")
			b.ReportMetric(percentile(beside.hooks, 99)/percentile(quiet.hooks, 99), "hook-x")
			b.ReportMetric(percentile(beside.writes, 99)/percentile(quiet.writes, 99), "write-x")
			b.ReportMetric(peakMB(b, s.Process), "peak-MB")
			a.report(b)
			s.admin.Must(`mutation($user: String!) { purgeUser(user: $user) { bytes } }`, rig.Vars{"user": abuse.name})
		})
	}
}
