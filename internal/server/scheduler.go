package server

import (
	"context"
	"os"
	"runtime"
	"time"
)

// minThreads is how many goroutines a small machine runs at once while it is not busy.
const minThreads = 4

// tendScheduler lets a small machine run more goroutines at once than it has cores, until ctx ends. It does nothing if
// the operator has set GOMAXPROCS or a limit on CPU. admitted counts the requests so far.
//
// With two, one costly request and the collector take both, and a new request waits for tens of milliseconds. The
// operating system gives a thread that wakes a core much sooner. But when many short requests keep the cores busy,
// the extra threads only displace each other, which costs about a tenth of the throughput.
func tendScheduler(ctx context.Context, admitted func() int64) {
	const interval = 250 * time.Millisecond
	cores := runtime.NumCPU()
	if os.Getenv("GOMAXPROCS") != "" || runtime.GOMAXPROCS(0) != cores || cores >= minThreads {
		return
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var before int64
	for {
		now := admitted()
		runtime.GOMAXPROCS(threadsFor(cores, float64(now-before)/interval.Seconds()))
		before = now
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// threadsFor takes a machine for busy at a rate that is far above what one caller is allowed.
func threadsFor(cores int, requestsPerSecond float64) int {
	const busyPerCore = 1000
	if requestsPerSecond > float64(busyPerCore*cores) {
		return cores
	}
	return minThreads
}
