package review

import (
	"strings"
	"testing"
)

func TestADiffOfVeryManyLinesIsOneHunk(t *testing.T) {
	many := strings.Repeat("a\n", 30_000)
	for _, c := range [][3]string{
		{many + "b\nc\n" + many, many + "x\n" + many, "--- 1\n+++ 2\n@@ -30001,2 +30001,1 @@\n-b\n-c\n+x\n"},
		{many + many, many + many + "x\n", "--- 1\n+++ 2\n@@ -60000,0 +60001,1 @@\n+x\n"},
	} {
		if got := unified("1", "2", c[0], c[1]); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}
