package console

import (
	"fmt"
	"slices"
	"testing"
)

func TestADiffNumbersItsLinesAndMarksTheWordsThatChanged(t *testing.T) {
	var got []string
	for _, l := range fileDiffLines(
		"--- a/f\n+++ b/f\n@@ -7,3 +9,4 @@\n ---\n-run the old test\n-gone\n+run the new quick test\n+other\n+more\n",
	)[2:] {
		got = append(got, fmt.Sprintf("%s %d %d %s %s[%s]%s", l.File, l.Old, l.New, l.Kind, l.Text, l.Changed, l.Rest))
	}
	want := []string{
		"f 7 9 same ---[]", "f 8 0 removed run the [old ]test", "f 9 0 removed gone[]",
		"f 0 10 added run the [new quick ]test", "f 0 11 added other[]", "f 0 12 added more[]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
