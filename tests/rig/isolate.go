package rig

import (
	"os"
	"os/exec"
	"regexp"
	"testing"
)

const isolatedVariable = "SKILLGRAPH_TEST_ISOLATED"

// Isolated reports whether a top-level test has a network of its own, where it may use the default address.
// If it does not, Isolated runs it again in a process that does, and the caller should return.
// That process has its own process ids too, so nothing that the test starts outlives it.
func Isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) != "" {
		return true
	}
	Binary(t)
	flags := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		flags = append(flags, "--map-root-user")
	}
	const loopback = "PATH=$PATH:/usr/sbin:/sbin ip link set lo up"
	if out, err := exec.Command("unshare", append(flags, "sh", "-c", loopback)...).CombinedOutput(); err != nil {
		t.Skipf("this needs a network namespace, from unshare and ip: %v %s", err, out)
	}
	// The shell stays, to reap the processes that lose their parent.
	command := exec.Command("unshare", append(flags, "sh", "-c", loopback+` && "$@"; exit $?`, "sh",
		os.Args[0], "-test.run", "^"+regexp.QuoteMeta(t.Name())+"$", "-test.timeout", "10m")...)
	command.Env = append(os.Environ(), isolatedVariable+"=1")
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}
