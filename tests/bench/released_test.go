package bench

import (
	"flag"
	"fmt"
	"os/exec"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

var releasedBinary = flag.String("released", "", "a binary of an earlier release to compare with")

// A build is one binary, with the server that it runs.
type build struct {
	*rig.Process
	binary, db string
}

func builds(b *testing.B) (now, released *build) {
	if *releasedBinary == "" {
		b.Skip("this needs -released BINARY")
	}
	return &build{binary: rig.Binary(b)}, &build{binary: *releasedBinary}
}

// start replaces the server, and returns how long the new one took to serve.
func (s *build) start(b *testing.B) float64 {
	if s.Process != nil {
		s.Kill()
	}
	return milliseconds(func() { s.Process = rig.SpawnCommand(b, exec.Command(s.binary, rig.ServeArguments(s.db)...)) })
}

// fill imports a folder into a new database, and returns how long that took.
func (s *build) fill(b *testing.B, dir string) float64 {
	s.db = storetest.SQLite(b)
	s.start(b)
	return milliseconds(func() { runBinary(b, s.binary, b.TempDir(), "", "import", dir, "--force", "--url", s.URL) })
}

// compare measures both builds in turn.
func compare(
	b *testing.B, name, unit string, times int, now, released *build, measure func(*testing.B, *build) float64,
) {
	b.Run(name, func(b *testing.B) {
		own, base, ratio := alternate(times, func() float64 { return measure(b, now) }, func() float64 {
			return measure(b, released)
		})
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(own, unit)
		b.ReportMetric(base, "released-"+unit)
		b.ReportMetric(ratio, "x-released")
	})
}

func BenchmarkAgainstARelease(b *testing.B) {
	now, released := builds(b)
	dir, _ := writeFolders(b, library(b, "library"), 1)
	compare(b, "import", "ms", 3, now, released, func(_ *testing.B, s *build) float64 { return s.fill(b, dir) })
	for _, l := range loads(b) {
		compare(b, l.name, "req/s", rounds, now, released, func(b *testing.B, s *build) float64 {
			return throughput(b, s.URL, l.body)
		})
	}
}

// BenchmarkHookAgainstARelease gives each prompt a new conversation, so that every suggestion is new and is prefetched.
func BenchmarkHookAgainstARelease(b *testing.B) {
	now, released := builds(b)
	dir, _ := writeFolders(b, library(b, "library"), 1)
	prompts, homes, asked := requests(b, "prompts"), map[*build]string{}, map[*build]int{}
	for _, s := range []*build{now, released} {
		s.fill(b, dir)
		homes[s] = b.TempDir()
	}
	for _, event := range []string{"SessionStart", "UserPromptSubmit"} {
		compare(b, event, "ms", 200, now, released, func(b *testing.B, s *build) float64 {
			defer rig.AwaitPrefetch(b, homes[s])
			asked[s]++
			input := fmt.Sprintf(`{"hook_event_name": %q, "session_id": "s%d", "prompt": %q}`, event, asked[s]%200,
				prompts[asked[s]].Query)
			return milliseconds(func() {
				runBinary(b, s.binary, homes[s], input, "hook", "claude-code", "--url", s.URL)
			})
		})
	}
}

// BenchmarkTenTimesAgainstARelease compares what grows with the library.
func BenchmarkTenTimesAgainstARelease(b *testing.B) {
	now, released := builds(b)
	dir, _ := writeFolders(b, library(b, "library"), 10)
	imports, importCPU, afterImport := map[*build]float64{}, map[*build]float64{}, map[*build]float64{}
	for _, s := range []*build{now, released} {
		imports[s] = s.fill(b, dir)
		importCPU[s] = cpuMS(s.Caller)
		afterImport[s] = peakMB(b, s.Process)
	}
	compare(b, "import", "ms", 1, now, released, func(_ *testing.B, s *build) float64 { return imports[s] })
	compare(b, "server-cpu-of-import", "ms", 1, now, released, func(_ *testing.B, s *build) float64 {
		return importCPU[s]
	})
	compare(b, "peak-of-import", "MB", 1, now, released, func(_ *testing.B, s *build) float64 { return afterImport[s] })
	compare(b, "start", "ms", 3, now, released, func(_ *testing.B, s *build) float64 { return s.start(b) })
	compare(b, "cpu-of-start", "ms", 1, now, released, func(_ *testing.B, s *build) float64 { return cpuMS(s.Caller) })
	compare(b, "peak-of-start", "MB", 1, now, released, func(b *testing.B, s *build) float64 {
		return peakMB(b, s.Process)
	})
	compare(b, "idle", "MB", 1, now, released, func(_ *testing.B, s *build) float64 { return residentMB(s.Caller) })
	compare(b, "first-hook", "ms", 9, now, released, func(b *testing.B, s *build) float64 {
		return firstHook(b, s.binary, s.Process)
	})
}

// firstHook times the start of a conversation on a machine that has had none, just after a change.
func firstHook(b *testing.B, binary string, s *rig.Process) float64 {
	s.Create(fmt.Sprint("new ", sent.Add(1)), "New.", "")
	home := b.TempDir()
	defer rig.AwaitPrefetch(b, home)
	return milliseconds(func() {
		runBinary(b, binary, home, `{"hook_event_name": "SessionStart", "session_id": "s"}`, "hook", "claude-code",
			"--url", s.URL)
	})
}
