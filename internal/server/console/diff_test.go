package console

import (
	"slices"
	"testing"
)

func TestADiffMarksTheWordsThatChanged(t *testing.T) {
	got := fileDiffLines(
		"--- a\n+++ b\n@@ -1,3 +1,4 @@\n ---\n-run the old test\n-gone\n+run the new quick test\n+other\n+more\n",
	)[2:]
	want := []diffLine{
		{"same", "---", "", ""}, {"removed", "run the ", "old ", "test"}, {"removed", "gone", "", ""},
		{"added", "run the ", "new quick ", "test"}, {"added", "other", "", ""}, {"added", "more", "", ""},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
