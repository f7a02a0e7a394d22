package tests

import (
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestMain(m *testing.M) {
	// Many tests wait for a disk, a poll or another process, so twice as many run as there are cores.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))) // the command line may override it
	_ = os.Setenv(client.PatienceVariable, rig.Patience.String())        // for clients in this process
	defer func() { closeChromium() }()
	m.Run()
}
