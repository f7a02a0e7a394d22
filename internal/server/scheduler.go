package server

import (
	"os"
	"runtime"
)

// leaveRoomForShortRequests lets a small machine run more goroutines at once than it has cores, unless the operator has set GOMAXPROCS.
//
// With two, one costly request and the collector take both, and a new request waits for
// tens of milliseconds. The operating system gives a thread that wakes a core much sooner.
func leaveRoomForShortRequests() {
	const fewest = 4
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) == runtime.NumCPU() && runtime.NumCPU() < fewest {
		runtime.GOMAXPROCS(fewest)
	}
}
