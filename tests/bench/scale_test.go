package bench

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A sized is a server that was started on some copies of the library, and what that took.
type sized struct {
	*rig.Process
	importMS, startMS, residentMB, textMB float64
}

func residentMB(c rig.Caller) float64 { return c.Metric("process_resident_memory_bytes") / 1e6 }

func cpuMS(c rig.Caller) float64 { return c.Metric("process_cpu_seconds_total") * 1000 }

func startSized(b *testing.B, skills []skill.Content, copies int) (s sized) {
	dir, size := writeFolders(b, skills, copies)
	db := storetest.SQLite(b)
	s.Process, s.textMB = rig.Spawn(b, db), float64(size)/1e6
	s.importMS = milliseconds(func() { runProgram(b, b.TempDir(), "", "import", dir, "--force", "--url", s.URL) })
	var starts []float64
	for range 3 {
		s.End(syscall.SIGTERM)
		starts = append(starts, milliseconds(func() { s.Process = rig.Spawn(b, db) }))
	}
	s.startMS, s.residentMB = percentile(starts, 50), residentMB(s.Caller)
	return s
}

// edit changes one skill, and returns how long it took until a match saw the change.
func (s sized) edit(b *testing.B, content skill.Content, n int) float64 {
	id, word := s.Must(`query($name: String) { skill(name: $name) { id } }`,
		rig.Vars{"name": content.Name}).At("data.skill.id"), fmt.Sprint("zzqx", n)
	return milliseconds(func() {
		s.SetBody(id, word+"\n"+content.Body)
		found := s.Must(`query($task: String!) { skillMatch(task: $task, minConfidence: 0) { skill { id } } }`,
			rig.Vars{"task": word})
		if found.At("data.skillMatch.0.skill.id") != id {
			b.Fatalf("the match did not see the edit: %s", found.Body)
		}
	})
}

func (s sized) addTool() float64 {
	const put = `mutation($name: String!) { putToolNative(input: {name: $name, cliCommand: "run"}) { id } }`
	return milliseconds(func() { s.Must(put, rig.Vars{"name": fmt.Sprint("create_file_", sent.Add(1))}) })
}

func BenchmarkTenTimesTheLibrary(b *testing.B) {
	skills := library(b, "library")
	one, ten := startSized(b, skills, 1), startSized(b, skills, 10)
	matchable := slices.DeleteFunc(slices.Clone(skills), func(c skill.Content) bool { return c.UserOnly })
	n := 0
	tenEdit, oneEdit, _ := alternate(300,
		func() float64 { n++; return ten.edit(b, matchable[n*13%len(matchable)], n) },
		func() float64 { return one.edit(b, matchable[n*13%len(matchable)], n) })
	tenHook, oneHook, _ := alternate(31,
		func() float64 { return firstHook(b, rig.Binary(b), ten.Process) },
		func() float64 { return firstHook(b, rig.Binary(b), one.Process) })
	tenTool, oneTool, _ := alternate(300, ten.addTool, one.addTool)
	for _, figure := range []struct {
		name, unit string
		one, ten   float64
	}{
		{"edit", "ms", oneEdit, tenEdit}, {"import", "ms", one.importMS, ten.importMS},
		{"first-hook", "ms", oneHook, tenHook}, {"new-tool", "ms", oneTool, tenTool},
		{"start", "ms", one.startMS, ten.startMS}, {"resident", "MB", one.residentMB, ten.residentMB},
	} {
		b.ReportMetric(figure.one, figure.name+"-"+figure.unit)
		b.ReportMetric(figure.ten/figure.one, figure.name+"-x")
	}
	b.ReportMetric(one.residentMB/(50+4*one.textMB), "resident-of-budget")
	b.ReportMetric(0, "ns/op")
}
