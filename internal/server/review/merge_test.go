package review

import (
	"strings"
	"testing"
)

func TestMergeKeepsBothSidesUnlessTheyChangeTheSameLines(t *testing.T) {
	lines := func(letters string) string { return strings.Join(strings.Split(letters, ""), "\n") + "\n" }
	for _, c := range []struct {
		mine, theirs, want string
		clean              bool
	}{
		{"Xbcde", "abcdY", "XbcdY", true},
		{"aXcde", "abYde", "aXYde", true},
		{"acde", "abcdeY", "acdeY", true},
		{"aXbcde", "aYcde", "aXYcde", true},
		{"XbcdZ", "Xbcde", "XbcdZ", true},
		{"Xbcde", "YbcdZ", "XbcdZ", false},
		{"abcdeX", "abcdeY", "abcdeX", false},
		{"ae", "abYde", "ae", false},
	} {
		if got, clean := Merge(lines("abcde"), lines(c.mine), lines(c.theirs)); got != lines(c.want) || clean != c.clean {
			t.Errorf("%+v gave %q, %v", c, got, clean)
		}
	}
}
