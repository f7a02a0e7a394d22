package merge

import (
	"slices"
	"strings"
	"testing"
)

// A merge is the same whoever comes first, and a line that either side added is in it or in a conflict.
func FuzzText(f *testing.F) {
	f.Add("1\n2\n3\n4\n", "1\nbackup\n2\n3\n4\n", "1\n2\n3\nfour")
	f.Add("a\r\nb\r\n", "", "a\r\nc\r\n\n")
	f.Fuzz(func(t *testing.T, base, mine, theirs string) {
		merged, conflicts := Text(base, mine, theirs)
		swapped, others := Text(base, theirs, mine)
		if len(conflicts) != len(others) || len(conflicts) == 0 && merged != swapped {
			t.Fatalf("one order gives %q and %v, and the other %q and %v", merged, conflicts, swapped, others)
		}
		kept := linesOf(merged)
		for _, c := range conflicts {
			kept = append(kept, linesOf(c.Theirs)...)
		}
		for _, line := range slices.Concat(linesOf(mine), linesOf(theirs)) {
			if strings.TrimSpace(line) != "" && !slices.Contains(linesOf(base), line) && !slices.Contains(kept, line) {
				t.Fatalf("%q is lost from %q and %v", line, merged, conflicts)
			}
		}
	})
}
