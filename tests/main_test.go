package tests

import (
	"flag"
	"runtime"
	"strconv"
	"testing"
)

func TestMain(m *testing.M) {
	// Many tests wait for a disk, a poll or another process, so twice as many run as there are cores.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))) // the command line may override it
	defer func() { closeChromium() }()
	m.Run()
}
