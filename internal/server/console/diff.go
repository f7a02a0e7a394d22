package console

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// A diffLine reads Text, Changed, Rest. The last two are set where it replaces, or is replaced by, a similar line.
type diffLine struct {
	Kind, Text, Changed, Rest string
	// Old and New are its numbers in File, before and after; 0 on a side that lacks it.
	Old, New int
	// Anchor is empty unless something links to the line.
	File, Anchor string
}

// maxLines bounds a diff on a page, and maxAskedLines one that a reviewer has asked to see whole.
const maxLines, maxAskedLines = 5000, 100_000

// hunkHeading has where a hunk starts on each side, and how many lines it takes from it; one, where it does not say.
var hunkHeading = lazy.Regexp(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// fileDiffLines parts a diff of several files.
func fileDiffLines(diff string) []diffLine { return firstDiffLines(diff, maxLines) }

// firstDiffLines counts each hunk's lines, so that none can pass for a heading.
func firstDiffLines(diff string, limit int) (lines []diffLine) {
	kinds := map[byte]string{'+': "added", '-': "removed", ' ': "same"}
	number := func(digits string) int {
		n, _ := strconv.Atoi(cmp.Or(digits, "1"))
		return n
	}
	var next diffLine // has the file, and the numbers of its next lines
	left := 0         // of the hunk's lines, with each that is on both sides counted twice
	for i, line := range strings.SplitN(diff, "\n", limit+1) {
		switch hunk := hunkHeading().FindStringSubmatch(line); {
		case line == "" || line[0] == '\\':
		case i == limit:
			lines = append(lines, diffLine{Kind: "cut"})
		case hunk != nil:
			lines = append(lines, diffLine{Kind: "gap", Text: line[1:]})
			next.Old, next.New = number(hunk[1]), number(hunk[3])
			left = number(hunk[2]) + number(hunk[4])
		case left > 0 && kinds[line[0]] != "":
			shown := diffLine{Kind: kinds[line[0]], Text: line[1:], File: next.File}
			if line[0] != '+' {
				shown.Old = next.Old
				next.Old++
				left--
			}
			if line[0] != '-' {
				shown.New = next.New
				next.New++
				left--
			}
			lines = append(lines, shown)
		case !strings.HasPrefix(line, "--- "):
			next.File = strings.TrimPrefix(line, "+++ b/")
			lines = append(lines, diffLine{Kind: "file", Text: next.File})
		}
	}
	markChanges(lines)
	return lines
}

// markChanges marks what differs in each line that replaces another.
func markChanges(lines []diffLine) {
	for rest := lines; len(rest) > 0; {
		removed := run(rest, "removed")
		added := run(rest[removed:], "added")
		for i := range min(removed, added) {
			markChange(&rest[i], &rest[removed+i])
		}
		rest = rest[max(1, removed+added):]
	}
}

// run counts the lines of a kind at the start.
func run(lines []diffLine, kind string) int {
	if at := slices.IndexFunc(lines, func(l diffLine) bool { return l.Kind != kind }); at >= 0 {
		return at
	}
	return len(lines)
}

// markChange marks the words between what two lines share at their start and at their end.
// Skills are prose, so lines are long.
func markChange(before, after *diffLine) {
	a, b := strings.SplitAfter(before.Text, " "), strings.SplitAfter(after.Text, " ")
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	if start+end == 0 {
		return
	}
	for line, words := range map[*diffLine][]string{before: a, after: b} {
		line.Text = strings.Join(words[:start], "")
		line.Changed = strings.Join(words[start:len(words)-end], "")
		line.Rest = strings.Join(words[len(words)-end:], "")
	}
}
