package server

import (
	"context"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"time"
)

// releaseMemoryWhenIdle gives back what a burst of work, such as an import, left behind.
// By itself the runtime keeps up to twice the snapshot's size, and does not collect while nothing is asked of it.
func releaseMemoryWhenIdle(ctx context.Context) {
	const interval, idleBytes, burstBytes = time.Second, 1 << 20, 64 << 20
	sample := []runtimemetrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	allocated := func() uint64 {
		runtimemetrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	for released, before, tick := allocated(), allocated(), time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		now := allocated()
		if now-before < idleBytes && now-released > burstBytes {
			runtime.GC() // the first collection only marks what pools hold
			debug.FreeOSMemory()
			released = now
		}
		before = now
	}
}
