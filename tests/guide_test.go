package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestTheGuidesCommandsDoWhatItSays(t *testing.T) {
	t.Parallel()
	address := fmt.Sprint("127.0.0.1:", rig.FreePort(t))
	u := newcomer(t, "SKILLGRAPH_ADDR="+address, "SKILLGRAPH_URL="+address)
	u.check(os.MkdirAll(filepath.Dir(u.program), 0o700))
	u.check(os.Symlink(rig.Binary(t), u.program))
	script := `trap 'kill "$server" 2> /dev/null || true; wait' EXIT` + "\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").
		FindAllStringSubmatch(u.read(filepath.Join(rig.Root(), "docs", "guide.md")), -1) {
		script += block[1]
	}
	out := u.shell(0, script)
	t.Log(out)
	output := strings.Join(strings.Fields(out), " ")
	assertContains(t, output, "Shipped.", "payments-api payments:deploy 1 2", "+Then watch the error rate",
		`author="developer" revision=2 approver="maintainer"`)
	assertLacks(t, output, "app store")
}
