package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/skillgraph/skillgraph/internal/client/hook"
	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/tests/rig"
)

var (
	clonesFolder = flag.String("clones", "", "a folder of git clones that hold skills")
	peerProgram  = flag.String("peer", "", "the program `skills`, of the npm package of that name")
)

// A solo is one person's machine: an empty home, which is also their project.
type solo struct {
	b    *testing.B
	home string
	// cpu is the milliseconds that its commands have used.
	cpu float64
}

func newSolo(b *testing.B) *solo { return &solo{b: b, home: b.TempDir()} }

func (s *solo) run(input, program string, args ...string) string {
	command := exec.Command(program, args...)
	command.Dir, command.Stdin = filepath.Join(s.home, "project"), strings.NewReader(input)
	command.Env = []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "DISABLE_TELEMETRY=1"}
	if err := os.MkdirAll(command.Dir, 0o700); err != nil {
		s.b.Fatal(err)
	}
	out, err := command.CombinedOutput()
	if err != nil {
		s.b.Fatalf("%v: %v\n%s", args, err, out)
	}
	s.cpu += (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds() * 1000
	return string(out)
}

// skillgraph runs a command against the person's own registry, which starts if it does not run.
func (s *solo) skillgraph(input string, args ...string) string {
	return s.run(input, rig.Binary(s.b), append(args, "--url", "local")...)
}

func (s *solo) stop() { s.run("", rig.Binary(s.b), "serve", "--stop") }

func (s *solo) registry() (procfs.ProcStat, procfs.ProcStatus) {
	home := own.Home{Database: filepath.Join(s.home, ".local", "share", "skillgraph", "skillgraph.db")}
	process, err := procfs.NewProc(home.LastServer().PID)
	if err != nil {
		s.b.Fatal(err)
	}
	stat, _ := process.Stat() // zero if it has just ended
	status, _ := process.NewStatus()
	return stat, status
}

// installed counts the skills that Claude Code would find.
func (s *solo) installed() float64 {
	found, _ := filepath.Glob(filepath.Join(s.home, "project", ".claude", "skills", "*", "SKILL.md"))
	if len(found) == 0 {
		s.b.Fatal("no skill was installed")
	}
	return float64(len(found))
}

// BenchmarkSolo installs each clone's skills for Claude Code from an empty home, in turn with the peer.
func BenchmarkSolo(b *testing.B) {
	if *clonesFolder == "" || *peerProgram == "" {
		b.Skip("this needs -clones DIR and -peer PROGRAM, as absolute paths")
	}
	rig.Binary(b)
	clones, _ := filepath.Glob(filepath.Join(*clonesFolder, "*", ".git"))
	for _, clone := range clones {
		b.Run(filepath.Base(filepath.Dir(clone)), func(b *testing.B) { againstPeer(b, filepath.Dir(clone)) })
	}
}

func againstPeer(b *testing.B, clone string) {
	figures := map[string][]float64{}
	note := func(unit string, value float64) { figures[unit] = append(figures[unit], value) }
	for range 5 {
		ours, theirs := newSolo(b), newSolo(b)
		add, sync := addAndSync(ours, clone)
		peer := milliseconds(func() {
			theirs.run("", *peerProgram, "add", clone, "--skill", "*", "-a", "claude-code",
				"-y")
		})
		note("ms", add+sync)
		note("add-ms", add)
		note("peer-ms", peer)
		note("x-peer", (add+sync)/peer)
		note("add-x-peer", add/peer)
		note("cpu-x-peer", ours.cpu/theirs.cpu)
		note("skills", ours.installed())
		note("peer-skills", theirs.installed())
	}
	b.ReportMetric(0, "ns/op")
	for unit, values := range figures {
		b.ReportMetric(percentile(values, 50), unit)
	}
}

func addAndSync(s *solo, clone string) (addMS, syncMS float64) {
	defer s.stop()
	addMS = milliseconds(func() { s.skillgraph("", "add", clone) })
	syncMS = milliseconds(func() { s.skillgraph("", "sync", ".claude/skills") })
	stat, _ := s.registry()
	s.cpu += stat.CPUTime() * 1000
	return addMS, syncMS
}

// BenchmarkOwnRegistry has 400 skills in it. It measures the idle memory, and a hook that has to start it.
func BenchmarkOwnRegistry(b *testing.B) {
	dir, _ := writeFolders(b, library(b, "library")[:400], 1)
	s := newSolo(b)
	defer s.stop()
	reportIdle := func(after string) {
		time.Sleep(5 * time.Second)
		_, status := s.registry()
		b.ReportMetric(float64(status.VmRSS)/1e6, "MB-after-"+after)
		b.ReportMetric(float64(status.RssAnon)/1e6, "private-MB-after-"+after) // the rest is the program's file
	}
	s.skillgraph("", "add", dir)
	reportIdle("add")
	var hooks []float64
	late := 0.0
	for n := range 11 {
		s.stop()
		input := fmt.Sprintf(`{"hook_event_name": "SessionStart", "session_id": "s%d"}`, n)
		if err := os.RemoveAll(filepath.Join(s.home, ".cache")); err != nil { // so that only the registry can answer
			b.Fatal(err)
		}
		hooks = append(hooks, milliseconds(func() {
			if !strings.Contains(s.skillgraph(input, "hook", "claude-code"), "skillgraph get") {
				late++
			}
		}))
		s.skillgraph("", "list") // which waits for the start to end
		rig.AwaitPrefetch(b, s.home)
	}
	reportIdle("hook")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(hooks, 50), "hook-ms")
	b.ReportMetric(percentile(hooks, 50)/float64(hook.Patience.Milliseconds()), "of-limit")
	b.ReportMetric(late, "unanswered-hooks")
}
