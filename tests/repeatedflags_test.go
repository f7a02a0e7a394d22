package tests

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The reference is made from the command tree, so a new command or flag is tried without being named here.
func TestAFlagWithOneValueRefusesASecondInEveryCommand(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	heading := regexp.MustCompile("^## `skillgraph((?: [a-z][a-z-]*)+)[ `]")
	flagLine := regexp.MustCompile(`^ +(?:-\w, )?(--[a-z-]+)(?: (\S+))?  `)
	isList := regexp.MustCompile(`repeat|^ +\S+ (strings|stringArray) `)

	command, tried := []string{"list"}, 0 // the flags of every command come first
	for line := range strings.Lines(u.must("reference")) {
		if found := heading.FindStringSubmatch(line); found != nil {
			command = strings.Fields(found[1])
		}
		flag := flagLine.FindStringSubmatch(line)
		if flag == nil {
			continue
		}
		// The unknown flag keeps the command from running.
		args := slices.Concat(command, []string{flag[1] + "=a", flag[1] + "=b", "--no-such-flag"})
		refused := strings.Contains(u.exits(2, args...), flag[1]+" takes one value")
		if refused == isList.MatchString(line) {
			t.Errorf("%q: refused is %t", args, refused)
		}
		tried++
	}
	if tried < 100 {
		t.Errorf("only %d flags were found in the reference", tried)
	}
}

func TestAFlagMayRepeatItsValueAndOverrideItsVariable(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	assertContains(t, d.exits(2, "match", "kiln", "-n", "1", "--limit", "2"), "--limit takes one value")
	assertContains(t, d.must("commands", "--host", "workflow:one", "--host", "workflow:two"), "/one", "/two")
	d.env = append(d.env, "SKILLGRAPH_URL=not a URL")
	assertContains(t, d.must("list", "--url", d.server.URL, "--url", d.server.URL), "kiln")
}
