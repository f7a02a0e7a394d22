package server

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"time"
)

// tendMemory keeps the process near the size of what it holds, until ctx ends.
//
// By itself the runtime lets garbage grow as large as the snapshot, and does not collect while nothing is asked of it.
func tendMemory(ctx context.Context) {
	const interval, idleBytes, burstBytes = time.Second, 1 << 20, 8 << 20
	allocated := func() uint64 { return runtimeMetric("/gc/heap/allocs:bytes") }
	released := allocated()
	before := allocated()
	tick := time.Tick(interval)
	for {
		paceCollector()
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		now := allocated()
		// A collection costs more in a large heap, where a little garbage also matters less.
		if now-before < idleBytes && now-released > max(burstBytes, runtimeMetric("/gc/heap/live:bytes")/4) {
			runtime.GC() // the first collection only marks what pools hold
			debug.FreeOSMemory()
			released = now
		}
		before = now
	}
}

// paceCollector allows about the same garbage whatever the library's size, unless the operator has set GOGC.
// That costs little: most of the snapshot has no pointers, so the collector does not read it.
func paceCollector() {
	const garbageBytes, minPercent, maxPercent = 96 << 20, 30, 150
	if os.Getenv("GOGC") == "" {
		live := max(1, runtimeMetric("/gc/heap/live:bytes"))
		debug.SetGCPercent(int(min(maxPercent, max(minPercent, 100*garbageBytes/live))))
	}
}

func runtimeMetric(name string) uint64 {
	sample := []runtimemetrics.Sample{{Name: name}}
	runtimemetrics.Read(sample)
	return sample[0].Value.Uint64()
}
