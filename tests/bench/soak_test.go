package bench

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

var soakLength = flag.Duration("soak", 0, "how long the mixed load runs; without it, it is skipped")

// BenchmarkSoak runs a steady mixed load over two replicas, and compares the last fifth of the run with the second.
func BenchmarkSoak(b *testing.B) {
	if *soakLength == 0 {
		b.Skip("this needs -soak")
	}
	db := storetest.Postgres(b)
	s, skills, prompts := serveLibrary(b, db), library(b, "library"), requests(b, "prompts")
	replicas := []*rig.Process{s, rig.Spawn(b, db)}
	const fetch = `query($name: String) { skill(name: $name) { id instructions toolCommands { command } } }`
	name := func(n int) rig.Vars { return rig.Vars{"name": skills[n%len(skills)].Name} }
	ctx, cancel := context.WithTimeout(b.Context(), *soakLength)
	defer cancel()
	var load sync.WaitGroup
	var done atomic.Int64
	every := func(interval time.Duration, work func(n int)) {
		load.Go(func() {
			for n, tick := 0, time.Tick(interval); ctx.Err() == nil; n++ {
				<-tick
				work(n)
				done.Add(1)
			}
		})
	}
	every(5*time.Millisecond, func(n int) { s.Must(fetch, name(n)) })
	every(5*time.Millisecond, func(n int) {
		s.Must(`query($task: String!) { skills { version } skillMatch(task: $task) { skill { name } } }`, rig.Vars{
			"task": fmt.Sprint(prompts[n%len(prompts)].Query, n),
		})
	})
	every(100*time.Millisecond, func(n int) {
		replicas[n%2].SetBody(s.Must(fetch, name(n)).At("data.skill.id"), fmt.Sprint(skills[n%len(skills)].Body, n))
	})
	every(200*time.Millisecond, func(n int) { s.Get([]string{"/", "/?q=pdf", "/skills/release-notes/history"}[n%3]) })
	var sockets [200]*rig.Socket // each is dropped, never having read, when its turn comes again
	every(50*time.Millisecond, func(n int) {
		if old := sockets[n%len(sockets)]; old != nil {
			_ = old.Close()
		}
		sockets[n%len(sockets)] = s.Subscribe(rig.Modern, rig.Changes)
	})
	var memory, goroutines []float64
	every(2*time.Second, func(int) {
		memory, goroutines = append(memory, residentMB(s.Caller)), append(goroutines, s.Metric("go_goroutines"))
	})
	load.Wait()

	for unit, samples := range map[string][]float64{"MB": memory, "goroutines": goroutines} {
		fifth := len(samples) / 5
		early, late := percentile(samples[fifth:2*fifth], 50), percentile(samples[4*fifth:], 50)
		b.ReportMetric(late, unit)
		b.ReportMetric(late/early, unit+"-x-early")
	}
	b.ReportMetric(float64(done.Load()), "operations")
	b.ReportMetric(0, "ns/op")
}
